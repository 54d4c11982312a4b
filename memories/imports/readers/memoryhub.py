"""MemoryHub's own export."""

from collections.abc import Iterator
from typing import Any

from memories.errors import RefusedError
from memories.imports.entry import Entry, Hints
from memories.imports.exports import archive
from memories.imports.exports.archive import Archived
from memories.imports.jsonstream import items
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import

LISTS = ("memories",)


def recognises(file: File) -> bool:
    return any(
        fields.get("format") == archive.FORMAT for fields in [file.wrapper, *file.first_items[:1]]
    )


def home(file: File) -> tuple[str, str]:
    fields = _fields(file)
    return str(fields.get("layer")), str(fields.get("team") or "")


def read(file: File, hints: Hints) -> Iterator[Entry]:
    fields = _fields(file)
    if fields.get("version") not in range(1, archive.VERSION + 1):
        raise RefusedError(
            f"This MemoryHub reads exports up to version {archive.VERSION}. "
            "Update it to read this one."
        )
    if not file.wrapper:
        raise RefusedError('This export has no list of "memories".')
    whole.check_values(file)
    for number, memory in enumerate(items.read(file.open, LISTS), 1):
        yield Entry.of(f"Item {number}", Archived.model_validate, memory)


def _fields(file: File) -> dict[str, Any]:
    """Those around its memories. We write them first, but a tool may have sorted them."""
    if not file.wrapper:
        return file.first_items[0]
    if {"version", "layer"} <= file.wrapper.keys():
        return file.wrapper
    around: dict[str, Any] = {}
    for _ in items.read(file.open, LISTS, around):
        pass  # Which fills `around`.
    return around


READER = Reader(
    "a MemoryHub export",
    Import.Format.EXPORT,
    recognises,
    read,
    found_at="The downloads on this page of the other MemoryHub.",
    home=home,
)
