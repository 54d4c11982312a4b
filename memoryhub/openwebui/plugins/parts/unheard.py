"""Keeps an event on disk until MemoryHub has heard of it."""

import json
import time
from contextlib import suppress
from pathlib import Path

from open_webui.env import DATA_DIR

from memoryhub.openwebui.plugins.parts.shapes import Json

# Deletions and edits that MemoryHub has not heard of. Not in the cache folder, which is served.
UNHEARD = Path(DATA_DIR) / "memoryhub"
UNHEARD_SECONDS = 30 * 24 * 3600


def ids_of(name: str, event: Json) -> Json:
    """What its job needs of an event, which is nobody's words."""
    wanted = {"subject": ["id"], "actor": ["id", "role"], "data": ["owner_id", "chat_id", "role"]}
    found: Json = {"name": name}
    for part, fields in wanted.items():
        values = event.get(part) or {}
        found[part] = {field: values[field] for field in fields if field in values}
    return found


def write_once(file: Path, text: str) -> None:
    """Its time stays that of the first failure."""
    with suppress(OSError):  # With no room for it, there are still the tries from memory.
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with file.open("x") as stream:
            stream.write(text)


def unheard() -> list[Json]:
    events = []
    for file in UNHEARD.glob("*.json"):
        with suppress(OSError, ValueError):  # Another worker may be writing or removing it.
            if time.time() - file.stat().st_mtime > UNHEARD_SECONDS:
                file.unlink()
            else:
                events.append(json.loads(file.read_text()))
    return events
