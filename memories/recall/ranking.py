"""Orders what a search found, and decides what is relevant enough to recall."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from memories.language import occasions, words
from memories.language.onnx_model import Vector
from memories.models import Memory
from memories.recall.query import Query
from memories.search import finding

# What the floor rises by for a message that has nothing to do with the speaker.
IMPERSONAL_PENALTY = 0.4
PERSONAL_ENOUGH = 0.7
# Things said on the same day tend to belong together, so a strong match lifts the others of its day.
SAME_DAY_WEIGHT = 0.4
# For a memory that awaits re-embedding, so that a rare keyword can still bring it up.
UNKNOWN_MEANING = 0.3
# For a ticket or order number in common, which the embedder makes nothing of.
CODE_BONUS = 0.35
CANDIDATES = 30
# What a memory must score for someone who is searching on purpose.
SEARCH_FLOOR = 0.22


@dataclass(frozen=True)
class Match:
    memory: Memory
    meaning: float
    keywords: float
    floor: float

    @property
    def score(self) -> float:
        return self.meaning + self.keywords

    @property
    def is_relevant(self) -> bool:
        return self.score >= self.floor


def rank(reach: finding.Reach, query: Query, limit: int) -> list[Match]:
    """The pinned memories and at least the `limit` best others, best first, whether relevant or not."""
    floor = reach.namespace.policy.in_force.recall_floor
    if not reach.namespace.is_public:
        floor += IMPERSONAL_PENALTY * max(1 - query.personal / PERSONAL_ENOUGH, 0)
    matches = [match for vector in query.vectors for match in _matches(reach, query, vector, limit, floor)]
    best = {match.memory.pk: match for match in sorted(matches, key=lambda match: match.score)}
    best_of_day: dict[date, float] = {}
    for match in best.values():
        best_of_day[match.memory.at.date()] = max(match.score, best_of_day.get(match.memory.at.date(), -1))
    return sorted(
        best.values(),
        key=lambda match: (match.score + SAME_DAY_WEIGHT * best_of_day[match.memory.at.date()], match.memory.at),
        reverse=True,
    )


def _matches(reach: finding.Reach, query: Query, request: Vector, limit: int, floor: float) -> list[Match]:
    # The occasions know only of facts about people.
    known = None if reach.namespace.is_public else occasions.load()
    probe = request + known.direction(request) if known else request
    hits = finding.hybrid(reach, probe, query.keywords, max(limit, CANDIDATES))
    if not hits:
        return []
    vectors = np.array([request if hit.vector is None else hit.vector for hit in hits], np.float32)
    similarities = vectors @ request + (known.relevance(request, vectors) if known else 0)
    meanings = ((similarities - query.baseline) / (1 - query.baseline)).tolist()
    return [
        Match(hit.memory, UNKNOWN_MEANING if hit.vector is None else meaning, _keywords(hit, query), floor)
        for hit, meaning in zip(hits, meanings, strict=True)
    ]


def _keywords(hit: finding.Hit, query: Query) -> float:
    shares_code = query.codes and hit.keywords and not query.codes.isdisjoint(words.stems(hit.memory.content))
    return hit.keywords + (CODE_BONUS if shares_code else 0)
