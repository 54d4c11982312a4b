"""Holds a file while it arrives: on disk, with no name, under a key that is only in memory."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from memories.errors import RefusedError, UnavailableError
from memories.imports.uploads import pieces
from memories.imports.uploads.pieces import PIECE_BYTES, TAG_BYTES

KEY_BYTES = 32
STRIDE = PIECE_BYTES + TAG_BYTES


class Spool:
    def __init__(self) -> None:
        self.size = 0
        self._cipher = pieces.Cipher(secrets.token_bytes(KEY_BYTES))
        self._rest = bytearray()  # Less than a piece, which never goes to the disk.
        self._written = 0
        self._file: IO[bytes] | None = None

    def write(self, data: bytes) -> None:
        self.size += len(data)
        self._rest += data
        while len(self._rest) >= PIECE_BYTES:
            self._write_piece(bytes(self._rest[:PIECE_BYTES]))
            del self._rest[:PIECE_BYTES]

    def open(self) -> IO[bytes]:
        """Once all of it is written."""
        return pieces.joined(self.size, self._read_piece)

    def close(self) -> None:
        self._rest.clear()
        if self._file:
            self._file.close()

    def _write_piece(self, piece: bytes) -> None:
        try:
            if not self._file:
                # Not in /tmp, which is memory on many systems.
                settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file = TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115
            self._file.write(self._cipher.encrypt(self._written, piece))
            self._file.flush()
        except OSError as error:
            raise UnavailableError(
                f"The server can't hold this file ({error.strerror}). Tell the admin."
            ) from None
        self._written += 1

    def _read_piece(self, number: int) -> bytes:
        if not self._file or number == self._written:
            return bytes(self._rest)
        encrypted = os.pread(self._file.fileno(), STRIDE, number * STRIDE)
        return self._cipher.decrypt(number, encrypted)


class SpooledUpload(UploadedFile):
    def __init__(self, spool: Spool, name: str | None) -> None:
        super().__init__(spool.open(), name, size=spool.size)
        self._spool = spool

    def close(self) -> None:
        super().close()
        self._spool.close()


class SpoolingHandler(FileUploadHandler):
    """For a view that knows who is sending. Django's own handler writes a plain copy to /tmp."""

    chunk_size = PIECE_BYTES
    file: Spool  # By this name, Django closes it if the request fails.

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = Spool()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        return SpooledUpload(self.file, self.file_name)

    def upload_interrupted(self) -> None:
        self.file.close()
        raise RefusedError("The upload was cut off. Send the file again.")


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream itself, or a copy of one such as a pipe."""
    if stream.seekable():
        yield stream
        return
    spool = Spool()
    try:
        while data := stream.read(PIECE_BYTES):
            spool.write(data)
        yield spool.open()
    finally:
        spool.close()
