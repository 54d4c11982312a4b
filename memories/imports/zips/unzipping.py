"""Reads a zip within the stated limits. Nothing is unpacked until it is asked for."""

import io
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports.stretch import Stretch
from memories.imports.zips.inflating import Inflated

STARTS = (b"PK\x03\x04", b"PK\x05\x06")
START_BYTES = 4
DIRECTORY_ENTRY = b"PK\x01\x02"
ENTRY_BYTES = 400  # In the list of entries, on average: room for long paths.
LOCAL_HEADER = struct.Struct("<26x2H")  # The lengths of a name and an extra field, which follow it.
ENCRYPTED = 0x1
NAME_IS_UTF8 = 0x800
# Python unpacks the other methods with no bound on what one block may become.
METHODS = (ZIP_STORED, ZIP_DEFLATED)
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)
DAMAGED = "This zip is cut off or damaged. Make or download it again."


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    archive: ZipFile
    info: ZipInfo

    @property
    def size(self) -> int:
        """Unpacked. `read` gives no more than this, whatever the zip really holds."""
        return self.info.file_size

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.info.external_attr >> 16)

    def read(self, most: int = limits.ZIP_BYTES) -> bytes:
        with self.open() as file:
            # Past the end, where the checksum is compared.
            return file.read(min(self.size + 1, most))

    def open(self) -> IO[bytes]:
        self._check_method()
        with _refusing_damage():
            return io.BufferedReader(Checked(self.archive.open(self.info)))

    def open_seekable(self) -> IO[bytes]:
        """For a zip inside a zip. Its checksum is not compared, but those of its files are."""
        self.open().close()  # Which checks its header.
        outer = cast(IO[bytes], self.archive.fp)
        outer.seek(self.info.header_offset)
        lengths = LOCAL_HEADER.unpack(outer.read(LOCAL_HEADER.size))
        start = outer.tell() + sum(lengths)
        packed = io.BufferedReader(Stretch(outer, start, self.info.compress_size))
        if self.info.compress_type == ZIP_STORED:
            return packed
        return io.BufferedReader(Checked(Inflated(packed, self.size)))

    def _check_method(self) -> None:
        if self.info.compress_type not in METHODS:
            raise RefusedError("This zip is packed by an unusual method. Make it with Deflate.")


class Checked(io.RawIOBase):
    """Damage shows only as a file is read, and so in any reader."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with _refusing_damage():
            return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with _refusing_damage():
            return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class Counted(io.BufferedReader):
    """Counts a zip's entries as `ZipFile` reads their list: a million would take a gigabyte."""

    def __init__(self, raw: io.RawIOBase, most: int) -> None:
        super().__init__(raw)
        self.most = most
        self.is_listed = False

    def read(self, size: int | None = -1) -> bytes:
        if self.is_listed:
            return super().read(size)
        if (size or 0) > max(self.most * ENTRY_BYTES, limits.MIB):
            raise too_many(self.most)
        data = super().read(size)
        if data.count(DIRECTORY_ENTRY) > self.most:
            raise too_many(self.most)
        return data


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise RefusedError(DAMAGED) from None


def is_zip(name: str, data: bytes) -> bool:
    """A spreadsheet is a zip too, so the first bytes count only where the name says nothing."""
    suffix = PurePosixPath(name).suffix.casefold()
    return suffix == ".zip" or (not suffix and data.startswith(STARTS))


def members(stream: IO[bytes]) -> list[Member]:
    """A handbook's files, in the order of their paths."""
    found = listed(stream, limits.ZIP_FILES)
    if sum(member.size for member in found) > limits.ZIP_BYTES:
        raise too_large(limits.ZIP_BYTES)
    return found


def too_many(most: int) -> TooLargeError:
    return TooLargeError(f"A zip holds up to {most:,} files and folders.")


def too_large(most: int) -> TooLargeError:
    return TooLargeError(
        f"This zip is too large: it unpacks to more than {most // limits.MIB:,} MiB."
    )


def listed(stream: IO[bytes], most_files: int) -> list[Member]:
    """Its files, in the order of their paths, whatever they unpack to."""
    size = stream.seek(0, io.SEEK_END)
    counted = Counted(Stretch(stream, 0, size), most_files)
    try:
        archive = ZipFile(counted)
    except DAMAGE:
        stream.seek(0)
        if stream.read(2) == b"PK":
            raise RefusedError(DAMAGED) from None
        raise RefusedError("This is not a zip, though its name says so.") from None
    counted.is_listed = True
    entries = archive.infolist()
    if any(info.flag_bits & ENCRYPTED for info in entries):
        raise RefusedError("This zip is encrypted. Make it again without a password.")
    found = [
        Member(PurePosixPath(name), archive, info)
        for info in entries
        if (name := _name(info)).strip(".") and not name.endswith("/")
    ]
    return sorted(found, key=lambda member: member.path)


def _name(info: ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and PowerShell writes backslashes."""
    name = info.filename
    if not info.flag_bits & NAME_IS_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").lstrip("/")
