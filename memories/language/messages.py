"""Reads chat messages, in OpenAI's or Anthropic's shape, down to what people and the assistant said."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import regex

from memories import limits
from memories.language import secrets

TAG = "memoryhub"  # Of the block that recall gives a model.
# Blocks that a program put into a message: our own, Open WebUI's, and a model's reasoning.
NOT_SAID = regex.compile(
    rf"<({TAG}|memory_context|attached_files|think|thinking|details)\b[^>]{{0,200}}>.*?(?:</\1>|\Z)",
    regex.DOTALL,
)


class Message(TypedDict):
    role: str
    content: str


def read(messages: Iterable[Mapping[str, Any]], earlier: int) -> list[Message]:
    """The latest user message, last, after up to `earlier` messages. System and tool messages are dropped."""
    found: list[Message] = []
    for message in reversed(list(messages)):
        wanted = ("user", "assistant") if found else ("user",)
        if message.get("role") in wanted and (text := text_of(message.get("content"))):
            found.append({"role": message["role"], "content": text})
        if len(found) > earlier:
            break
    return found[::-1]


def masked(messages: Iterable[Message]) -> list[Message]:
    return [{"role": message["role"], "content": secrets.mask(message["content"])} for message in messages]


def text_of(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    text = NOT_SAID.sub("", "\n".join(text for text in texts if isinstance(text, str))).strip()
    half = limits.MESSAGE_CHARS // 2
    return storable(text if len(text) <= limits.MESSAGE_CHARS else f"{text[:half]}\n…\n{text[-half:]}")


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which Postgres can't hold."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
