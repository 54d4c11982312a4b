"""Mem0's memories, as `get_all` returns them."""

from memories.imports.readers import json_list
from memories.imports.readers.reader import File, Reader
from memories.models import Import

ITS_OWN = frozenset({"hash", "metadata", "categories", "agent_id", "run_id"})


def recognises(file: File) -> bool:
    return any("memory" in row and not ITS_OWN.isdisjoint(row) for row in file.first_items)


READER = Reader(
    "Mem0's memories",
    Import.Format.JSON,
    recognises,
    json_list.read,
    found_at="Save what get_all() or the API's list of memories returns as JSON, page by page.",
)
