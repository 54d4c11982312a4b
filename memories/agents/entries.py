"""Reads what was said out of an agent's request and its model's reply, in OpenAI's or Anthropic's shape."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import regex

from memories.language import messages

# Opens the message in which the proxy hands our own memories to the model.
INJECTED = "[Runtime context for this invocation."
EVENT_END = regex.compile(r"\n{2,}")
DATA_LINE = regex.compile(r"^data: ?([^\n]*)", regex.MULTILINE)


def conversation(chat: Any) -> list[messages.Message]:
    """Every message, in order. A tool's result, and what the proxy put in, have no text."""
    found: list[messages.Message] = []
    for message in _objects(chat):
        content = message.get("content")
        parts = content if isinstance(content, list) else [content]
        own = [part for part in parts if not messages.text_of(part).startswith(INJECTED)]
        if own and message.get("role") not in ("system", "developer"):
            found.append({"role": str(message.get("role")), "content": messages.text_of(own)})
    return found


def asked(entry: Mapping[str, Any]) -> list[messages.Message]:
    original, effective = (
        _object(entry.get(name)).get("messages") for name in ("request_original", "request_effective")
    )
    return conversation(original or effective)


def answered(entry: Mapping[str, Any]) -> str:
    response = _object(entry.get("response"))
    if response.get("format") == "sse" and isinstance(stream := response.get("text"), str):
        return messages.text_of("".join(map(_delta, events(stream))))
    body = _object(response.get("json") or response.get("text"))
    return messages.text_of((_object(_first_choice(body).get("message")) or body).get("content"))


def has_failed(entry: Mapping[str, Any]) -> bool:
    return bool(regex.fullmatch(r"[45]\d\d|error|failed", str(entry.get("status"))))


def events(stream: str) -> Iterator[dict[str, Any]]:
    """The JSON of each server-sent event. A stream may be cut off anywhere."""
    for event in EVENT_END.split(regex.sub(r"\r\n?", "\n", stream.lstrip("\ufeff"))):
        lines = DATA_LINE.findall(event)
        # Some servers leave out the blank line between events.
        yield from [whole] if (whole := _object("\n".join(lines))) else map(_object, lines)


def _delta(event: dict[str, Any]) -> str:
    text = _object(_first_choice(event).get("delta")).get("content") or _object(event.get("delta")).get("text")
    if _object(event.get("content_block")).get("type") == "text":
        text = f"\n{event['content_block'].get('text') or ''}"
    return text if isinstance(text, str) else ""


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    return next((choice for choice in _objects(body.get("choices")) if not choice.get("index")), {})


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}
