"""Open WebUI's chat export."""

from memories.imports import chats
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.readers.reader import File, Reader
from memories.models import Import


def recognises(file: File) -> bool:
    return any(chats.is_chat(item) for item in file.first_items)


def read(file: File, hints: Hints) -> list[Entry]:
    return chats.read(list(items.read(file.open)), hints)


READER = Reader("Open WebUI chats", Import.Format.CHATS, recognises, read)
