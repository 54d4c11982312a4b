"""Which facts matter to a request that doesn't mention them, as an allergy does to a recipe.

The embedder puts the two far apart. So a request is matched with occasions, and is then moved
towards the facts that matter on those.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from memories.language import embedder, examples
from memories.language.embedder import Embedder
from memories.language.vectors import Vector, softmax, unit

SHARPNESS = 12


@dataclass(frozen=True)
class Occasions:
    """The vectors are centred, which removes what all requests, or all facts, have in common."""

    request_centre: Vector
    fact_centre: Vector
    typical_requests: Vector  # One for each occasion.
    typical_facts: Vector
    facts: Vector
    starts: list[int]  # Where each occasion's facts begin.

    def direction(self, request: Vector) -> Vector:
        """Added to a request, it leads a vector search to what matters on its occasions."""
        return self._chances(request) @ self.typical_facts

    def relevance(self, request: Vector, memories: Vector) -> Vector:
        """How much better each memory suits this request's occasions than the average one.

        It was released, and so it stays, though recall goes by `direction` alone.
        """
        to_each_fact = (memories - self.fact_centre) @ self.facts.T
        likeness = np.maximum.reduceat(to_each_fact, self.starts, axis=1)
        return likeness @ self._chances(request) - likeness.mean(axis=1)

    def _chances(self, request: Vector) -> Vector:
        centred = unit(request - self.request_centre)
        return softmax(SHARPNESS * self.typical_requests @ centred)


def load(model: Embedder | None = None) -> Occasions:
    return _load(model or embedder.current())


@cache
def _load(model: Embedder) -> Occasions:
    asked = examples.embedded(_lines("? "), model.queries, model.id)
    known = examples.embedded(_lines("- "), model.documents, model.id)
    request_centre = np.concatenate(asked).mean(axis=0)
    fact_centre = np.concatenate(known).mean(axis=0)
    sizes = [len(group) for group in known]
    return Occasions(
        request_centre,
        fact_centre,
        typical_requests=unit(_means(asked) - request_centre),
        typical_facts=_means(known) - fact_centre,
        facts=np.concatenate(known) - fact_centre,
        starts=np.cumsum([0, *sizes[:-1]]).tolist(),
    )


def requests() -> list[str]:
    return [line for group in _lines("? ") for line in group]


def facts() -> list[str]:
    return [line for group in _lines("- ") for line in group]


def _means(groups: list[Vector]) -> Vector:
    return np.array([group.mean(axis=0) for group in groups])


def _lines(mark: str) -> list[list[str]]:
    """For each occasion, its lines that open with the mark."""
    return list(examples.marked("occasions", mark).values())
