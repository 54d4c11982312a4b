"""Reads Open WebUI's chat export, down to what was said on each chat's current branch."""

import hashlib
from collections.abc import Sequence
from typing import Any

import regex
from pydantic import BaseModel

from memories.errors import RefusedError
from memories.imports.archive import Moment, Name, Text
from memories.imports.dates import Dates
from memories.imports.entry import Entry, Hints, Owners
from memories.language import messages

UUID = regex.compile(r"[\da-f-]{36}")


class Said(BaseModel):
    id: Name
    role: str
    content: Text
    at: Moment | None
    model: Name


class Chat(BaseModel):
    id: Name
    title: Text
    folder_id: Name
    messages: list[Said]


def is_chat(item: Any) -> bool:
    return isinstance(item, dict) and any(isinstance(item.get(name), dict) for name in ("chat", "history"))


def read(items: Sequence[Any], hints: Hints) -> list[Entry]:
    owners = Owners((item.get("user_id") for item in items if is_chat(item)), hints.user_id)
    return [Entry.of(f"Chat {number}", _chat, item, owners) for number, item in enumerate(items, 1)]


def _chat(item: Any, owners: Owners) -> Chat:
    if not is_chat(item):
        raise RefusedError("It is not a chat.")
    owners.check(item.get("user_id"))
    chat = _object(item.get("chat")) or item
    said = [_said(message, chat, item) for message in _branch(chat) if message.get("role") in ("user", "assistant")]
    if not any(message.role == "user" and message.content for message in said):
        raise RefusedError("You said nothing in it.")
    return Chat(
        id=str(item.get("id") or chat.get("id") or said[0].id),
        title=str(chat.get("title") or item.get("title") or ""),
        folder_id=str(item.get("folder_id") or ""),
        messages=[message for message in said if message.content],
    )


def _branch(chat: dict[str, Any]) -> list[dict[str, Any]]:
    """Back from the current message, which skips the branches that were abandoned."""
    history = _object(chat.get("history"))
    unvisited, current = dict(_object(history.get("messages"))), history.get("currentId")
    branch = []
    while message := _object(unvisited.pop(str(current), None)):
        branch.append(message | {"id": current})
        current = message.get("parentId")
    if not branch and isinstance(listed := chat.get("messages"), list):
        return [_object(message) for message in listed]
    if not branch and unvisited:
        raise RefusedError("Its currentId names none of its messages.")
    return branch[::-1]


def _said(message: dict[str, Any], chat: dict[str, Any], item: dict[str, Any]) -> Said:
    content = messages.text_of(message.get("content"))
    at = Dates().read(message.get("timestamp") or chat.get("timestamp") or item.get("created_at"))
    # Converted chats number their messages, each from 1.
    if not UUID.fullmatch(message_id := str(message.get("id"))):
        message_id = hashlib.sha256(ascii([item.get("id"), message_id, at, content]).encode()).hexdigest()
    models = message.get("models") or chat.get("models")
    return Said(
        id=f"openwebui:{message_id}",  # As the filter names it, so that a turn is read once, live or imported.
        role=message["role"],
        content=content,
        at=at,
        model=str(message.get("model") or (models[0] if isinstance(models, list) and models else "")),
    )


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
