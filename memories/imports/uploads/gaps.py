"""Which pieces of a large zip need not be stored: a gigabyte of pictures, as a rule.

They read back as zeros. The zip keeps its size and its list of files, so its limits still hold.
"""

from collections.abc import Callable
from pathlib import PurePosixPath

from memories import limits
from memories.imports import recognising
from memories.imports.documents import gathering
from memories.imports.documents.gathering import Upload
from memories.imports.uploads.pieces import PIECE_BYTES
from policies.models import Layer

LARGE_BYTES = 8 * limits.MIB
# Before a member's data stand 30 bytes, a name and an extra field.
LONGEST_HEADER = 30 + 2 * 0xFFFF


def in_upload(upload: Upload, layer: str) -> list[int]:
    if upload.size < LARGE_BYTES or not upload.is_zip:
        return []
    if layer == Layer.PERSONAL:
        return _in_zip(upload, recognising.may_be_read)
    return _in_zip(upload, gathering.may_be_read)


def _in_zip(upload: Upload, may_be_read: Callable[[PurePosixPath], bool]) -> list[int]:
    needed = {0}  # It tells a zip from another file.
    data_end = 0  # The list of files lies after this.
    for member in upload.members():
        start = min(max(member.info.header_offset, 0), upload.size)
        end = min(start + member.info.compress_size, upload.size)
        data_end = max(data_end, end)
        if may_be_read(member.path):
            needed.update(range(start // PIECE_BYTES, (end + LONGEST_HEADER) // PIECE_BYTES + 1))
    return [number for number in range(data_end // PIECE_BYTES) if number not in needed]
