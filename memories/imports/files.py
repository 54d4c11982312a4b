"""Tells what kind of file this is, and hands it to its reader."""

import json
from dataclasses import dataclass
from typing import Any

import chardet
import regex

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports import archive, chats, lines, records, table
from memories.imports.archive import Archived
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


def read(name: str, data: bytes, hints: Hints) -> Reading:
    text, name = _decode(data), name.casefold()
    # Before parsing, which makes of each value an object some 30 times its size.
    if sum(map(text.count, f"{table.DELIMITERS}[{{")) > limits.IMPORT_VALUES:
        raise TooLargeError(f"A file holds up to {limits.IMPORT_VALUES:,} values. Split it.")
    if text.count("```") == 2 and (fenced := FENCED.fullmatch(text)):
        text = fenced[1] + fenced[2]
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


def _decode(data: bytes) -> str:
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
    )
    if not found["encoding"]:
        raise RefusedError("This is not a text file. Save it as CSV, JSON or plain text; if it is a zip, unpack it.")
    return regex.sub(r"\r+\n?", "\n", data.decode(found["encoding"], "replace")).replace("\0", "").rstrip("\x1a")


def _parse_json(text: str) -> Any:
    """One value or, as in JSON Lines, the list of several."""
    values, decoder = [], json.JSONDecoder(strict=False)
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
    return values[0] if len(values) == 1 else values


def _read_json(value: Any, hints: Hints) -> Reading:
    if isinstance(value, dict) and value.get("format") == archive.FORMAT:
        return _read_export(value)
    if isinstance(value, dict):
        value = next((value[name] for name in LISTS if isinstance(value.get(name), list)), [value])
    items = value if isinstance(value, list) else [value]
    _check_rows(len(items))
    if any(map(chats.is_chat, items)):
        return Reading(Import.Format.CHATS, chats.read(items, hints))
    found = [item if isinstance(item, dict) else {"content": item} for item in items]
    if found and not any(records.FIELDS.get(records.plain_name(name)) == "content" for item in found for name in item):
        raise RefusedError(
            'Nothing in this JSON has a "content" or "memory" field, and it is no Open WebUI chat export.'
        )
    return Reading(Import.Format.JSON, records.read([(f"Item {n}", item) for n, item in enumerate(found, 1)], hints))


def _read_export(export: dict[str, Any]) -> Reading:
    if export.get("version") not in range(1, archive.VERSION + 1):
        raise RefusedError(f"This MemoryHub reads exports up to version {archive.VERSION}. Update it to read this one.")
    if not isinstance(memories := export.get("memories"), list):
        raise RefusedError('This export has no list of "memories".')
    _check_rows(len(memories))
    entries = [Entry.of(f"Item {n}", Archived.model_validate, memory) for n, memory in enumerate(memories, 1)]
    return Reading(Import.Format.EXPORT, entries, str(export.get("layer")))


def _check_rows(count: int) -> None:
    if count > limits.IMPORT_ROWS:
        raise TooLargeError(f"A file holds up to {limits.IMPORT_ROWS:,} memories or chats. Split it.")
