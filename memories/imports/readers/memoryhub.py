"""MemoryHub's own export."""

from memories.errors import RefusedError
from memories.imports import archive
from memories.imports.archive import Archived
from memories.imports.entry import Entry, Hints
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import


def recognises(file: File) -> bool:
    return any(
        fields.get("format") == archive.FORMAT for fields in [file.wrapper, *file.first_items[:1]]
    )


def home(file: File) -> tuple[str, str]:
    export = whole.json_of(file)
    return str(export.get("layer")), str(export.get("team") or "")


def read(file: File, hints: Hints) -> list[Entry]:
    export = whole.json_of(file)
    if export.get("version") not in range(1, archive.VERSION + 1):
        raise RefusedError(
            f"This MemoryHub reads exports up to version {archive.VERSION}. "
            "Update it to read this one."
        )
    memories = export.get("memories")
    if not isinstance(memories, list):
        raise RefusedError('This export has no list of "memories".')
    whole.check_rows(len(memories))
    return [
        Entry.of(f"Item {n}", Archived.model_validate, memory)
        for n, memory in enumerate(memories, 1)
    ]


READER = Reader("a MemoryHub export", Import.Format.EXPORT, recognises, read, home=home)
