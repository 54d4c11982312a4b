"""OpenMemory's export, either file in it, and the pages of its API."""

import gzip
import io
import zlib
from dataclasses import replace
from typing import Any

from memories import limits
from memories.errors import RefusedError
from memories.imports import records
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream.values import as_list, as_object
from memories.imports.readers import json_list, whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import

PACKED = ".jsonl.gz"
ITS_OWN = frozenset({"app", "app_id", "app_name"})


def recognises(file: File) -> bool:
    if _is_packed(file):
        return True
    is_export = {"user", "apps"} <= file.wrapper.keys()
    return is_export or any("state" in row and ITS_OWN & row.keys() for row in file.first_items)


def read(file: File, hints: Hints) -> list[Entry]:
    if _is_packed(file):
        file = _unpacked(file)
    around: dict[str, Any] = {}
    found = list(json_list.rows(file, around, also="category_ids"))
    categories = map(as_object, as_list(around.get("categories")))
    names = {str(category.get("id")): category.get("name") for category in categories}
    tagged = [(place, {"categories": _named(row, names), **row}) for place, row in found]
    return [*json_list.warnings(around, len(found)), *records.read(tagged, hints)]


def _named(row: Any, names: dict[str, Any]) -> list[Any]:
    return [names.get(str(category_id)) for category_id in as_list(row.get("category_ids"))]


def _is_packed(file: File) -> bool:
    return file.path.name.casefold().endswith(PACKED)


def _unpacked(file: File) -> File:
    try:
        with file.open() as stream, gzip.open(stream) as unpacking:
            data = unpacking.read(limits.WHOLE_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise RefusedError("This file is cut off or damaged. Download it again.") from None
    whole.check_size(len(data), limits.WHOLE_FILE_BYTES)
    return replace(file, size=len(data), open=lambda: io.BytesIO(data))


READER = Reader(
    "OpenMemory's memories",
    Import.Format.JSON,
    recognises,
    read,
    found_at="Settings › Export Memories. Send the zip.",
    names=("memories.json",),  # The zip's other file holds the same memories again.
)
