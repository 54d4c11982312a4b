"""Streams that are read like files."""

import io
from typing import IO, Any


class Sized(io.RawIOBase):
    """A stream of known size. A subclass gives `seek` and `readinto`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def _place(self, offset: int, whence: int) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        return origins[whence] + offset


class Stretch(Sized):
    """A part of a seekable stream, with a position of its own. Closing it leaves that open."""

    def __init__(self, stream: IO[bytes], start: int, size: int) -> None:
        super().__init__(size)
        self._stream = stream
        self._start = start

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(self._place(offset, whence), 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._stream.seek(self._start + self._position)
        data = self._stream.read(max(min(len(buffer), self._size - self._position), 0))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
