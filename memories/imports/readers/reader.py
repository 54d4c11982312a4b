"""What a format's reader is. Each is a module beside this one, listed in `known.py`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Any

import regex

from memories.errors import RefusedError
from memories.imports import encoding
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.models import Import

# Pasted text may open with a bracket too, but before a date.
JSON_START = regex.compile(r'\s*(?:```\w*+\s*)?(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$))')
HTML_START = regex.compile(r"\s*<(?:!doctype html|html[\s>])", regex.IGNORECASE)


class UnknownShapeError(RefusedError):
    """Says what the file is not. The shapes that are known get added to its message."""


@dataclass(frozen=True)
class File:
    """One that was sent alone, or one in a zip. It may be far too large to hold in memory."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]  # At its start, each time. Whoever opens it closes it.
    beside: Sequence["File"] = field(default=(), repr=False, compare=False)  # All of its zip's.

    @cached_property
    def head(self) -> str:
        """Enough of its text to tell its shape by."""
        with self.open() as stream:
            return next(encoding.chunks(stream))

    @property
    def suffix(self) -> str:
        return self.path.suffix.casefold()

    @property
    def is_json(self) -> bool:
        return self.suffix in (".json", ".jsonl") or bool(JSON_START.match(self.head))

    @property
    def is_html(self) -> bool:
        return self.suffix == ".html" or bool(HTML_START.match(self.head))

    def check_start(self) -> None:
        """Refuses it if it is not JSON as far as the end of its first item."""
        next(items.read(self.open), None)

    @property
    def first_items(self) -> list[dict[str, Any]]:
        """Those of its first items that are objects, if it is JSON. The last may be cut short."""
        return [item for item in self._sample[0] if isinstance(item, dict)]

    @property
    def wrapper(self) -> dict[str, Any]:
        """The fields before its list, if it is JSON such as {"version": 1, "memories": [...]}."""
        return self._sample[1]

    @cached_property
    def _sample(self) -> tuple[list[Any], dict[str, Any]]:
        if not self.is_json:
            return [], {}
        return items.sample(self.open)


@dataclass(frozen=True)
class Reader:
    origin: str  # As the preview names it, such as "ChatGPT's chats".
    format: Import.Format
    recognises: Callable[[File], bool]
    read: Callable[[File, Hints], Iterable[Entry]]  # Each holds a `Chat`, an `Item` or a problem.
    found_at: str = ""  # Where people get such a file, for the import page.
    # Its files' names in an export's zip, as lower-case patterns. Once a zip has such a file,
    # the others in it are left alone. A reader with none is tried on zips that are no export.
    names: tuple[str, ...] = ()
    home: Callable[[File], tuple[str, str]] | None = None  # The layer and team it was made of.
    # Is given the entries of all of a zip's files, for what no one of them can tell.
    settle: Callable[[Iterable[Entry]], Iterable[Entry]] | None = None
