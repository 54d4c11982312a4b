"""Tells a question for one's own organisation from any other message, and both from small talk.

"Is there a sabbatical?" and "is there a word for this?" may match a handbook equally well.

The examples also lead from an employee's words to a handbook's, which the embedder puts far apart:
from "my gran died" to "compassionate leave".
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from memories.language import examples, requests
from memories.language.embedder import Embedder
from memories.language.probe import Probe
from memories.language.vectors import Vector, softmax, unit

EVERY = 4  # Of the other requests. All of them would outvote those about work.
# By likeness, since the probe takes any lone word that it doesn't know for small talk.
SMALL_TALK_LIKENESS = 0.62
SUBJECT_SHARE = 0.7  # Beside its question, in what an example is found by.
SHARPNESS = 15


@dataclass(frozen=True)
class Workplace:
    probe: Probe
    small_talk: Vector
    cases: Vector  # Each question with its subject.
    subjects: Vector  # Centred, which removes what all handbooks' wording has in common.

    def chance(self, request: Vector) -> float:
        return self.probe.chances(request)["work"]

    def direction(self, request: Vector) -> Vector:
        """How a handbook would word the subjects of the most similar questions, averaged."""
        likeness = self.cases @ request / (1 - self.probe.baseline)
        return softmax(SHARPNESS * likeness) @ self.subjects

    def is_small_talk(self, request: Vector) -> bool:
        nearest = float((self.small_talk @ request).max())
        baseline = self.probe.baseline
        return (nearest - baseline) / (1 - baseline) >= SMALL_TALK_LIKENESS


@cache
def load(model: Embedder) -> Workplace:
    groups = examples.read("workplace")
    questions, subjects = zip(*(line.split(" | ") for line in groups["work"]), strict=True)
    asked, small_talk = examples.embedded(
        [questions, groups["small talk"]], model.queries, model.id
    )
    [worded] = examples.embedded([subjects], model.documents, model.id)
    known = requests.load(model).groups
    others = np.concatenate([group for label, group in known.items() if label != "follow-up"])
    probe = Probe({"work": asked, "small talk": small_talk, "other": others[::EVERY]})
    cases = unit(asked + SUBJECT_SHARE * worded)
    return Workplace(probe, small_talk, cases, worded - worded.mean(axis=0))
