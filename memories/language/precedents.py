"""What mattered to requests like this one, as a fear of heights did to "what to do in Dubai".

Occasions know broad subjects. These are single cases, so they tell apart the memories on one.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from memories.language import examples
from memories.language.embedder import Embedder
from memories.language.vectors import Vector, baseline_of, softmax

SHARPNESS = 20
NEAREST = 100  # The others would hardly weigh.


@dataclass(frozen=True)
class Precedents:
    requests: Vector
    facts: Vector  # Centred, which removes what all facts have in common.
    baseline: float

    def direction(self, request: Vector) -> Vector:
        """The facts of the most similar requests, averaged."""
        likeness = self.requests @ request / (1 - self.baseline)
        nearest = np.argpartition(likeness, -NEAREST)[-NEAREST:]
        return softmax(SHARPNESS * likeness[nearest]) @ self.facts[nearest]


@cache
def load(model: Embedder) -> Precedents:
    requests, facts = zip(*pairs(), strict=True)
    [asked] = examples.embedded([requests], model.queries, model.id)
    [mattered] = examples.embedded([facts], model.documents, model.id)
    return Precedents(asked, mattered - mattered.mean(axis=0), baseline_of(asked))


def pairs() -> list[list[str]]:
    return [line.split(" | ") for group in examples.read("precedents").values() for line in group]
