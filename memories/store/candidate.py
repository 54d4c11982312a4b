"""What goes into the gate, and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from memories.models import Document, Memory, Outcome, Status


@dataclass
class Candidate:
    content: str
    title: str = ""
    kind: str = ""  # Blank takes the layer's plain kind.
    tags: list[str] = field(default_factory=list)
    at: datetime | None = None
    pinned: bool = False
    scope: str = ""
    local_only: bool = False
    expires_at: datetime | None = None
    in_profile: bool | None = field(default=None, kw_only=True)
    section: str = field(default="", kw_only=True)
    document: Document | None = field(default=None, kw_only=True)

    quote: str = ""
    status: Status = Status.ACTIVE  # PENDING asks the owner first, and DRAFT is a public candidate.
    automatic: bool = False  # Drawn from a chat without being asked for.
    verbatim: bool = False  # Only the very same words make it a duplicate.
    replaces: list[UUID] = field(default_factory=list)
    merges: list[UUID] = field(default_factory=list)
    suggested_from: Memory | None = None
    reason: str = ""  # How it came to be a candidate. Never holds its text.
    last_said_at: datetime | None = None  # If later than `at`.
    exported: bool = False  # It is read back from an export, so it has been judged before.
    utc_offset: timedelta | None = None  # The speaker's.
    relayed: bool = False  # An assistant wrote it, with the person's key.
    # The person typed these very words in a chat, or confirmed the file that holds them.
    vouched: bool = False
    # The teams that its owner wants it shared with, once they have confirmed that.
    for_teams: list[int] = field(default_factory=list, kw_only=True)
    # It comes from an imported chat, so it changes nothing that was said or done after it.
    bygone: bool = field(default=False, kw_only=True)
    # Another assistant noted it with no date, so it may be older than anything that was said here.
    undated: bool = field(default=False, kw_only=True)
    # Its sender never tries again, so it does without vectors if need be. Only with `verbatim`.
    sent_once: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        # Programs and databases give times in UTC wherever the speaker is, so that says nothing.
        if self.utc_offset is None and self.at and self.at.utcoffset():
            self.utc_offset = self.at.utcoffset()


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    reason: str
    memory: Memory | None = None

    @property
    def id(self) -> UUID | None:
        return self.memory.pk if self.memory else None

    def as_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome.value,
            "id": self.id and str(self.id),
            "reason": self.reason,
        }
