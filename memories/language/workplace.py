"""Tells a question for one's own organisation from any other message, and both from small talk.

"Is there a sabbatical?" and "is there a word for this?" may match a handbook equally well.
"""

from dataclasses import dataclass
from functools import cache

from memories.language import examples, requests
from memories.language.embedder import Embedder
from memories.language.onnx_model import Vector
from memories.language.probe import Probe

EVERY = 5  # Of the other requests. All of them would outvote those about work.
# By likeness, since the probe takes any lone word that it doesn't know for small talk.
SMALL_TALK_LIKENESS = 0.62


@dataclass(frozen=True)
class Workplace:
    probe: Probe
    small_talk: Vector

    def chance(self, request: Vector) -> float:
        return self.probe.chances(request)["work"]

    def is_small_talk(self, request: Vector) -> bool:
        nearest = float((self.small_talk @ request).max())
        baseline = self.probe.baseline
        return (nearest - baseline) / (1 - baseline) >= SMALL_TALK_LIKENESS


@cache
def load(model: Embedder) -> Workplace:
    groups = examples.read("workplace")
    vectors = examples.embedded(list(groups.values()), model.queries, model.id)
    known = dict(zip(groups, vectors, strict=True))
    others = requests.load(model).examples[: -len(examples.read("requests")["follow-up"])]
    return Workplace(Probe(known | {"other": others[::EVERY]}), known["small talk"])
