"""Reads a spreadsheet saved as text, whatever its delimiter and wherever its header."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import regex

from memories.errors import RefusedError
from memories.imports import faq, records
from memories.imports.entry import Entry, Hints
from memories.imports.exports import archive

DELIMITERS = ",;\t|"
SUFFIXES = (".csv", ".tsv")
HEAD_CHARS = 20_000
HEAD_ROWS = 30
GUARD = regex.compile(rf"^'(?={archive.FORMULA})")
SINGLE_CELL = regex.compile(rf'"(?:[^"]|"")*+"?\s*+|[^{DELIMITERS}]*+')


@dataclass(frozen=True)
class Header:
    known: int  # How many of its columns we have a use for.
    line: int
    delimiter: str
    names: list[str]

    @property
    def is_faq(self) -> bool:
        return faq.is_header(self.names)


def find_header(text: str) -> Header | None:
    """Among the first rows, the one that names a content column, or a FAQ's, and most others."""
    found = []
    for delimiter in DELIMITERS:
        with suppress(RefusedError):
            for line, cells in islice(_rows(text[:HEAD_CHARS], delimiter), HEAD_ROWS):
                names = [records.plain_name(cell) for cell in cells]
                fields = {records.FIELDS[name] for name in names if name in records.FIELDS}
                if faq.is_header(names):
                    fields |= {"content", "answer"}
                if "content" in fields:
                    found.append(Header(len(fields), line, delimiter, names))
    return max(found, key=_likelihood, default=None)


def _likelihood(header: Header) -> tuple[int, int, bool, int]:
    # A title such as "Memories" may stand above a header that has a single column we know.
    return header.known, _width(header.names), "content" in header.names, -header.line


def read(text: str, header: Header | None, hints: Hints) -> list[Entry]:
    header = header or _implied_header(text)
    found, left_out = by_line(text, header)
    if header.is_faq:
        found = faq.as_records(found, left_out)
    return records.read_lines(found, left_out, hints)


def by_line(text: str, header: Header) -> tuple[dict[int, dict[str, str]], dict[int, str]]:
    """The rows' cells by their columns' names, and the reasons for leaving other lines out."""
    _refuse_repeated_names(header)
    lines = text.split("\n")
    left_out = {}
    found = {}
    for line, cells in _rows(text, header.delimiter):
        if len(header.names) == 1 and _width(cells) > 1:
            cells = [lines[line - 1]]  # With a single column, a comma is part of the text.
        if line < header.line:
            left_out[line] = "It stands above the header."
        elif _width(cells) > len(header.names):
            left_out[line] = (
                "It has more cells than the header. "
                "Text that holds the delimiter needs quotes around it."
            )
        elif not _is_header(cells, header):
            columns = zip(header.names, cells, strict=False)
            found[line] = {name: GUARD.sub("", cell) for name, cell in columns}
    return found, left_out


def _refuse_repeated_names(header: Header) -> None:
    for name in header.names:
        is_used = name in records.FIELDS or (header.is_faq and name in faq.COLUMNS)
        if is_used and header.names.count(name) > 1:
            raise RefusedError(f"Line {header.line}: two columns are named {name}. Rename one.")


def _is_header(cells: list[str], header: Header) -> bool:
    columns = zip(header.names, cells, strict=False)
    return all(records.plain_name(cell) == name for name, cell in columns)


def _implied_header(text: str) -> Header:
    """A single column needs no name."""
    first = text.lstrip().partition("\n")[0]
    if not SINGLE_CELL.fullmatch(first):
        raise RefusedError(
            'No column is named "content". '
            "Put a header above the rows, with that name over the text, "
            'or with "question" and "answer" for a FAQ.'
        )
    return Header(known=1, line=0, delimiter=",", names=["content"])


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not blank, each with the line that it starts on."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if _width(cells):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise RefusedError(
            f"Line {line}: a cell's quotation marks don't pair up, or it is too long ({error})."
        ) from None


def _width(cells: list[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)
