"""Tells what kind of file this is, and hands it to its reader."""

import json
from dataclasses import dataclass
from typing import Any

import regex

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports import archive, chats, lines, records, table
from memories.imports.archive import Archived
from memories.imports.encoding import decode
from memories.imports.entry import Entry, Hints
from memories.models import Import

# Pasted text may open with a bracket too, but before a date.
JSON_START = regex.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$))')
NOT_SPACE = regex.compile(r"\S")
FENCED = regex.compile(r"(\s*)```\w*+(.*\n)```\s*", regex.DOTALL)
LINES_PER_ROW = 3  # Room for blank lines, and for cells of several.
LISTS = ("results", "memories", "items", "data", "chats")


@dataclass(frozen=True)
class Reading:
    format: Import.Format
    entries: list[Entry]
    layer: str = ""  # The one that a MemoryHub export was made of.
    team: str = ""


def read(name: str, data: bytes, hints: Hints) -> Reading:
    text = decode(data)
    name = name.casefold()
    _check_values(text)
    text = _unfenced(text)
    if JSON_START.match(text) or name.endswith((".json", ".jsonl")):
        return _read_json(_parse_json(text), hints)
    _check_rows(text.count("\n") // LINES_PER_ROW)
    header = table.find_header(text)
    if name.endswith((".csv", ".tsv")) or (header and header.known > 1):
        reading = Reading(Import.Format.CSV, table.read(text, header, hints))
    else:
        reading = Reading(Import.Format.TEXT, lines.read(text, hints))
    _check_rows(len(reading.entries))
    return reading


def _unfenced(text: str) -> str:
    """Without the fences, if it is all one code block. Its lines keep their numbers."""
    if text.count("```") != 2:
        return text
    if fenced := FENCED.fullmatch(text):
        return fenced[1] + fenced[2]
    return text


def _parse_json(text: str) -> Any:
    """One value or, as in JSON Lines, the list of several."""
    decoder = json.JSONDecoder(strict=False)
    values = []
    position = 0
    try:
        while found := NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
            _check_rows(len(values))
    except json.JSONDecodeError as error:
        raise RefusedError(
            f"Line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg})."
        ) from None
    except (RecursionError, ValueError):
        raise RefusedError("This JSON is nested too deeply, or holds an endless number.") from None
    if len(values) == 1:
        return values[0]
    return values


def _read_json(value: Any, hints: Hints) -> Reading:
    if isinstance(value, dict) and value.get("format") == archive.FORMAT:
        return _read_export(value)
    items = _items(value)
    _check_rows(len(items))
    if any(chats.is_chat(item) for item in items):
        return Reading(Import.Format.CHATS, chats.read(items, hints))
    found = [(f"Item {number}", _as_record(item)) for number, item in enumerate(items, 1)]
    if found and not any(_has_content(record) for _, record in found):
        raise RefusedError(
            'Nothing in this JSON has a "content" or "memory" field, '
            "and it is no Open WebUI chat export."
        )
    return Reading(Import.Format.JSON, records.read(found, hints))


def _items(value: Any) -> list[Any]:
    """A list, an object that wraps one, or a lone item."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        for name in LISTS:
            if isinstance(value.get(name), list):
                return value[name]
    return [value]


def _as_record(item: Any) -> dict[str, Any]:
    if isinstance(item, dict):
        return item
    return {"content": item}


def _has_content(record: dict[str, Any]) -> bool:
    return any(records.plain_name(name) in records.NAMES["content"] for name in record)


def _read_export(export: dict[str, Any]) -> Reading:
    if export.get("version") not in range(1, archive.VERSION + 1):
        raise RefusedError(
            f"This MemoryHub reads exports up to version {archive.VERSION}. "
            "Update it to read this one."
        )
    memories = export.get("memories")
    if not isinstance(memories, list):
        raise RefusedError('This export has no list of "memories".')
    _check_rows(len(memories))
    entries = [
        Entry.of(f"Item {n}", Archived.model_validate, memory)
        for n, memory in enumerate(memories, 1)
    ]
    team = str(export.get("team") or "")
    return Reading(Import.Format.EXPORT, entries, str(export.get("layer")), team)


def _check_values(text: str) -> None:
    """Before parsing, which makes of each value an object some 30 times its size."""
    marks = table.DELIMITERS + "[{"
    if sum(text.count(mark) for mark in marks) > limits.IMPORT_VALUES:
        raise TooLargeError(f"A file holds up to {limits.IMPORT_VALUES:,} values. Split it.")


def _check_rows(count: int) -> None:
    if count > limits.IMPORT_ROWS:
        raise TooLargeError(
            f"A file holds up to {limits.IMPORT_ROWS:,} memories or chats. Split it."
        )
