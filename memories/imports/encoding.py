"""From a file's bytes to its text."""

import codecs
from collections.abc import Iterator
from typing import IO

import chardet
import regex

from memories.errors import RefusedError

CHUNK_BYTES = 128 * 1024
LINE_END = regex.compile(r"\r{1,2}\n|\r")  # Twice converted, a line ends in CR CR LF.
# A terminal's colours and other controls.
COLOUR = regex.compile(r"\x1b\[[\d;:?]*[A-Za-z]")
COLOUR_BYTES = regex.compile(COLOUR.pattern.encode())


class NotTextError(RefusedError):
    pass


def decode(data: bytes) -> str:
    return _tidy(data.decode(_detect(data), "replace"))


def chunks(stream: IO[bytes]) -> Iterator[str]:
    """As `decode`, a piece at a time. The first piece that is not ASCII tells the encoding."""
    decoder = None
    held = ""
    while data := stream.read(CHUNK_BYTES):
        if not decoder and (not data.isascii() or b"\0" in data):
            data += stream.read(CHUNK_BYTES)  # The one telling letter may be cut in two.
            decoder = codecs.getincrementaldecoder(_detect(data))("replace")
        if decoder:
            text = held + decoder.decode(data)
        else:
            text = held + data.decode("ascii")
        # Its LF may open the next piece.
        whole = text.removesuffix("\r").removesuffix("\r")
        held = text[len(whole) :]
        yield _tidy(whole)
    if decoder:
        held += decoder.decode(b"", final=True)
    yield _tidy(held)


def _detect(data: bytes) -> str:
    data = COLOUR_BYTES.sub(b"", data)
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    if not found["encoding"]:
        raise NotTextError("This is not a text file.")
    return found["encoding"]


def _tidy(text: str) -> str:
    if "\r" in text:
        text = LINE_END.sub("\n", text)
    if "\x1b" in text:
        text = COLOUR.sub("", text)
    return text.replace("\0", "").rstrip("\x1a")
