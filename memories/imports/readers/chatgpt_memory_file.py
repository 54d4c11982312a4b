"""ChatGPT's saved memories as JSON: what its settings page loads, or a file in its export."""

from memories.imports import records
from memories.imports.entry import Entry, Hints
from memories.imports.readers import json_list
from memories.imports.readers.reader import File, Reader
from memories.models import Import

NAMES = ("memory.json", "memories.json")


def recognises(file: File) -> bool:
    rows = [row for row in file.first_items if isinstance(row.get("content"), str)]
    is_named = file.path.name.casefold() in NAMES
    is_beside_chats = any(other.path.match("conversations*.json") for other in file.beside)
    if is_named and (is_beside_chats or any("enabled" in row for row in rows)):
        return bool(rows)
    return bool(rows) and "memory_max_tokens" in file.wrapper


def read(file: File, hints: Hints) -> list[Entry]:
    found = []
    for place, row in json_list.rows(file, {}, also="enabled"):
        if row.get("enabled") is False:
            found.append((place, {**row, "status": "deleted"}))
        else:
            found.append((place, dict(row)))
    return records.read(found, hints)


READER = Reader("ChatGPT's memories", Import.Format.JSON, recognises, read, names=NAMES)
