"""Reads a file that is small enough to hold in memory, with all its entries at once."""

import io
from dataclasses import replace

from memories import aliases
from memories.imports import recognising
from memories.imports.entry import Hints
from memories.imports.recognising import Reading

__getattr__ = aliases.retired_names(__name__)


def read(name: str, data: bytes, hints: Hints) -> Reading:
    reading = recognising.read(name, io.BytesIO(data), hints)
    return replace(reading, entries=list(reading.entries))
