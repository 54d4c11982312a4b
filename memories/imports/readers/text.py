"""Text with one memory a line."""

from memories.imports import lines
from memories.imports.entry import Entry, Hints
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import


def read(file: File, hints: Hints) -> list[Entry]:
    return lines.read(whole.lines_of(file), hints)


READER = Reader("text with one memory a line", Import.Format.TEXT, lambda file: True, read)
