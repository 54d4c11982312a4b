"""From a file's bytes to its text."""

import chardet
import regex

from memories.errors import RefusedError


def decode(data: bytes) -> str:
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    if not found["encoding"]:
        raise RefusedError(
            "This is not a text file. "
            "Save it as CSV, JSON or plain text; if it is a zip, unpack it."
        )
    text = data.decode(found["encoding"], "replace")
    text = regex.sub(r"\r{1,2}\n|\r", "\n", text)  # Twice converted, a line ends in CR CR LF.
    return text.replace("\0", "").rstrip("\x1a")
