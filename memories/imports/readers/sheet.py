"""A spreadsheet saved as CSV or TSV."""

from memories.imports import table
from memories.imports.entry import Entry, Hints
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import


def recognises(file: File) -> bool:
    header = table.find_header(whole.unfenced(file.head))
    return file.suffix in table.SUFFIXES or bool(header and header.known > 1)


def read(file: File, hints: Hints) -> list[Entry]:
    text = whole.lines_of(file)
    return table.read(text, table.find_header(text), hints)


READER = Reader("a spreadsheet", Import.Format.CSV, recognises, read)
