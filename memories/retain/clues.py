"""A quick test of whether a message may say something. An import has too many to parse them all."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from memories.language import speaker, words
from memories.language.needles import Needles

CLUE_CHARS = 5


class Clues:
    """A message that holds less than `share` of each text's words says none of the texts."""

    def __init__(self, texts: Iterable[str], share: float = 1) -> None:
        self.of_each = [set(map(_clue, words.stems(speaker.as_i(text)))) for text in texts]
        self.share = share
        self.needles = Needles(clue for clues in self.of_each for clue in clues)
        self.fits_any = any(self._needed(clues) == 0 for clues in self.of_each)
        self.by_rare_clue = self._by_rare_clue()

    def fit(self, message: str) -> bool:
        if self.fits_any:
            return True
        found = self.needles.found_in(words.fold(message))
        suspects = (clues for clue in found for clues in self.by_rare_clue.get(clue, ()))
        return any(len(clues & found) >= self._needed(clues) for clues in suspects)

    def _needed(self, clues: set[str]) -> int:
        return math.ceil(self.share * len(clues))

    def _by_rare_clue(self) -> dict[str, list[set[str]]]:
        """Each text is filed under one clue more than a message may lack, so none is missed."""
        counts = Counter(clue for clues in self.of_each for clue in clues)
        filed = defaultdict(list)
        for clues in self.of_each:
            spare = len(clues) - self._needed(clues)
            rarest_first = sorted(clues, key=lambda clue: (counts[clue], -len(clue)))
            for clue in rarest_first[: spare + 1]:
                filed[clue].append(clues)
        return filed


def _clue(stem: str) -> str:
    """Letters that the word has in any form. "Fly" and "flies" have the stem "fli"."""
    return stem.removesuffix("i")[:CLUE_CHARS]
