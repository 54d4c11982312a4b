"""Reads a file of memories in one piece, within the stated limits."""

from collections.abc import Iterable

import regex

from memories import limits
from memories.errors import TooLargeError
from memories.imports import encoding, table
from memories.imports.readers.reader import File

FENCED = regex.compile(r"(\s*)```\w*+(.*\n)```\s*", regex.DOTALL)
LINES_PER_ROW = 3  # Room for blank lines, and for cells of several.


def text_of(file: File, most: int = 0) -> str:
    check_size(file.size, most or limits.WHOLE_FILE_BYTES)
    with file.open() as stream:
        text = encoding.decode(stream.read())
    _check_values([text])
    return unfenced(text)


def lines_of(file: File) -> str:
    text = text_of(file)
    check_rows(text.count("\n") // LINES_PER_ROW)
    return text


def unfenced(text: str) -> str:
    """Without the fences, if it is all one code block. Its lines keep their numbers."""
    if text.count("```") != 2:
        return text
    if fenced := FENCED.fullmatch(text):
        return fenced[1] + fenced[2]
    return text


def check_size(size: int, most: int) -> None:
    if size > most:
        raise TooLargeError(
            f"A file of this kind is read in one piece, so it holds up to {most // limits.MIB} "
            "MiB. Split it."
        )


def check_values(file: File) -> None:
    with file.open() as stream:
        _check_values(encoding.chunks(stream))


def _check_values(texts: Iterable[str]) -> None:
    """Before parsing, which makes of each value an object some 30 times its size."""
    count = 0
    for text in texts:
        count += sum(text.count(mark) for mark in table.DELIMITERS + "[{")
        if count > limits.IMPORT_VALUES:
            raise TooLargeError(f"A file holds up to {limits.IMPORT_VALUES:,} values. Split it.")


def check_rows(count: int) -> None:
    if count > limits.IMPORT_ROWS:
        raise TooLargeError(
            f"A file holds up to {limits.IMPORT_ROWS:,} memories or chats. Split it."
        )
