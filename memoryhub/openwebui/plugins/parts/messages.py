"""A request's messages. These return copies: models that answer side by side share them."""

from memoryhub.openwebui.plugins.parts.shapes import Json


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("text"))


def user_positions(messages: list[Json]) -> list[int]:
    return [position for position, each in enumerate(messages) if each.get("role") == "user"]


def is_missing(block: str, messages: list[Json]) -> bool:
    return bool(block) and not any(block in text_of(message) for message in messages)


def added_to_system_message(messages: list[Json], block: str) -> list[Json]:
    if messages and messages[0].get("role") == "system":
        return [extended(messages[0], block), *messages[1:]]
    return [{"role": "system", "content": block}, *messages]


def added_to_user_message(messages: list[Json], block: str) -> list[Json]:
    users = user_positions(messages)
    if not users:
        # A provider that keeps the conversation itself is sent only the tools' results.
        return added_to_system_message(messages, block)
    last = users[-1]
    return [*messages[:last], extended(messages[last], block), *messages[last + 1 :]]


def extended(message: Json, block: str) -> Json:
    content = message.get("content") or ""
    if isinstance(content, str):
        return message | {"content": f"{content}\n\n{block}"}
    return message | {"content": [*content, {"type": "text", "text": block}]}


def replaced(message: Json, old: str, new: str) -> Json:
    if old not in text_of(message):
        return message
    content = message["content"]
    if isinstance(content, str):
        return message | {"content": content.replace(old, new)}
    parts = [dict(part) for part in content]
    for part in parts:
        if part.get("text"):
            part["text"] = part["text"].replace(old, new)
    return message | {"content": parts}
