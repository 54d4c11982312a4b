"""Lists the files of a zip as it was downloaded, within the limits for an assistant's export."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO

from memories import limits
from memories.errors import TooLargeError
from memories.imports.markdown import markup
from memories.imports.readers.reader import File
from memories.imports.zips import unzipping
from memories.imports.zips.unzipping import Member

SUFFIXES = (
    *(".json", ".jsonl", ".html", ".csv", ".tsv", ".txt", ".zip"),
    *markup.SUFFIXES,
)
# These come with the chats' zip from ChatGPT's privacy portal, and hold uploads and pictures.
ATTACHMENTS = ("files__*", "dall-e__*")


def may_be_read(path: PurePosixPath) -> bool:
    path = PurePosixPath(str(path).casefold())
    is_attachments = path.suffix == ".zip" and any(map(path.match, ATTACHMENTS))
    return path.suffix in SUFFIXES and not is_attachments and not _is_a_systems(path)


def _is_a_systems(path: PurePosixPath) -> bool:
    name = path.name.casefold()
    is_hidden = name.startswith(".") or name in ("thumbs.db", "desktop.ini")
    return is_hidden or "__macosx" in str(path).casefold().split("/")


class Download:
    """What its inner zips hold counts towards the same limits."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self.files: list[File] = []
        self.has_others = False  # Such as pictures.
        self._inner: list[Member] = []
        self._count = 0
        self._unpacked = 0
        by_ratio = max(size * limits.EXPORT_ZIP_RATIO, limits.ZIP_BYTES)
        self._most_bytes = min(by_ratio, limits.EXPORT_ZIP_BYTES)
        self._add(unzipping.listed(stream, limits.EXPORT_ZIP_FILES))

    def open_inner_zips(self) -> None:
        """One level deep."""
        inner, self._inner = self._inner, []
        if len(inner) > limits.INNER_ZIPS:
            raise TooLargeError(f"A zip holds up to {limits.INNER_ZIPS} other zips.")
        for member in inner:
            self._add(unzipping.listed(member.open_seekable(), limits.EXPORT_ZIP_FILES))
        self.has_others |= bool(self._inner)

    def _add(self, members: Sequence[Member]) -> None:
        self._count += len(members)
        if self._count > limits.EXPORT_ZIP_FILES:
            raise unzipping.too_many(limits.EXPORT_ZIP_FILES)
        for member in members:
            if member.is_link or _is_a_systems(member.path):
                continue
            if not may_be_read(member.path):
                self.has_others = True
                continue
            self._unpacked += member.size
            if member.path.suffix.casefold() == ".zip":
                self._inner.append(member)
            else:
                self.files.append(File(member.path, member.size, member.open, self.files))
        if self._unpacked > self._most_bytes:
            raise unzipping.too_large(self._most_bytes)
