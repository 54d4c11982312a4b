"""A memory that a search found, with its score."""

from dataclasses import dataclass
from enum import IntEnum

from memories.models import Memory, Status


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


def is_a_pin_in_use(memory: Memory) -> bool:
    """One that has ended is found only by asking about its time, like any other."""
    return memory.pinned and memory.status == Status.ACTIVE and not memory.has_ended
