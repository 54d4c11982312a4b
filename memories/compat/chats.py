"""Released names of `memories.imports.chats`."""

import io
import json
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from memories.imports.entry import Entry, Hints
from memories.imports.readers import openwebui_chats
from memories.imports.readers.conversation import UUID
from memories.imports.readers.openwebui_chats import is_chat
from memories.imports.readers.reader import File

__all__ = ["UUID", "is_chat", "read"]


def read(items: Sequence[Any], hints: Hints) -> list[Entry]:
    data = json.dumps(list(items)).encode()
    file = File(PurePosixPath("chats.json"), len(data), lambda: io.BytesIO(data))
    return list(openwebui_chats.read(file, hints))
