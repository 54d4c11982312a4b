"""A probe that goes by a text's phrasing as well as by its meaning.

It learns from thousands of examples, which takes seconds, so what it learnt is kept on disk.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from django.conf import settings

from memories.language import disk_cache, embedder, examples, phrasing, probe
from memories.language.vectors import Vector, baseline_of, softmax, unit

RIDGE = 0.3

Chances = dict[str, float]


class Reader:
    """Kernel ridge regression, on the sum of a kernel for meaning and one for phrasing."""

    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self.labels = list(groups)
        [self.examples] = examples.embedded([_all_of(groups)], embedder.current().queries)
        self.baseline = baseline_of(self.examples)
        sizes = [len(group) for group in groups.values()]
        self.truth = np.repeat(np.eye(len(groups), dtype=np.float32), sizes, axis=0)
        self.prior = self.truth.mean(axis=0)
        path = settings.CACHE_DIR / "examples" / f"{embedder.current_id()}-{_digest(groups)}.npz"
        disk_cache.made(path, partial(self._fit, _all_of(groups)))
        with np.load(path) as learnt:
            self.votes = learnt["votes"]  # For each example.
            self.weights = learnt["weights"]  # For each trait of phrasing.

    def read(self, texts: Sequence[str]) -> list[Chances]:
        distinct = list(dict.fromkeys(texts))
        vectors = embedder.current().queries(distinct)
        found = dict(zip(distinct, map(self.read_embedded, distinct, vectors), strict=True))
        return [found[text] for text in texts]

    def chance(self, label: str, text: str) -> float:
        return self.read([text])[0][label]

    def bearing(self, label: str) -> Vector:
        """From the middle of all the examples towards this label's."""
        column = self.labels.index(label)
        return unit((self.truth[:, column] - self.prior[column]) @ self.examples)

    def read_embedded(self, text: str, vector: Vector) -> Chances:
        slots = phrasing.slots(text)
        by_phrasing = self.weights[slots].sum(axis=0) * len(slots) ** -0.5
        by_meaning = probe.likeness(vector, self.examples, self.baseline) @ self.votes
        chances = softmax(probe.SHARPNESS * (self.prior + by_meaning + by_phrasing))
        return dict(zip(self.labels, chances.tolist(), strict=True))

    def _fit(self, texts: list[str], path: Path) -> None:
        from scipy import sparse  # It is slow to import, and needed only this once.
        from scipy.sparse.linalg import LinearOperator, cg

        traits = sparse.lil_array((len(texts), phrasing.SLOTS), dtype=np.float32)
        for row, slots in enumerate(map(phrasing.slots, texts)):
            traits[row, slots] = len(slots) ** -0.5
        traits = traits.tocsr()
        meanings = probe.likeness(self.examples, self.examples, self.baseline)

        def times_kernel(votes: Vector) -> Vector:
            return meanings @ votes + traits @ (traits.T @ votes) + RIDGE * votes

        kernel = LinearOperator(meanings.shape, times_kernel, dtype=np.float32)
        targets = (self.truth - self.prior).T
        votes = np.column_stack([cg(kernel, target, rtol=1e-4)[0] for target in targets])
        np.savez(path, votes=votes, weights=traits.T @ votes)


def _all_of(groups: Mapping[str, Sequence[str]]) -> list[str]:
    return list(chain.from_iterable(groups.values()))


def _digest(groups: Mapping[str, Sequence[str]]) -> str:
    # A sample's traits stand for the code that makes them.
    sample = [phrasing.slots(text) for text in _all_of(groups)[::20]]
    recipe = (groups, sample, RIDGE, probe.FALL_OFF)
    return disk_cache.digest(repr(recipe))
