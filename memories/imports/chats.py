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
    if not isinstance(item, dict):
        return False
    return isinstance(item.get("chat"), dict) or isinstance(item.get("history"), dict)


def read(items: Sequence[Any], hints: Hints) -> list[Entry]:
    user_ids: set[str] = set()
    for item in filter(is_chat, items):
        user_ids |= _possible_owners(item)
        if hints.user_id:
            # A guest in another's chat can name themselves, and take their own part.
            user_ids |= _authors(item)
    owners = Owners(user_ids, hints.user_id)
    return [Entry.of(f"Chat {number}", _chat, item, owners) for number, item in enumerate(items, 1)]


def _chat(item: Any, owners: Owners) -> Chat:
    if not is_chat(item):
        raise RefusedError("It is not a chat.")
    chat = _inner(item)
    if owners.wanted not in _authors(item):
        owners.check(item.get("user_id"))
    if _is_a_programs(item):
        raise RefusedError("It is a sub-agent's or a timer's chat, so you said nothing in it.")
    own_part = _own_part(_branch(chat), item, owners.wanted)
    said = [_said(message, chat, item) for message in own_part]
    if not any(message.role == "user" and message.content for message in said):
        raise RefusedError("You said nothing in it.")
    return Chat(
        id=str(item.get("id") or chat.get("id") or said[0].id),
        title=str(chat.get("title") or item.get("title") or ""),
        folder_id=str(item.get("folder_id") or ""),
        messages=[message for message in said if message.content],
    )


def _possible_owners(item: dict[str, Any]) -> set[str]:
    """A chat that was saved without its owner may be anyone's who wrote in it."""
    if owner := _id(item.get("user_id")):
        return {owner}
    return _authors(item)


def _authors(item: dict[str, Any]) -> set[str]:
    chat = _inner(item)
    everything = list(_object(_object(chat.get("history")).get("messages")).values())
    if isinstance(chat.get("messages"), list):
        everything += chat["messages"]
    typed = [message for message in map(_object, everything) if message.get("role") == "user"]
    return {_author(message) for message in typed} - {""}


def _author(message: dict[str, Any]) -> str:
    return _id(message.get("user_id") or _object(message.get("user")).get("id"))


def _is_a_programs(item: dict[str, Any]) -> bool:
    """A note's chat is internal too, but only in that no list shows it."""
    meta = _object(item.get("meta"))
    return bool(meta.get("internal")) and meta.get("type") != "note"


def _own_part(
    branch: list[dict[str, Any]], item: dict[str, Any], wanted: str
) -> list[dict[str, Any]]:
    """What the person typed, and the answers to it."""
    owner = _id(item.get("user_id"))
    person = wanted or owner
    is_automated = bool(_object(_inner(item).get("meta")).get("automation_id"))
    kept = []
    is_own = not is_automated
    for position, message in enumerate(branch):
        if message.get("role") == "user":
            author = _author(message) or owner
            is_anothers = bool(person) and author != person
            is_internal = bool(_object(message.get("meta")).get("internal"))
            is_automations_prompt = is_automated and position == 0
            is_own = not (is_anothers or is_internal or is_automations_prompt)
        if is_own and message.get("role") in ("user", "assistant"):
            kept.append(message)
    return kept


def _branch(chat: dict[str, Any]) -> list[dict[str, Any]]:
    """Back from the current message, which skips the branches that were abandoned."""
    history = _object(chat.get("history"))
    unvisited = dict(_object(history.get("messages")))
    current = history.get("currentId")
    branch = []
    while message := _object(unvisited.pop(str(current), None)):
        branch.append(message | {"id": current})
        current = message.get("parentId")
    if not branch and isinstance(chat.get("messages"), list):
        return [_object(message) for message in chat["messages"]]
    if not branch and unvisited:
        raise RefusedError("Its currentId names none of its messages.")
    return branch[::-1]


def _said(message: dict[str, Any], chat: dict[str, Any], item: dict[str, Any]) -> Said:
    content = messages.text_of(message.get("content"))
    at = Dates().read(message.get("timestamp") or chat.get("timestamp") or item.get("created_at"))
    message_id = str(message.get("id"))
    # Converted chats number their messages, each from 1.
    if not UUID.fullmatch(message_id):
        identity = ascii([item.get("id"), message_id, at, content])
        message_id = hashlib.sha256(identity.encode()).hexdigest()
    return Said(
        # As the filter names it, so that a turn is read once, live or imported.
        id=f"openwebui:{message_id}",
        role=message["role"],
        content=content,
        at=at,
        model=_model(message, chat),
    )


def _model(message: dict[str, Any], chat: dict[str, Any]) -> str:
    if message.get("model"):
        return str(message["model"])
    models = message.get("models") or chat.get("models")
    if isinstance(models, list) and models:
        return str(models[0])
    return ""


def _inner(item: dict[str, Any]) -> dict[str, Any]:
    return _object(item.get("chat")) or item


def _id(value: Any) -> str:
    if value is None:
        return ""
    return str(value).strip()


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {}
