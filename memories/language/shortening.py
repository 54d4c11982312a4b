"""Fits a text into less room by leaving out whole sentences."""

from collections.abc import Callable, Sequence

GAP = "…"


def best_of(
    sentences: Sequence[str],
    rank: Callable[[int], tuple[int, ...]],
    room: int,
    size: Callable[[str], int] = len,
) -> str:
    """Takes each that still fits, by the `rank` of its place. A `GAP` marks what is left out."""
    kept = set()
    room -= size(f"{GAP} ")
    for place in sorted(range(len(sentences)), key=rank):
        needed = size(f"{sentences[place]} {GAP} ")
        if needed <= room:
            kept.add(place)
            room -= needed
    parts = []
    for place, sentence in enumerate(sentences):
        if place in kept:
            parts.append(sentence)
        elif place == 0 or place - 1 in kept:
            parts.append(GAP)
    return " ".join(parts)
