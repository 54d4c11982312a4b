"""Makes a zip inside a zip seekable, with no copy of it in memory or on disk."""

import io
import zlib
from bisect import bisect_right
from typing import IO, Any, NamedTuple

from memories import limits
from memories.imports.stretch import Sized

READ_BYTES = 64 * 1024
MARKS = 200  # Each takes about 100 kB.


class Mark(NamedTuple):
    """A place that unpacking can be taken up from."""

    unpacked: int
    packed: int
    state: Any


class Inflated(Sized):
    """`zipfile` would unpack from the start again at each step back, which takes minutes."""

    def __init__(self, packed: IO[bytes], size: int) -> None:
        super().__init__(size)
        self._packed = packed
        self._gap = max(size // MARKS, limits.MIB)
        self._marks = [Mark(0, 0, zlib.decompressobj(-zlib.MAX_WBITS))]
        self._resume(self._marks[0])

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        wanted = min(max(self._place(offset, whence), 0), self._size)
        mark = self._marks[bisect_right(self._marks, wanted, key=lambda one: one.unpacked) - 1]
        if not mark.unpacked <= self._position <= wanted:
            self._resume(mark)
        while self._position < wanted:
            self._unpack(wanted - self._position)
        return self._position

    def readinto(self, buffer: Any) -> int:
        wanted = min(len(buffer), self._size - self._position)
        data = b""
        while wanted and not data:
            data = self._unpack(wanted)
        buffer[: len(data)] = data
        return len(data)

    def _resume(self, mark: Mark) -> None:
        self._position = mark.unpacked
        self._state = mark.state.copy()
        self._packed.seek(mark.packed)

    def _unpack(self, most: int) -> bytes:
        packed = self._state.unconsumed_tail or self._packed.read(READ_BYTES)
        data = self._state.decompress(packed, min(most, limits.MIB))
        if not data and (self._state.eof or not packed):
            raise EOFError
        self._position += len(data)
        if self._position >= self._marks[-1].unpacked + self._gap:
            self._marks.append(Mark(self._position, self._packed.tell(), self._state.copy()))
        return data
