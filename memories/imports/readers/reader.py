"""What a format's reader is. Each is a module beside this one, listed in `known.py`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from memories.imports import encoding
from memories.imports.entry import Entry, Hints
from memories.models import Import

HEAD_BYTES = 64 * 1024


@dataclass(frozen=True)
class File:
    """One that was sent alone, or one in a zip. It may be far too large to hold in memory."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]  # At its start, each time. Whoever opens it closes it.

    @cached_property
    def head(self) -> str:
        """Enough of its text to tell its shape by."""
        with self.open() as stream:
            return encoding.decode(stream.read(HEAD_BYTES))


@dataclass(frozen=True)
class Reader:
    origin: str  # As the preview names it, such as "ChatGPT's chats".
    format: Import.Format
    recognises: Callable[[File], bool]
    read: Callable[[File, Hints], Iterable[Entry]]  # Each holds a `Chat`, an `Item` or a problem.
    found_at: str = ""  # Where people get such a file, for the import page.
