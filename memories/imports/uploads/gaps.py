"""Which pieces of a large zip need not be stored: a gigabyte of pictures, as a rule.

They read back as zeros. The zip keeps its size and its list of files, so its limits still hold.
"""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from memories import limits
from memories.imports.documents import gathering
from memories.imports.uploads import pieces
from memories.imports.uploads.pieces import PIECE_BYTES
from memories.imports.uploads.upload import Upload
from memories.imports.zips import downloads, unzipping
from policies.models import Layer

LARGE_BYTES = 8 * limits.MIB
# Before a member's data stand 30 bytes, a name and an extra field.
LONGEST_HEADER = 30 + 2 * 0xFFFF


def in_upload(upload: Upload, layer: str) -> list[int]:
    size = upload.size
    if size < LARGE_BYTES or not upload.is_zip:
        return []
    if layer == Layer.PERSONAL:
        members = unzipping.listed(upload.stream, limits.EXPORT_ZIP_FILES)
        return _among(members, size, downloads.may_be_read)
    return _among(unzipping.members(upload.stream), size, gathering.may_be_read)


def _among(
    members: Sequence[unzipping.Member], size: int, may_be_read: Callable[[PurePosixPath], bool]
) -> list[int]:
    gaps: list[int] = []
    free_from = 1  # The first piece tells a zip from another file.
    data_end = 0  # The list of files lies after this.
    for member in sorted(members, key=lambda member: member.info.header_offset):
        start = min(member.info.header_offset, size)
        end = min(start + member.info.compress_size, size)
        data_end = max(data_end, end)
        if may_be_read(member.path):
            gaps += range(free_from, start // PIECE_BYTES)
            free_from = max(free_from, pieces.count(end + LONGEST_HEADER))
    return [*gaps, *range(free_from, data_end // PIECE_BYTES)]
