"""A memory that a search found, with its score."""

from dataclasses import dataclass
from enum import IntEnum

from memories.models import Memory


class Timely(IntEnum):
    """How a memory answers to the time that was asked about. The higher comes first."""

    NO = 0
    SAID_THEN = 1
    HAPPENS_THEN = 2
    HELD_BEFORE = 3


@dataclass(frozen=True)
class Match:
    memory: Memory
    meaning: float
    keywords: float
    floor: float
    timely: Timely = Timely.NO

    @property
    def score(self) -> float:
        return self.meaning + self.keywords

    @property
    def is_relevant(self) -> bool:
        return self.score >= self.floor
