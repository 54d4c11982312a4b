"""Looks for thousands of texts within thousands of others, without trying each pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from memories.language import words

PIECE_CHARS = 8
FEW = 200  # Trying so many in turn is quicker than cutting a text into pieces.


class Needles:
    """Each is filed under one piece of itself, and tried only on the texts that hold that piece."""

    def __init__(self, needles: Iterable[str]) -> None:
        self.needles = set(needles)
        self.by_piece: dict[str, list[str]] = defaultdict(list)
        for needle in self.needles:
            self.by_piece[self._telling_piece(needle)].append(needle)
        self.widths = set(map(len, self.by_piece))

    def found_in(self, text: str) -> set[str]:
        return {needle for needle in self._suspects(text) if needle in text}

    def _suspects(self, text: str) -> Iterable[str]:
        if len(self.needles) <= FEW:
            return self.needles
        pieces = {piece for width in self.widths for piece in _pieces(text, width)}
        return [needle for piece in pieces for needle in self.by_piece.get(piece, ())]

    def _telling_piece(self, needle: str) -> str:
        """The first that no other is filed under or, failing that, the one that fewest are."""
        width = min(len(needle), PIECE_CHARS)
        for piece in _pieces(needle, width):
            if piece not in self.by_piece:
                return piece
        return min(_pieces(needle, width), key=lambda piece: len(self.by_piece[piece]))


def _pieces(text: str, width: int) -> Iterator[str]:
    return (text[start : start + width] for start in range(len(text) - width + 1))


def overlapping(texts: Iterable[str], others: Iterable[str]) -> set[str]:
    """Those of `texts` that are part of one of the others, or hold one, as in `words.overlap`."""
    bare = {text: words.bare(text) for text in set(texts)}
    if not bare:
        return set()
    bare_others = set(map(words.bare, set(others)))
    ours, theirs = Needles(bare.values()), Needles(bare_others)
    parts = {part for other in bare_others for part in ours.found_in(other)}
    return {text for text in bare if bare[text] in parts or theirs.found_in(bare[text])}
