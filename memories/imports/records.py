"""Reads memories that come as named fields: a spreadsheet's rows, Open WebUI's and Mem0's JSON."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import regex

from memories.errors import RefusedError
from memories.imports.archive import Item
from memories.imports.dates import Dates
from memories.imports.entry import Entry, Hints, Owners
from memories.models import Status

# The names that each field goes by, the most telling first.
NAMES = {
    "content": ("content", "contents", "memory", "memories", "memorytext", "text", "fact", "note", "notes", "body"),
    "title": ("title", "subject"),
    "kind": ("kind",),
    "tags": ("tags", "tag", "labels", "categories", "category", "keywords"),
    "at": ("at", "date", "saidat", "createdat", "created", "datecreated", "dateadded", "timestamp", "updatedat"),
    "pinned": ("pinned",),
    "status": ("status",),
    "scope": ("scope",),
    "local_only": ("localonly",),
    "expires_at": ("expiresat", "expires", "expirationdate"),
    "user_id": ("userid",),
}
FIELDS = {name: field for field, names in NAMES.items() for name in names}
NOT_IN_USE = {*Status.values, "deleted", "archived"} - {Status.ACTIVE, Status.PAUSED}
YES = {"true", "yes", "y", "x", "1", "1.0", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero", "sí"}
NO = {"", "-", "false", "no", "n", "0", "0.0", "falsch", "nein", "faux", "non", "falso"}
STRAY = regex.compile(r"\x1b\[[\d;]*m|[\0\ufeff]")  # A terminal's colours, padding, and joined files' marks.
# The Adaptive Memory plugin's wrapping.
TAGS_BEFORE = regex.compile(r"\s*\[Tags:([^\]]*)\]")
NOTES_AFTER = regex.compile(r"(?:\[(?:Memory Bank:([^\[\]]*)|Confidence:[^\[\]]*)\]\s*){1,2}", regex.REVERSE)

Record = tuple[str, Mapping[str, Any]]


def plain_name(name: str) -> str:
    """Makes "createdat" of "Created at (UTC)" and of "created_at"."""
    return regex.sub(r"\(.*\)|[\W_]", "", name[:100].casefold())


def read(records: Sequence[Record], hints: Hints) -> list[Entry]:
    named = [(place, _by_field(record)) for place, record in records]
    owners = Owners((fields.get("user_id") for _, fields in named), hints.user_id)
    moments = ((place, fields[name]) for place, fields in named for name in ("at", "expires_at") if name in fields)
    dates = Dates(moments, hints.date_order)
    return [Entry.of(place, _item, fields, dates, owners) for place, fields in named]


def read_lines(records: Mapping[int, Mapping[str, Any]], left_out: Mapping[int, str], hints: Hints) -> list[Entry]:
    """From the records and the reasons for leaving other lines out, both by line number."""
    entries = read([(f"Line {line}", record) for line, record in records.items()], hints)
    by_line = dict(zip(records, entries, strict=True))
    by_line |= {line: Entry(f"Line {line}", problem=problem) for line, problem in left_out.items()}
    return [by_line[line] for line in sorted(by_line)]


def _by_field(record: Mapping[str, Any]) -> dict[str, Any]:
    given = {plain_name(name): value for name, value in record.items()}
    # A blank content cell must not be filled from a column of notes.
    chosen = {field: next((given[name] for name in names if name in given), None) for field, names in NAMES.items()}
    return {field: value for field, value in chosen.items() if value is not None}


def _item(fields: Mapping[str, Any], dates: Dates, owners: Owners) -> Item:
    owners.check(fields.get("user_id"))
    content, wrapped_tags = _unwrap(_text(fields, "content"))
    tags = [*_tags(fields.get("tags", [])), *wrapped_tags]
    status = _text(fields, "status").casefold()
    return Item(
        content=content,
        title=_text(fields, "title"),
        kind=unicodedata.normalize("NFKC", _text(fields, "kind")).rstrip("."),
        tags=tags,
        at=dates.said_at(fields.get("at")),
        pinned=_flag(fields, "pinned"),
        status=_status(status),
        scope=_text(fields, "scope"),
        local_only=_flag(fields, "local_only"),
        expires_at=dates.read(fields.get("expires_at")),
    )


def _text(fields: Mapping[str, Any], name: str) -> str:
    if isinstance(value := fields.get(name, ""), dict | list):
        raise RefusedError(f"Its {name} is not text.")
    return STRAY.sub("", str(value)).replace("\xa0", " ").strip()


def _status(status: str) -> Status:
    if status in NOT_IN_USE:
        raise RefusedError(f"Its status is {status}.")
    return Status.PAUSED if status == Status.PAUSED else Status.ACTIVE


def _flag(fields: Mapping[str, Any], name: str) -> bool:
    if (text := _text(fields, name).casefold()) not in YES | NO:
        raise RefusedError(f"Its {name} is neither yes nor no.")
    return text in YES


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
    return regex.split(r"[,;|\n，、]|\s(?=#\p{L})", text)


def _unwrap(content: str) -> tuple[str, list[str]]:
    tags: list[str] = []
    if before := TAGS_BEFORE.match(content):
        content, tags = content[before.end() :], before[1].split(",")
    if after := NOTES_AFTER.match(content):
        content, tags = content[: after.start()], tags + after.captures(1)
    return content, tags
