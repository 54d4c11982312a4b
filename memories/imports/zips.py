"""Reads a zip in memory, within the stated limits. Nothing is unpacked until it is asked for."""

import io
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from memories import limits
from memories.errors import RefusedError, TooLargeError

STARTS = (b"PK\x03\x04", b"PK\x05\x06")
DIRECTORY_ENTRY = b"PK\x01\x02"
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
        if self.info.compress_type not in METHODS:
            raise RefusedError("This zip is packed by an unusual method. Make it with Deflate.")
        try:
            with self.archive.open(self.info) as file:
                # Past the end, where the checksum is compared.
                return file.read(min(self.size + 1, most))
        except DAMAGE:
            raise RefusedError(DAMAGED) from None


def is_zip(name: str, data: bytes) -> bool:
    """A spreadsheet is a zip too, so the first bytes count only where the name says nothing."""
    suffix = PurePosixPath(name).suffix.casefold()
    return suffix == ".zip" or (not suffix and data.startswith(STARTS))


def members(data: bytes) -> list[Member]:
    """Its files, in the order of their paths."""
    # Counted first, since listing a million entries takes many seconds and a gigabyte.
    if data.count(DIRECTORY_ENTRY) > limits.ZIP_FILES:
        raise TooLargeError(f"A zip holds up to {limits.ZIP_FILES:,} files and folders.")
    try:
        archive = ZipFile(io.BytesIO(data))
    except DAMAGE:
        if data.startswith(b"PK"):
            raise RefusedError(DAMAGED) from None
        raise RefusedError("This is not a zip, though its name says so.") from None
    entries = archive.infolist()
    if any(info.flag_bits & ENCRYPTED for info in entries):
        raise RefusedError("This zip is encrypted. Make it again without a password.")
    if sum(info.file_size for info in entries) > limits.ZIP_BYTES:
        most = limits.ZIP_BYTES // limits.MIB
        raise TooLargeError(f"This zip is too large: it unpacks to more than {most} MiB.")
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
