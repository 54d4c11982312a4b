"""A multilingual embedder and an English one, as one.

Small English models know much better what belongs with what, but read nothing else. So the
multilingual model's vectors are rotated into the English one's space, where the two can be added.
A request in plain English then needs only one model, and still finds a memory in German.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memories.language import sentences, words
from memories.language.vectors import Vector, unit

Encode = Callable[[Sequence[str]], Vector]

JOIN = " + "  # In a name, after the multilingual model and before the English one.
ALIGNMENT = "alignment.npz"
ENGLISH_WEIGHT = 0.6
# Shares of a text's letters that stand in words which the English model knows whole.
SOME_ENGLISH = 0.45
PLAIN_ENGLISH = 0.85


def align(multilingual: Encode, english: Encode, texts: Sequence[str], folder: Path) -> None:
    """Finds the rotation from English texts, which both can read."""
    from scipy.linalg import orthogonal_procrustes  # Slow to import, and needed only this once.

    theirs = unit(multilingual(texts))
    ours = unit(english(texts))
    centres = np.array([theirs.mean(axis=0), ours.mean(axis=0)])
    rotation, _ = orthogonal_procrustes(unit(theirs - centres[0]), unit(ours - centres[1]))
    np.savez(folder / ALIGNMENT, centres=centres, rotation=rotation)


@dataclass(frozen=True, eq=False)
class Blend:
    multilingual: Encode
    english: Encode
    vocabulary: Container[str]  # The English model's.
    centres: Vector
    rotation: Vector

    def documents(self, texts: Sequence[str]) -> Vector:
        return self._mixed(texts, [self._weight(text) for text in texts])

    def queries(self, texts: Sequence[str]) -> Vector:
        return self._mixed(texts, [self._query_weight(text) for text in texts])

    def _weight(self, text: str) -> float:
        if self._english_share(text) > SOME_ENGLISH:
            return ENGLISH_WEIGHT
        return 0

    def _query_weight(self, text: str) -> float:
        if self._english_share(text) > PLAIN_ENGLISH and sentences.look_english(text):
            return 1
        return self._weight(text)

    def _english_share(self, text: str) -> float:
        spelt = [word for word in words.split(text.lower()) if not word.isdigit()]
        known = [word for word in spelt if word.isascii() and word in self.vocabulary]
        return sum(map(len, known)) / max(sum(map(len, spelt)), 1)

    def _mixed(self, texts: Sequence[str], weights: Sequence[float]) -> Vector:
        """A model doesn't read the texts in which it has no weight."""
        english = np.array(weights, np.float32)[:, np.newaxis]
        mixed = np.zeros((len(texts), len(self.rotation)), np.float32)
        if rows := np.flatnonzero(english < 1).tolist():
            read = unit(self.multilingual([texts[row] for row in rows]))
            mixed[rows] += (1 - english[rows]) * unit(read - self.centres[0]) @ self.rotation
        if rows := np.flatnonzero(english > 0).tolist():
            read = unit(self.english([texts[row] for row in rows]))
            mixed[rows] += english[rows] * unit(read - self.centres[1])
        return mixed
