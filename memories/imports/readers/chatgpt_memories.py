"""ChatGPT's saved memories, as it lists them: "1. [2024-05-01]. Keeps bees."."""

import regex

from memories.imports.entry import Entry, Hints
from memories.imports.readers import personal_notes, text
from memories.imports.readers.reader import File, Reader
from memories.models import Import

ENTRY = regex.compile(r"^\d+\. \[\d{4}-\d\d-\d\d\]\. ", regex.MULTILINE)


def recognises(file: File) -> bool:
    return text.is_plain(file) and bool(ENTRY.search(file.head))


def read(file: File, hints: Hints) -> list[Entry]:
    if personal_notes.recognises(file):
        return personal_notes.read(file, hints)
    return text.read(file, hints)


READER = Reader(
    "ChatGPT's memories",
    Import.Format.TEXT,
    recognises,
    read,
    found_at="Settings › Personalization › Manage memories. Copy the list and paste it here: "
    "an export has only the copies of it that stand in chats.",
)
