"""What extraction hands back."""

from dataclasses import dataclass, field
from uuid import UUID

from memories.store.candidate import Candidate


class ExtractionError(Exception):
    """Its message is shown to the person, so it names the cause and quotes nothing."""

    def __init__(self, message: str, *, retry: bool = True, wait: float = 0) -> None:
        super().__init__(message)
        self.retry = retry
        self.wait = wait


@dataclass(frozen=True)
class Retirement:
    memory_id: UUID
    quote: str
    sure: bool
    asked: bool = False  # The owner told us in so many words to forget it.
    # The turn that they take back, if they mean its words rather than the whole memory.
    taken_back: UUID | None = None


@dataclass
class Findings:
    """What one turn yields."""

    candidates: list[Candidate] = field(default_factory=list)
    retirements: list[Retirement] = field(default_factory=list)
    # Why each of the LLM's other proposals was dropped.
    refusals: list[str] = field(default_factory=list)
    error: ExtractionError | None = None
    # The topics that the person has just asked us never to remember, in their words.
    never_remember: list[str] = field(default_factory=list)
    proposals: int = 0  # How many the LLM made.
    slipped: bool = False  # One of them was provably wrong.
