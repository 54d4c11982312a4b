"""A file as it was sent."""

import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from memories.imports.zips import unzipping
from memories.language.messages import storable


@dataclass(frozen=True)
class Upload:
    name: str
    stream: IO[bytes]  # Seekable. It may be far too large to hold in memory.

    @property
    def size(self) -> int:
        return self.stream.seek(0, io.SEEK_END)

    @property
    def is_zip(self) -> bool:
        return unzipping.is_zip(self.name, self.read(unzipping.START_BYTES))

    def read(self, most: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(most)


def name_of(uploads: Sequence[Upload]) -> str:
    if len(uploads) > 1:
        return f"{len(uploads)} files"
    return uploads[0].name


def tidy_path(path: str) -> str:
    """macOS spells "é" in a file's name with two characters, and other systems with one."""
    return unicodedata.normalize("NFC", storable(path))
