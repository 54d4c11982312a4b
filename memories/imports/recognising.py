"""Tells what kind of file this is, and hands it to its reader."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from memories import limits
from memories.errors import TooLargeError
from memories.imports.entry import Entry, Hints
from memories.imports.readers.known import READERS
from memories.imports.readers.reader import File
from memories.imports.stretch import Stretch
from memories.models import Import

SUFFIXES = (".json", ".jsonl", ".html", ".csv", ".tsv", ".txt", ".md", ".markdown", ".zip")


@dataclass(frozen=True)
class Reading:
    format: Import.Format
    entries: Iterable[Entry]  # Read as they are asked for, so a refusal may come part-way.
    layer: str = ""  # The one that a MemoryHub export was made of.
    team: str = ""
    origin: str = ""


def read(name: str, stream: IO[bytes], hints: Hints) -> Reading:
    """`stream` is seekable, and must stay open until the entries have been read."""
    size = stream.seek(0, io.SEEK_END)
    file = File(PurePosixPath(name), size, lambda: io.BufferedReader(Stretch(stream, 0, size)))
    reader = next(reader for reader in READERS if reader.recognises(file))
    layer = team = ""
    if reader.home:
        layer, team = reader.home(file)
    return Reading(reader.format, _counted(reader.read(file, hints)), layer, team, reader.origin)


def may_be_read(path: PurePosixPath | str) -> bool:
    """Whether a zip's member could matter, by its name alone."""
    path = PurePosixPath(path)
    is_a_tools = "__MACOSX" in path.parts or path.name.startswith("._")
    return path.suffix.casefold() in SUFFIXES and not is_a_tools


def _counted(entries: Iterable[Entry]) -> Iterator[Entry]:
    for number, entry in enumerate(entries, 1):
        if number > limits.IMPORT_ROWS:
            raise TooLargeError(
                f"A file holds up to {limits.IMPORT_ROWS:,} memories or chats. Split it."
            )
        yield entry
