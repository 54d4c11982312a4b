"""Open WebUI's nested dicts."""

from typing import Any

Json = dict[str, Any]


def within(data: Json, *keys: str) -> Json:
    """A nested dict, where any level may be missing or null."""
    for key in keys:
        data = data.get(key) or {}
    return data


def messages_of(chat: Any) -> dict[str, Json]:
    """Those of a saved chat, on every branch, by their ids."""
    if not chat:
        return {}
    return within(chat.chat, "history", "messages")
