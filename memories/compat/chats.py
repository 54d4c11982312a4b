"""Released names of `memories.imports.chats`."""

import json
from collections.abc import Sequence
from typing import Any

from memories.imports.entry import Entry, Hints
from memories.imports.readers import openwebui_chats
from memories.imports.readers.conversation import UUID
from memories.imports.readers.openwebui_chats import is_chat
from memories.imports.readers.reader import File

__all__ = ["UUID", "is_chat", "read"]


def read(items: Sequence[Any], hints: Hints) -> list[Entry]:
    file = File.of("chats.json", json.dumps(list(items)).encode())
    return list(openwebui_chats.read(file, hints))
