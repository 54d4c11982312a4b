"""Reads chat messages, in OpenAI's or Anthropic's shape, down to what was said."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict

from memories import aliases, limits
from memories.language import injected, secrets

__getattr__ = aliases.retired_names(__name__)


class Message(TypedDict):
    role: str
    content: str


def read(messages: Iterable[Mapping[str, Any]], earlier: int) -> list[Message]:
    """The latest user message, last, after up to `earlier` messages.

    System and tool messages are dropped.
    """
    found: list[Message] = []
    wanted = ["user"]
    for message in reversed(list(messages)):
        if message.get("role") not in wanted:
            continue
        if text := text_of(message.get("content")):
            found.append({"role": message["role"], "content": text})
            wanted = ["user", "assistant"]
        if len(found) > earlier:
            break
    return found[::-1]


def read_turn(messages: Sequence[Mapping[str, Any]], earlier: int) -> list[Message]:
    """As `read`, but nothing if the very last user message has no text.

    The one before it was a turn of its own, and may have been forgotten since.
    """
    asked = [message for message in messages if message.get("role") == "user"]
    if not asked or not text_of(asked[-1].get("content")):
        return []
    return read(messages, earlier)


def masked(messages: Iterable[Message]) -> list[Message]:
    return [
        {"role": message["role"], "content": secrets.mask(message["content"])}
        for message in messages
    ]


def text_of(content: Any) -> str:
    text = injected.removed("\n".join(_texts(content))).strip()
    if len(text) > limits.MESSAGE_CHARS:
        half = limits.MESSAGE_CHARS // 2
        text = f"{text[:half]}\n…\n{text[-half:]}"
    return storable(text)


def parts_of(content: Any) -> list[Any]:
    """A message's content is one part, or a list of them."""
    if isinstance(content, list):
        return content
    return [content]


def _texts(content: Any) -> Iterator[str]:
    for part in parts_of(content):
        if isinstance(part, str):
            yield part
        elif isinstance(part, dict) and isinstance(part.get("text"), str):
            yield part["text"]


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which Postgres can't hold."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
