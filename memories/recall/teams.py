"""A person's teams count as one layer, with one `k` and one share of the block for their pins."""

from collections import Counter
from collections.abc import Iterable, Sequence

from memories import limits
from memories.models import Namespace
from memories.recall.context import LINE_CHARS
from memories.recall.match import Match

PINS_BUDGET = 0.4  # Of a block, for all that the person's teams have pinned.


def wanted_of(teams: Iterable[Namespace], k: int | None) -> int:
    """From all of them together: as many as the most generous policy allows."""
    if k is not None:
        return k
    return max(team.policy.in_force.recall_k for team in teams)


def pins(matches: Iterable[Match], block_chars: int) -> list[Match]:
    """Those that fit in their share of a block. Teams take turns, each with its oldest first."""
    room = PINS_BUDGET * block_chars
    pinned = [match for match in matches if match.memory.pinned]
    pinned.sort(key=lambda match: (match.memory.created_at, match.memory.pk))
    seen: Counter[int] = Counter()
    turns = {}
    for match in pinned:
        team = match.memory.namespace_id
        seen[team] += 1
        turns[match.memory] = (seen[team], team)
    pinned.sort(key=lambda match: turns[match.memory])
    kept = []
    for match in _each_wording_once(pinned[: limits.PINNED]):
        size = len(match.memory.content) + len(match.memory.section) + LINE_CHARS
        if size <= room:
            room -= size
            kept.append(match)
    return kept


def chosen(relevant: Sequence[Match], k: int | None) -> list[Match]:
    """In the order given, and of each team no more than its own policy allows."""
    taken: Counter[int] = Counter()
    kept: dict[object, Match] = {}
    for match in relevant:
        team = match.memory.namespace
        if match.memory.wording not in kept and taken[team.pk] < wanted_of([team], k):
            taken[team.pk] += 1
            kept[match.memory.wording] = match
    return list(kept.values())


def _each_wording_once(matches: Iterable[Match]) -> list[Match]:
    first: dict[object, Match] = {}
    for match in matches:
        first.setdefault(match.memory.wording, match)
    return list(first.values())
