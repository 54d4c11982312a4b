"""A quick test of whether a message may say something. An import has too many to parse them all."""

import math
from collections.abc import Iterable

from memories.language import speaker, words

CLUE_CHARS = 5


class Clues:
    """A message that holds less than `share` of each text's words says none of the texts."""

    def __init__(self, texts: Iterable[str], share: float = 1) -> None:
        self.of_each = [set(map(_clue, words.stems(speaker.as_i(text)))) for text in texts]
        self.share = share

    def fit(self, message: str) -> bool:
        folded = words.fold(message)
        return any(
            sum(clue in folded for clue in clues) >= math.ceil(self.share * len(clues))
            for clues in self.of_each
        )


def _clue(stem: str) -> str:
    """Letters that the word has in any form. "Fly" and "flies" have the stem "fli"."""
    return stem.removesuffix("i")[:CLUE_CHARS]
