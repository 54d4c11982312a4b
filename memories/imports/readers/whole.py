"""Reads a file of memories in one piece, within the stated limits."""

import json
from typing import Any

import regex

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports import encoding, table
from memories.imports.readers.reader import File

NOT_SPACE = regex.compile(r"\S")
FENCED = regex.compile(r"(\s*)```\w*+(.*\n)```\s*", regex.DOTALL)
LINES_PER_ROW = 3  # Room for blank lines, and for cells of several.


def text_of(file: File) -> str:
    with file.open() as stream:
        text = encoding.decode(stream.read())
    _check_values(text)
    return unfenced(text)


def lines_of(file: File) -> str:
    text = text_of(file)
    check_rows(text.count("\n") // LINES_PER_ROW)
    return text


def json_of(file: File) -> Any:
    return _parse_json(text_of(file))


def unfenced(text: str) -> str:
    """Without the fences, if it is all one code block. Its lines keep their numbers."""
    if text.count("```") != 2:
        return text
    if fenced := FENCED.fullmatch(text):
        return fenced[1] + fenced[2]
    return text


def _parse_json(text: str) -> Any:
    """One value or, as in JSON Lines, the list of several."""
    decoder = json.JSONDecoder(strict=False)
    values = []
    position = 0
    try:
        while found := NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
            check_rows(len(values))
    except json.JSONDecodeError as error:
        raise RefusedError(
            f"Line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg})."
        ) from None
    except (RecursionError, ValueError):
        raise RefusedError("This JSON is nested too deeply, or holds an endless number.") from None
    if len(values) == 1:
        return values[0]
    return values


def _check_values(text: str) -> None:
    """Before parsing, which makes of each value an object some 30 times its size."""
    marks = table.DELIMITERS + "[{"
    if sum(text.count(mark) for mark in marks) > limits.IMPORT_VALUES:
        raise TooLargeError(f"A file holds up to {limits.IMPORT_VALUES:,} values. Split it.")


def check_rows(count: int) -> None:
    if count > limits.IMPORT_ROWS:
        raise TooLargeError(
            f"A file holds up to {limits.IMPORT_ROWS:,} memories or chats. Split it."
        )
