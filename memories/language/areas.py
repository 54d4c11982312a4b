"""Areas of life, such as illness, debts or an ex: what people call them, and what is said in them.

The embedder puts "my health" far from "I take sertraline". So a topic is matched with the names of
areas, and a statement with what is said in each. Both are in `examples/areas.txt`.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from memories.language import embedder, examples, words
from memories.language.probe import Probe
from memories.language.vectors import Vector, unit

SAME_NAME = 0.75  # From here on, a topic is another way to say a name.
AS_GOOD = 0.08  # A name that is this little behind the nearest counts too.
SHORTEST_ROOT = 2  # The letters before an ending.

Group = frozenset[str]  # Of areas.
K = TypeVar("K")


@dataclass(frozen=True)
class Areas:
    """Vectors are compared once centred, so that unrelated texts give about 0 with any embedder."""

    named: dict[frozenset[str], Group]  # By a name's words.
    telling_stems: dict[str, Group]
    telling_endings: dict[str, Group]
    names: list[str]
    name_vectors: Vector
    centre: Vector
    typical: Vector  # One for each area, centred.
    probe: Probe

    def centred(self, vectors: Vector) -> Vector:
        return unit(vectors - self.centre)

    def called(self, name: str, vector: Vector) -> Group:
        """The areas that go by this name, or by one that means the same."""
        if exact := self.named.get(frozenset(content_words(name))):
            return exact
        likeness = self.centred(self.name_vectors) @ self.centred(vector)
        alike = np.flatnonzero(likeness >= max(SAME_NAME, likeness.max() - AS_GOOD))
        groups = (self.named[frozenset(content_words(self.names[index]))] for index in alike)
        return frozenset().union(*groups)

    def of_word(self, word: str) -> Group:
        return self.named.get(frozenset([word])) or self.given_away_by(word)

    def given_away_by(self, text: str) -> Group:
        groups = [self.telling_stems.get(stem, ()) for stem in words.stems(text)]
        for word in content_words(text):
            for ending, group in self.telling_endings.items():
                if word[SHORTEST_ROOT:].endswith(ending):
                    groups.append(group)
        return frozenset().union(*groups)

    def place(self, vector: Vector) -> "Placing":
        labels = self.probe.labels
        shares = self.probe.scores(vector).tolist()
        likeness = (self.typical @ self.centred(vector)).tolist()
        return Placing(
            dict(zip(labels, shares, strict=True)), dict(zip(labels, likeness, strict=True))
        )


@dataclass(frozen=True)
class Placing:
    """Where one statement lies. Each measure is noisy, and they seldom err together."""

    shares: dict[str, float]  # By the probe. They add up to 1.
    likeness: dict[str, float]  # To each area's typical statement.

    def fit(self, group: Group) -> float:
        # Every area adds noise to the sum, or "my health" would take in a quarter of everything.
        share = sum(self.shares[area] for area in group) / math.cbrt(len(group))
        return share + max(self.likeness[area] for area in group)


def content_words(text: str) -> list[str]:
    """Not stemmed, since "medical" is broader than "medication"."""
    return [word for word in words.split(words.fold(text)) if word not in words.FUNCTION_WORDS]


def load() -> Areas:
    return _load(embedder.current_id())


@cache
def _load(embedder_id: str) -> Areas:
    names = examples.marked("areas", "? ")
    statements = examples.marked("areas", "- ")
    telling = examples.marked("areas", "= ")
    all_names = list(dict.fromkeys(name for group in names.values() for name in group))
    embed = embedder.current().documents
    name_vectors, *groups = examples.embedded([all_names, *statements.values()], embed)
    centre = np.concatenate(groups).mean(axis=0)
    means = [unit(group - centre).mean(axis=0) for group in groups]
    return Areas(
        _by_key(names, lambda name: [frozenset(content_words(name))]),
        _by_key(telling, _stems_in),
        _by_key(telling, _endings_in),
        all_names,
        name_vectors,
        centre,
        typical=unit(np.array(means)),
        probe=Probe(dict(zip(statements, groups, strict=True))),
    )


def _stems_in(line: str) -> list[str]:
    return words.stems(" ".join(word for word in line.split() if not word.startswith("*")))


def _endings_in(line: str) -> list[str]:
    return [word.removeprefix("*") for word in line.split() if word.startswith("*")]


def _by_key(lines: dict[str, list[str]], keys_in: Callable[[str], list[K]]) -> dict[K, Group]:
    found: dict[K, Group] = defaultdict(frozenset)
    for area, group in lines.items():
        for line in group:
            for key in keys_in(line):
                found[key] |= {area}
    return dict(found)
