"""Tells a request that depends on who asks from a general one, and both from a follow-up."""

from dataclasses import dataclass
from functools import cache

from memories.language import examples, occasions, precedents
from memories.language.embedder import Embedder
from memories.language.probe import Probe
from memories.language.vectors import Vector

# Of the requests for which a fact is known to matter. All of them would outvote the general ones.
EVERY = 3


@dataclass(frozen=True)
class Chances:
    personal: float  # That knowing the speaker would change the answer.
    follow_up: float  # That it makes no sense without the messages before it.


def chances(model: Embedder, request: Vector) -> Chances:
    found = load(model).chances(request)
    return Chances(found["personal"] / (1 - found["follow-up"]), found["follow-up"])


@cache
def load(model: Embedder) -> Probe:
    groups = examples.read("requests")
    groups["personal"] += [request for request, _ in precedents.pairs()[::EVERY]]
    groups["personal"] += occasions.requests()[::EVERY]
    vectors = examples.embedded(list(groups.values()), model.queries, model.id)
    return Probe(dict(zip(groups, vectors, strict=True)))
