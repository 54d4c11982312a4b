"""Keeps the files of an import in Postgres, encrypted, until a worker has read them."""

from collections.abc import Sequence
from functools import partial

from cryptography.exceptions import InvalidTag
from django.db import connection, transaction
from django.db.models import Sum
from django.utils.crypto import salted_hmac

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports.uploads import gaps, pieces
from memories.imports.uploads.pieces import PIECE_BYTES
from memories.imports.uploads.upload import Upload, tidy_path
from memories.models import Import, WaitingFile

COPY = "COPY memories_piece (file_id, number, encrypted) FROM STDIN (FORMAT BINARY)"
PIECES_A_COPY = 16  # Postgres holds up to a thousand binary rows in memory, whatever their size.
MISSING = (
    "The file is no longer here: MemoryHub was stopped, or restored from a backup, "
    "before it had been read. Send it again."
)
UNREADABLE = (
    "The file can't be decrypted: MemoryHub's secret key has changed since it was sent, "
    "or is not the same on every machine. Send it again, and tell the admin if this repeats."
)


def describe(job: Import, uploads: Sequence[Upload]) -> list[WaitingFile]:
    """Not yet saved. It refuses a large zip that can't be listed."""
    files = []
    for position, upload in enumerate(uploads):
        left_out = gaps.in_upload(upload, job.layer)
        file = WaitingFile(job=job, position=position, name=tidy_path(upload.name))
        file.size = upload.size
        file.gaps = left_out
        file.stored_size = upload.size - len(left_out) * PIECE_BYTES
        files.append(file)
    return files


def store(job: Import, files: Sequence[WaitingFile], uploads: Sequence[Upload]) -> None:
    """Saves `job` with them. Nobody sees it before all of it is there."""
    size = sum(file.stored_size for file in files)
    _check_room(job, size)
    with transaction.atomic():
        job.save(force_insert=True)
        for file, upload in zip(files, uploads, strict=True):
            file.save(force_insert=True)
            _write(file, upload)
        # Again, since others may have arrived meanwhile.
        job.namespace.lock()
        _check_room(job, size)


def uploads_of(job: Import) -> list[Upload]:
    files = job.waiting_files.all()
    if not files:
        raise RefusedError(MISSING)
    return [Upload(file.name, pieces.joined(file.size, partial(_read, file))) for file in files]


def stored_size(job: Import) -> int:
    return job.waiting_files.aggregate(size=Sum("stored_size", default=0))["size"]


def _check_room(job: Import, size: int) -> None:
    others = job.namespace.imports.filter(status=Import.Stage.READING).exclude(pk=job.pk)
    if others.count() >= limits.WAITING_IMPORTS:
        raise TooLargeError(
            f"Up to {limits.WAITING_IMPORTS} of your imports can wait to be read. "
            "Send this one once they have been, or cancel one."
        )
    waiting = others.aggregate(size=Sum("waiting_files__stored_size", default=0))["size"]
    if waiting + size > limits.WAITING_BYTES:
        most = limits.WAITING_BYTES // limits.GIB
        raise TooLargeError(
            f"Up to {most} GiB of your files can wait to be read, not counting a zip's pictures. "
            "Split this one, or send it once the others have been read."
        )


def _cipher(file: WaitingFile) -> pieces.Cipher:
    key = salted_hmac("memories.WaitingFile", str(file.pk), algorithm="sha256").digest()
    return pieces.Cipher(key)


def _write(file: WaitingFile, upload: Upload) -> None:
    cipher = _cipher(file)
    numbers = sorted(set(range(pieces.count(file.size))) - set(file.gaps))
    for first in range(0, len(numbers), PIECES_A_COPY):
        # COPY sends the bytes as they are. An INSERT would spell them out, and Postgres parse that.
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(COPY) as copy,
        ):
            copy.set_types(["uuid", "int4", "bytea"])
            for number in numbers[first : first + PIECES_A_COPY]:
                upload.stream.seek(number * PIECE_BYTES)
                piece = upload.stream.read(PIECE_BYTES)
                copy.write_row([file.pk, number, cipher.encrypt(number, piece)])


def _read(file: WaitingFile, number: int) -> bytes:
    if number in file.gaps:
        return bytes(PIECE_BYTES)
    encrypted = file.pieces.filter(number=number).values_list("encrypted", flat=True).first()
    if encrypted is None:
        raise RefusedError(MISSING)
    try:
        return _cipher(file).decrypt(number, bytes(encrypted))
    except InvalidTag:
        raise RefusedError(UNREADABLE) from None
