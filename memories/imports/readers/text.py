"""Text with one memory a line."""

from memories.imports import lines, table
from memories.imports.entry import Entry, Hints
from memories.imports.markdown import markup
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import


def is_plain(file: File) -> bool:
    """Neither JSON, nor named as a spreadsheet or as Markdown."""
    return not (file.is_json or file.suffix in (*table.SUFFIXES, *markup.SUFFIXES))


def read(file: File, hints: Hints) -> list[Entry]:
    return lines.read(whole.lines_of(file), hints)


READER = Reader("text with one memory a line", Import.Format.TEXT, lambda file: True, read)
