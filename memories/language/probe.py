"""Small classifiers on top of the embedder, fitted at first use to the sentences in `examples/`.

They carry over to the languages that the embedder knows, and need no training when it is changed.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from memories.language import embedder, examples
from memories.language.embedder import Embedder
from memories.language.vectors import Vector, baseline_of, softmax

FALL_OFF = 2  # How quickly an example's vote fades with its distance.
RIDGE = 0.2
SHARPNESS = 4.5


class Probe:
    """Kernel ridge regression on the labels."""

    def __init__(self, groups: Mapping[str, Vector]) -> None:
        self.groups = groups
        self.labels = list(groups)
        self.examples = np.concatenate(list(groups.values()))
        self.baseline = baseline_of(self.examples)
        sizes = [len(group) for group in groups.values()]
        truth = np.repeat(np.eye(len(groups)), sizes, axis=0)
        self.prior = truth.mean(axis=0)
        regularised = self._kernel(self.examples) + RIDGE * np.eye(len(truth))
        self.votes = np.linalg.solve(regularised, truth - self.prior)

    def chances(self, vector: Vector) -> dict[str, float]:
        chances = softmax(SHARPNESS * self.scores(vector))
        return dict(zip(self.labels, chances.tolist(), strict=True))

    def scores(self, vector: Vector) -> Vector:
        """One for each label. They add up to 1, so several labels' scores can be added."""
        return self._kernel(vector) @ self.votes + self.prior

    def _kernel(self, vectors: Vector) -> Vector:
        return likeness(vectors, self.examples, self.baseline)


def likeness(vectors: Vector, others: Vector, baseline: float) -> Vector:
    return np.exp(FALL_OFF * (vectors @ others.T - 1) / (1 - baseline))


def load(name: str) -> Probe:
    return _load(name, embedder.current())


@cache
def _load(name: str, model: Embedder) -> Probe:
    groups = examples.read(name)
    vectors = examples.embedded(list(groups.values()), model.queries, model.id)
    return Probe(dict(zip(groups, vectors, strict=True)))
