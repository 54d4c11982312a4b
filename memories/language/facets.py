"""Which part of a profile a statement belongs to, and how much it says about its speaker.

Learnt from `examples/facets.txt`. Meaning tells a diet from a job, and phrasing tells "I am vegan"
from "my friend is vegan" and "I was vegan".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from memories.language import codes, embedder, examples, people, phrasing, probe, speaker
from memories.language.vectors import Vector, baseline_of

# Each facet's subjects among the examples, with their worth. Any other subject is worth nothing.
FACETS = {
    "name": {"name": 1.25, "age": 0.6, "origin": 0.55},
    "home": {"town": 1.0, "transport": 0.55},
    "work": {"job": 1.0, "hours": 0.55},
    "household": {
        "household": 1.0,
        "needs at home": 0.9,
        "children": 0.85,
        "partner": 0.8,
        "pets": 0.7,
    },
    "health": {"allergy": 1.2, "condition": 0.95, "medicine": 0.95, "disability": 0.9},
    "diet": {"diet": 1.0, "drink": 0.85},
    "tools": {"computer": 1.0, "programming": 0.9, "phone": 0.7},
}
AT_HOME = {"wife", "husband", "daughter", "son"}  # As `people` calls them.
LEAST_RANK = 0.35
LONGEST = 200  # In characters. More would take the room of several others, with every message.
PHRASING = 0.75  # Its weight, where meaning has 1.


@dataclass(frozen=True)
class Place:
    facet: str = ""
    rank: float = 0


class Sorter:
    """Kernel ridge regression on the examples' worth to each facet."""

    def __init__(self, texts: Sequence[str], spaces: Sequence[Vector], worth: Vector) -> None:
        """`spaces` holds the examples' vectors by each embedder."""
        self.spaces = spaces
        self.baselines = [baseline_of(vectors) for vectors in spaces]
        traits = [_traits(text) for text in texts]
        self.trait_counts = np.array([len(slots) for slots in traits])
        holders = defaultdict(list)
        for example, slots in enumerate(traits):
            for slot in slots:
                holders[slot].append(example)
        self.holders = {slot: np.array(found) for slot, found in holders.items()}
        self.prior = worth.mean(axis=0)
        regularised = self._kernel(texts, spaces) + probe.RIDGE * np.eye(len(texts))
        self.votes = np.linalg.solve(regularised, worth - self.prior)

    def scores(self, texts: Sequence[str], spaces: Sequence[Vector]) -> Vector:
        """A row for each text, with a column for each facet."""
        return self._kernel(texts, spaces) @ self.votes + self.prior

    def _kernel(self, texts: Sequence[str], spaces: Sequence[Vector]) -> Vector:
        by_meaning = np.mean(list(map(probe.likeness, spaces, self.spaces, self.baselines)), axis=0)
        by_phrasing = np.array([self._shared_phrasing(text) for text in texts])
        return by_meaning + PHRASING * by_phrasing

    def _shared_phrasing(self, text: str) -> Vector:
        """With each example, as a cosine."""
        slots = _traits(text)
        shared = np.zeros(len(self.trait_counts))
        for slot in self.holders.keys() & slots:
            shared[self.holders[slot]] += 1
        return shared / np.sqrt(len(slots) * self.trait_counts)


def place(text: str, vector: Vector, recall_vector: Vector | None = None) -> Place:
    """Takes the text's vectors as a document: the second only if recall has its own embedder."""
    if len(text) > LONGEST or codes.has_code(text):
        return Place()
    spaces = [np.array([vector])]
    for_recall = embedder.current()
    if recall_vector is not None:
        spaces.append(np.array([recall_vector]))
        for_recall = embedder.for_recall()
    [row] = load(for_recall).scores([text], spaces)
    scores = dict(zip(FACETS, row.tolist(), strict=True))
    if relations := people.subject_of(text):
        scores = _of_someone_else(scores, relations)
    facet = max(scores, key=scores.__getitem__)
    # The sum credits what lies between two facets, as coeliac disease does, but it is noisier.
    rank = (scores[facet] + sum(scores.values())) / 2
    if rank < LEAST_RANK:
        return Place()
    # Finer steps would be noise. Between equals, the profile takes the one said later.
    return Place(facet, round(rank, 1))


def _of_someone_else(scores: dict[str, float], relations: set[str]) -> dict[str, float]:
    """Their town or job is not the speaker's. Their allergy matters if they eat at one table."""
    household = scores["household"]
    if relations & AT_HOME:
        household += max(scores["health"], scores["diet"], 0) / 2
    return {"household": household}


def load(for_recall: embedder.Embedder) -> Sorter:
    return _load(*dict.fromkeys([embedder.current(), for_recall]))


@cache
def _load(*models: embedder.Embedder) -> Sorter:
    texts = []
    worth = []
    for subject, lines in examples.read("facets").items():
        texts += lines
        worth += [[subjects.get(subject, 0) for subjects in FACETS.values()]] * len(lines)
    spaces = [examples.embedded([texts], model.documents, model.id)[0] for model in models]
    return Sorter(texts, spaces, np.array(worth))


def _traits(text: str) -> list[int]:
    return phrasing.slots(speaker.as_i(text))
