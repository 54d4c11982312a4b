"""A JSON list of memories, such as Open WebUI's."""

from collections.abc import Iterator
from typing import Any

from memories.imports import records
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader, UnknownShapeError
from memories.models import Import

PARTIAL = "This file is one page of a longer list. Fetch the other pages and import them too."


def read(file: File, hints: Hints) -> list[Entry]:
    around: dict[str, Any] = {}
    found = list(rows(file, around))
    if found and not any(_has_content(record) for _, record in found):
        raise UnknownShapeError('Nothing in this JSON has a "content" or "memory" field.')
    return [*warnings(around, len(found)), *records.read(found, hints)]


def rows(file: File, around: dict[str, Any], also: str = "") -> Iterator[records.Record]:
    """With only the fields that we read, and one `also`: a row may hold its vector."""
    whole.check_values(file)
    for number, item in enumerate(items.read(file.open, around=around), 1):
        whole.check_rows(number)
        if not isinstance(item, dict):
            item = {"content": item}
        kept = {name: item[name] for name in item if name == also or records.is_read(name)}
        yield f"Item {number}", kept


def warnings(around: dict[str, Any], count: int) -> list[Entry]:
    pages = around.get("pages")
    is_one_of_several = isinstance(pages, int) and pages > 1
    if count and (around.get("next") or around.get("previous") or is_one_of_several):
        return [Entry("Other pages", problem=PARTIAL)]
    return []


def _has_content(record: Any) -> bool:
    return any(records.plain_name(name) in records.NAMES["content"] for name in record)


READER = Reader("a JSON list of memories", Import.Format.JSON, lambda file: file.is_json, read)
