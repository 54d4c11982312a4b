"""A JSON list of memories, such as Open WebUI's or Mem0's."""

from typing import Any

from memories.imports import records
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream.items import LISTS
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader, UnknownShapeError
from memories.models import Import


def read(file: File, hints: Hints) -> list[Entry]:
    items = _items(whole.json_of(file))
    whole.check_rows(len(items))
    found = [(f"Item {number}", _as_record(item)) for number, item in enumerate(items, 1)]
    if found and not any(_has_content(record) for _, record in found):
        raise UnknownShapeError('Nothing in this JSON has a "content" or "memory" field.')
    return records.read(found, hints)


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


READER = Reader("a JSON list of memories", Import.Format.JSON, lambda file: file.is_json, read)
