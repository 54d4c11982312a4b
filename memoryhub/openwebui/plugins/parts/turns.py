"""What was said, when and where."""

import hashlib
import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from memoryhub.openwebui.plugins.parts.audience import is_by_a_program
from memoryhub.openwebui.plugins.parts.messages import text_of, user_positions
from memoryhub.openwebui.plugins.parts.ollama import CHAT_OPTIONS
from memoryhub.openwebui.plugins.parts.shapes import Json, messages_of, within

MESSAGES_SENT = 21
NAME_CHARS = 255
OPTION_CHARS = 50


def conversation(body: Json, metadata: Json) -> list[Json]:
    """The last few messages as plain text, ending with the one that the person typed."""
    said = [
        {"role": message["role"], "content": text_of(message)}
        for message in body["messages"]
        if message.get("role") in ("user", "assistant")
    ]
    users = user_positions(said)
    if not users:
        return []
    # A guided regeneration adds a user message of its own, and an attachment adds to the person's.
    typed = text_of(metadata.get("user_message") or said[users[-1]])
    latest = {"role": "user", "content": typed}
    if not typed.strip():
        return [latest]  # The message before it would pass for the latest.
    holders = [position for position in users if typed in said[position]["content"]]
    earlier = said[: max(holders, default=users[-1])]
    return [*earlier, latest][-MESSAGES_SENT:]


def since_anyone_else_spoke(said: list[Json], person: str, chat: Any, metadata: Json) -> list[Json]:
    """A chat that was once shared, or is a copy of one, holds other people's messages."""
    stored = [message for message in branch(chat, metadata) if message.get("role") == "user"]
    own: list[Json] = []
    for start, message in zip(reversed(user_positions(said)), stored, strict=False):
        author = message.get("user_id") or person
        if author != person or is_by_a_program(message):
            return own
        own = said[start:]
    return said


def branch(chat: Any, metadata: Json) -> Iterator[Json]:
    """The saved messages, back from the one that is being answered."""
    unvisited = dict(messages_of(chat))
    message_id = metadata.get("user_message_id")
    while message_id in unvisited:
        message = unvisited.pop(message_id)
        yield message
        message_id = message.get("parentId")


def turn(said: list[Json], user: Json, metadata: Json) -> Json:
    """Its id stays the same when the answer is regenerated or continued, or two models answer."""
    at = datetime.fromtimestamp(time_said(metadata), zone(user))
    fingerprint = hashlib.sha256(f"{at:%F}{json.dumps(said)}".encode()).hexdigest()
    message_id = metadata.get("user_message_id") or fingerprint
    return {"id": f"openwebui:{message_id}", "messages": said, "at": at.isoformat()}


def time_said(metadata: Json) -> float:
    """An old message keeps its date. For a new one, this clock is better than the browser's."""
    now = time.time()
    sent = within(metadata, "user_message").get("timestamp")
    if isinstance(sent, int) and 0 < sent < now - 3600:
        return sent
    return now


def zone(user: Json) -> tzinfo:
    try:
        return ZoneInfo(user.get("timezone") or "UTC")
    except (LookupError, OSError, ValueError):
        return UTC


def whereabouts(body: Json, metadata: Json, model: Json, folders: list[Any]) -> Json:
    """The chat, its model, and the scopes that it is in, with their labels."""
    labels = {f"folder:{folder.id}": f"Folder: {folder.name}" for folder in folders}
    model_id = body.get("model", "")
    if metadata.get("direct"):
        model_id = ""  # The person names such a model, and only their browser can reach it.
    if model_id:
        labels[f"model:{model_id}"] = f"Model: {model.get('name') or model_id}"
    places = {name[:NAME_CHARS]: label[:NAME_CHARS] for name, label in labels.items()}
    return {"chat_id": metadata.get("chat_id") or "", "model": model_id, "places": places}


def ollama_options(body: Json) -> Json:
    """The admin's, the model's, the person's and the chat's, which Open WebUI has merged by now."""
    return {
        name: value
        for name, value in within(body, "options").items()
        if name in CHAT_OPTIONS and isinstance(value, str | int)
        if len(str(value)) <= OPTION_CHARS
    }
