"""Reads memories that come as named fields: a spreadsheet's rows, Open WebUI's and Mem0's JSON."""

import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import regex

from memories.errors import RefusedError
from memories.imports.dates import Dates, is_past
from memories.imports.entry import Entry, Hints, Owners
from memories.imports.exports.archive import Item
from memories.models import Status

# The names that each field goes by, the most telling first.
NAMES = {
    "content": (
        "content",
        "contents",
        "memory",
        "memories",
        "memorytext",
        "text",
        "fact",
        "note",
        "notes",
        "body",
    ),
    "title": ("title", "subject"),
    "kind": ("kind",),
    "tags": ("tags", "tag", "labels", "categories", "category", "keywords"),
    "at": (
        "at",
        "date",
        "saidat",
        "createdat",
        "created",
        "datecreated",
        "dateadded",
        "timestamp",
        "updatedat",
    ),
    "last_said_at": ("lastsaidat", "updatedat", "updated", "lastupdated", "modified"),
    "pinned": ("pinned",),
    "status": ("status",),
    "state": ("state",),
    "scope": ("scope",),
    "local_only": ("localonly",),
    "in_profile": ("inprofile",),
    "expires_at": ("expiresat", "expires", "expirationdate"),
    "user_id": ("userid",),
}
FIELDS = {name: field for field, names in NAMES.items() for name in names}
DATE_FIELDS = ("at", "last_said_at", "expires_at")
# Where Mem0 and OpenMemory keep a row's dates, when it has none of its own.
METADATA = "metadata"
NOT_IN_USE = {*Status.values, "deleted", "archived"} - {Status.ACTIVE, Status.PAUSED}
YES = {
    "true",
    "yes",
    "y",
    "x",
    "1",
    "1.0",
    "✓",
    "✔",
    "wahr",
    "ja",
    "vrai",
    "oui",
    "verdadero",
    "sí",
}
NO = {"", "-", "false", "no", "n", "0", "0.0", "falsch", "nein", "faux", "non", "falso"}
# A terminal's colours, padding, and joined files' marks.
STRAY = regex.compile(r"\x1b\[[\d;]*m|[\0\ufeff]")
TAG_SEPARATOR = regex.compile(r"[,;|\n，、]|\s(?=#\p{L})")
# The Adaptive Memory plugin's wrapping.
TAGS_BEFORE = regex.compile(r"\s*\[Tags:([^\]]*)\]")
NOTES_AFTER = regex.compile(
    r"(?:\[(?:Memory Bank:([^\[\]]*)|Confidence:[^\[\]]*)\]\s*){1,2}", regex.REVERSE
)

Record = tuple[str, Mapping[str, Any]]


def plain_name(name: str) -> str:
    """Makes "createdat" of "Created at (UTC)" and of "created_at"."""
    return regex.sub(r"\(.*\)|[\W_]", "", name[:100].casefold())


def is_read(name: str) -> bool:
    return plain_name(name) in (*FIELDS, METADATA)


def read(records: Sequence[Record], hints: Hints) -> list[Entry]:
    named = [(place, _by_field(record)) for place, record in records]
    owners = Owners((fields.get("user_id") for _, fields in named), hints.user_id)
    dates = Dates(_dates_in(named), hints.date_order)
    return [Entry.of(place, _item, fields, dates, owners) for place, fields in named]


def read_lines(
    records: Mapping[int, Mapping[str, Any]], left_out: Mapping[int, str], hints: Hints
) -> list[Entry]:
    """From the records and the reasons for leaving other lines out, both by line number."""
    entries = read([(f"Line {line}", record) for line, record in records.items()], hints)
    by_line = dict(zip(records, entries, strict=True))
    for line, problem in left_out.items():
        by_line[line] = Entry(f"Line {line}", problem=problem)
    return [by_line[line] for line in sorted(by_line)]


def _by_field(record: Mapping[str, Any]) -> dict[str, Any]:
    given = {plain_name(name): value for name, value in record.items()}
    fields = {}
    for field, names in NAMES.items():
        values = [given[name] for name in names if name in given]
        # Only the first counts: a blank content cell must not be filled from a column of notes.
        if values and values[0] is not None:
            fields[field] = values[0]
    if isinstance(given.get(METADATA), dict):
        return _dates_under(given[METADATA]) | fields
    return fields


def _dates_under(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Anything may be kept there, so what is no date is no reason to leave the row out."""
    given = {plain_name(name): value for name, value in metadata.items()}
    return {
        field: given[name]
        for field in ("at", "last_said_at")
        for name in reversed(NAMES[field])
        if is_past(given.get(name))
    }


def _dates_in(records: Sequence[Record]) -> Iterator[tuple[str, Any]]:
    for place, fields in records:
        for name in DATE_FIELDS:
            if name in fields:
                yield place, fields[name]


def _item(fields: Mapping[str, Any], dates: Dates, owners: Owners) -> Item:
    owners.check(fields.get("user_id"))
    content, wrapped_tags = _unwrap(_text(fields, "content"))
    tags = [*_tags(fields.get("tags", [])), *wrapped_tags]
    at = dates.said_at(fields.get("at"))
    return Item(
        content=content,
        title=_text(fields, "title"),
        kind=unicodedata.normalize("NFKC", _text(fields, "kind")).rstrip("."),
        tags=tags,
        at=at,
        last_said_at=_changed_at(fields, dates, since=at),
        pinned=_flag(fields, "pinned"),
        status=_status(fields),
        scope=_text(fields, "scope"),
        local_only=_flag(fields, "local_only"),
        in_profile=_flag_if_given(fields, "in_profile"),
        expires_at=dates.read(fields.get("expires_at")),
    )


def _changed_at(fields: Mapping[str, Any], dates: Dates, since: datetime | None) -> datetime | None:
    """Never a reason to leave a row out: without it, the memory is dated by its own date."""
    with suppress(RefusedError):
        changed = dates.said_at(fields.get("last_said_at"))
        if changed and (not since or changed > since):
            return changed
    return None


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name, "")
    if isinstance(value, dict | list):
        raise RefusedError(f"Its {name} is not text.")
    return STRAY.sub("", str(value)).replace("\xa0", " ").strip()


def _status(fields: Mapping[str, Any]) -> Status:
    given = [_text(fields, "status").casefold(), str(fields.get("state")).strip().casefold()]
    for status in given:
        if status in NOT_IN_USE:
            raise RefusedError(f"Its status is {status}.")
    if Status.PAUSED in given:
        return Status.PAUSED
    return Status.ACTIVE


def _flag(fields: Mapping[str, Any], name: str) -> bool:
    text = _text(fields, name).casefold()
    if text not in YES | NO:
        raise RefusedError(f"Its {name} is neither yes nor no.")
    return text in YES


def _flag_if_given(fields: Mapping[str, Any], name: str) -> bool | None:
    if not _text(fields, name):
        return None
    return _flag(fields, name)


def _tags(value: Any) -> list[str]:
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, list):
        return [str(tag) for tag in value if isinstance(tag, str | int | float)]
    if isinstance(value, dict):
        raise RefusedError("Its tags are not a list.")
    text = str(value)
    if text.startswith("['"):  # A list as Python prints it.
        text = regex.sub(r"[\[\]']", "", text)
    return TAG_SEPARATOR.split(text)


def _unwrap(content: str) -> tuple[str, list[str]]:
    tags: list[str] = []
    if before := TAGS_BEFORE.match(content):
        tags += before[1].split(",")
        content = content[before.end() :]
    if after := NOTES_AFTER.match(content):
        tags += after.captures(1)
        content = content[: after.start()]
    return content, tags
