"""Reads what was said in an agent's request and its reply, in OpenAI's or Anthropic's shape."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import regex

from memories import limits
from memories.agents import envelope
from memories.language import messages

# Opens the message in which the proxy hands our own memories to the model.
INJECTED = "[Runtime context for this invocation."
EVENT_END = regex.compile(r"\n{2,}")
DATA_LINE = regex.compile(r"^data: ?([^\n]*)", regex.MULTILINE)


def conversation(chat: Any) -> list[messages.Message]:
    """Every message, in order. A tool's result, and what the proxy put in, have no text."""
    found: list[messages.Message] = []
    for message in _objects(chat):
        parts = messages.parts_of(message.get("content"))
        own = [part for part in parts if not messages.text_of(part).startswith(INJECTED)]
        if own and message.get("role") not in ("system", "developer"):
            found.append({"role": str(message.get("role")), "content": messages.text_of(own)})
    return found


def without_envelopes(said: Sequence[messages.Message]) -> list[messages.Message]:
    """Only the latest are opened: nothing reads further back, and a session may have thousands."""
    opened = list(said)
    spoken = [place for place, one in enumerate(said) if one["role"] == "user" and one["content"]]
    for place in spoken[-limits.CONTEXT_MESSAGES :]:
        opened[place] = {"role": "user", "content": envelope.opened(said[place]["content"])}
    return opened


def asked(entry: Mapping[str, Any]) -> list[messages.Message]:
    original = _object(entry.get("request_original")).get("messages")
    effective = _object(entry.get("request_effective")).get("messages")
    return conversation(original or effective)


def answered(entry: Mapping[str, Any]) -> str:
    response = _object(entry.get("response"))
    text = response.get("text")
    if response.get("format") == "sse" and isinstance(text, str):
        return messages.text_of("".join(_delta(event) for event in events(text)))
    body = _object(response.get("json") or text)
    # OpenAI's reply holds a message, and Anthropic's is one.
    message = _object(_first_choice(body).get("message")) or body
    return messages.text_of(message.get("content"))


def has_failed(entry: Mapping[str, Any]) -> bool:
    return bool(regex.fullmatch(r"[45]\d\d|error|failed", str(entry.get("status"))))


def events(stream: str) -> Iterator[dict[str, Any]]:
    """The JSON of each server-sent event. A stream may be cut off anywhere."""
    stream = regex.sub(r"\r\n?", "\n", stream.lstrip("\ufeff"))
    for event in EVENT_END.split(stream):
        lines = DATA_LINE.findall(event)
        if whole := _object("\n".join(lines)):
            yield whole
        else:
            # Some servers leave out the blank line between events.
            yield from map(_object, lines)


def _delta(event: dict[str, Any]) -> str:
    opened_block = _object(event.get("content_block"))
    if opened_block.get("type") == "text":
        return f"\n{opened_block.get('text') or ''}"
    openai_delta = _object(_first_choice(event).get("delta"))
    anthropic_delta = _object(event.get("delta"))
    text = openai_delta.get("content") or anthropic_delta.get("text")
    if not isinstance(text, str):
        return ""
    return text


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    for choice in _objects(body.get("choices")):
        if not choice.get("index"):
            return choice
    return {}


def _objects(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, dict):
        return {}
    return value
