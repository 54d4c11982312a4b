"""Claude's memory as text, copied from its settings with or without the marks of its headings."""

from memories.imports.notes import headings, noting
from memories.imports.readers import personal_notes, text
from memories.imports.readers.reader import File, Reader
from memories.models import Import


def recognises(file: File) -> bool:
    if not text.is_plain(file):
        return False
    titled = {line.strip() for line in file.head.split("\n") if headings.is_an_assistants(line)}
    return len(titled) > 1 or bool(noting.CLAUDES_MARK.search(file.head))


READER = Reader("Claude's memories", Import.Format.TEXT, recognises, personal_notes.read)
