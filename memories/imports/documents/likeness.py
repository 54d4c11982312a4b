"""Pairs texts with their reworded versions."""

from collections.abc import Callable, Mapping
from typing import TypeVar

New = TypeVar("New")
Old = TypeVar("Old")

# The share of three-letter runs that two texts have in common. Unrelated prose has about 0.3.
ALIKE = 0.55
# Past this, a long document has been rewritten, and comparing each pair would hold up its layer.
MOST_PAIRS = 250_000


def pairs(
    news: Mapping[New, str], olds: Mapping[Old, str], may_pair: Callable[[New, Old], bool]
) -> dict[New, Old]:
    """The most alike first and, among equals, in the order given."""
    if not olds or len(news) * len(olds) > MOST_PAIRS:
        return {}
    old_runs = {old: _runs(text) for old, text in olds.items()}
    scored = []
    for new, text in news.items():
        ours = _runs(text)
        for old, theirs in old_runs.items():
            if ours and may_pair(new, old):
                likeness = 2 * len(ours & theirs) / (len(ours) + len(theirs))
                if likeness >= ALIKE:
                    scored.append((likeness, new, old))
    found: dict[New, Old] = {}
    taken = set()
    for _, new, old in sorted(scored, key=lambda pair: -pair[0]):
        if new not in found and old not in taken:
            found[new] = old
            taken.add(old)
    return found


def _runs(text: str) -> frozenset[str]:
    spaced = f" {' '.join(text.casefold().split())} "
    return frozenset(spaced[start : start + 3] for start in range(len(spaced) - 2))
