"""The shape of a memory in a file: what export writes and import reads.

Fields are only ever added, each with a default, so that every earlier file still reads.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from memories import limits
from memories.errors import RefusedError
from memories.language.messages import storable
from memories.models import Channel, Link, Status
from memories.store import wording

FORMAT = "memoryhub"
VERSION = 1
# How a spreadsheet knows a formula. In a CSV, an apostrophe goes before such a start.
FORMULA = r"'*\s*[=+\-@＝＋－＠]"


def _text(clean: Callable[[str], str]) -> BeforeValidator:
    def cleaned(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if len(value) > limits.CONTEXT_CHARS:
            raise RefusedError(
                f"It is too long: a memory holds up to {limits.CONTENT_CHARS:,} characters."
            )
        return clean(value)

    return BeforeValidator(cleaned)


def _unless_never(end: datetime) -> datetime | None:
    """People and models write 9999 for no end at all."""
    if end >= LATEST:
        return None
    return end


Text = Annotated[str, _text(wording.clean_text)]
Name = Annotated[str, Field(max_length=limits.ID_CHARS), _text(storable)]
Section = Annotated[str, Field(max_length=limits.SECTION_CHARS), _text(wording.clean_text)]
# The API takes `limits.YEARS` in any zone, and all that it takes must read back.
EARLIEST = datetime(1899, 12, 31, tzinfo=UTC)
LATEST = datetime(9001, 1, 2, tzinfo=UTC)
Moment = Annotated[AwareDatetime, Field(ge=EARLIEST, lt=LATEST)]
End = Annotated[AwareDatetime, Field(ge=EARLIEST), AfterValidator(_unless_never)]
Tags = Annotated[
    list[Text], Field(max_length=limits.BATCH_ITEMS), AfterValidator(wording.clean_tags)
]
Version = Annotated[int, Field(ge=1, le=1_000_000)]


class Wording(BaseModel):
    content: Annotated[str, _text(wording.clean_content)]
    title: Annotated[str, _text(wording.clean_title)] = ""
    kind: Annotated[str, Field(max_length=limits.KIND_CHARS), _text(wording.clean_kind)] = ""
    tags: Tags = []
    status: Status = Status.ACTIVE


class Filed(BaseModel):
    """Where a passage stands in its document."""

    path: Annotated[str, Field(min_length=1, max_length=limits.PATH_CHARS), _text(storable)]
    title: Section
    line: Annotated[int, Field(ge=0, le=limits.DOCUMENT_BYTES)] = 0
    # Of its text in the document's file, which tells an edit by hand. Blank if it is not there.
    digest: Annotated[str, Field(pattern=r"^[0-9a-f]{0,32}$")] = ""


class Item(Wording):
    """What any file may say of a memory. The names are those of `Candidate`."""

    at: Moment | None = None
    pinned: bool = False
    scope: Name = ""
    local_only: bool = False
    expires_at: End | None = None
    last_said_at: Moment | None = None
    in_profile: bool | None = None
    section: Section = ""
    document: Filed | None = None


class PastRevision(Wording):
    content: Text
    version: Version
    action: Annotated[str, Field(max_length=30), _text(storable)]
    by_person: bool = False
    created_at: Moment


class PastSource(BaseModel):
    channel: Channel
    quote: Text = ""
    at: Moment
    inherited: bool = False


class Tie(BaseModel):
    target: Name
    kind: Link.Kind
    automatic: bool = False
    created_at: Moment


class Archived(Item):
    """A memory with its past, as in MemoryHub's own export."""

    id: Name
    created_at: Moment
    updated_at: Moment
    hand_edited: bool = False
    reason: Text = ""
    merged_into: Name | None = None
    revisions: list[PastRevision] = Field(min_length=1)
    sources: list[PastSource] = []
    links: list[Tie] = []
    held_until: Moment | None = None
    event_from: date | None = None
    event_until: date | None = None
    event_yearly: bool = False

    @field_validator("revisions")
    @classmethod
    def versions_differ(cls, revisions: list[PastRevision]) -> list[PastRevision]:
        if len({revision.version for revision in revisions}) < len(revisions):
            raise ValueError("two of them have the same version")
        return revisions

    @model_validator(mode="after")
    def event_is_a_period(self) -> Self:
        ends = [day for day in (self.event_from, self.event_until) if day]
        if len(ends) == 1 or ends != sorted(ends):
            raise ValueError("event_from and event_until go together, the earlier first")
        return self


def fields_of(row: Any, shape: type[BaseModel], **given: Any) -> dict[str, Any]:
    """The values that `shape` takes, from `given` or else from the row's attributes."""
    fields = {}
    for name in shape.model_fields:
        if name in given:
            fields[name] = given[name]
        else:
            fields[name] = getattr(row, name)
    return fields
