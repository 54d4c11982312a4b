"""A file as encrypted pieces. Each stands alone, since a zip is read from its end."""

import io
from collections.abc import Callable
from typing import IO, Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from memories.imports.stretch import Sized

PIECE_BYTES = 256 * 1024
TAG_BYTES = 16
NONCE_BYTES = 12


class Cipher:
    """For one file. A piece's number is its nonce, so no piece can pass for another."""

    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def encrypt(self, number: int, piece: bytes) -> bytes:
        return self._aes.encrypt(number.to_bytes(NONCE_BYTES), piece, None)

    def decrypt(self, number: int, encrypted: bytes) -> bytes:
        return self._aes.decrypt(number.to_bytes(NONCE_BYTES), encrypted, None)


def count(size: int) -> int:
    return (size + PIECE_BYTES - 1) // PIECE_BYTES


def joined(size: int, fetch: Callable[[int], bytes]) -> IO[bytes]:
    """The file whose pieces `fetch` gives by number. One of them is in memory at a time."""
    return io.BufferedReader(_Joined(size, fetch))


class _Joined(Sized):
    def __init__(self, size: int, fetch: Callable[[int], bytes]) -> None:
        super().__init__(size)
        self._fetch = fetch
        self._number = -1
        self._piece = memoryview(b"")

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = self._place(offset, whence)
        if position < 0:
            raise OSError("That is before the start of the file.")  # As `zipfile` expects.
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        number, start = divmod(self._position, PIECE_BYTES)
        if number != self._number:
            self._piece = memoryview(self._fetch(number))
            self._number = number
        part = self._piece[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)
