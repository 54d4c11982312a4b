"""Released names of `memories.imports.files`, which read a file and all its entries at once."""

import io
from dataclasses import replace

import regex

from memories.imports import recognising
from memories.imports.encoding import decode
from memories.imports.entry import Hints
from memories.imports.readers.whole import FENCED, LINES_PER_ROW
from memories.imports.recognising import Reading

__all__ = [
    "FENCED",
    "JSON_START",
    "LINES_PER_ROW",
    "LISTS",
    "NOT_SPACE",
    "Reading",
    "decode",
    "read",
]

JSON_START = regex.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$))')
NOT_SPACE = regex.compile(r"\S")
LISTS = ("results", "memories", "items", "data", "chats")


def read(name: str, data: bytes, hints: Hints) -> Reading:
    reading = recognising.read(name, io.BytesIO(data), hints)
    return replace(reading, entries=list(reading.entries))
