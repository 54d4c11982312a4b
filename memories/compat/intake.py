"""Released names of `memories.imports.intake`."""

import io

from memories.access import Caller
from memories.imports.documents.receiving import Choices
from memories.imports.entry import Hints
from memories.imports.intake import receive_all
from memories.imports.rows import TIES
from memories.imports.uploads.upload import Upload
from memories.models import Import
from policies.models import Layer

__all__ = ["TIES", "receive"]


def receive(
    caller: Caller, name: str, data: bytes, *, layer: str = Layer.PERSONAL, **hints: str
) -> Import:
    """Reads the file into a preview. Nothing becomes a memory before `start`."""
    return receive_all(caller, [Upload(name, io.BytesIO(data))], layer, Choices(), Hints(**hints))
