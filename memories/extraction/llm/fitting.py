"""Cuts a turn to fit the LLM's context. A server that does so itself cuts off the instructions."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from math import ceil

from memories.language import sentences
from memories.language.messages import Message
from memories.language.shortening import GAP, best_of

BYTES_A_TOKEN = 3
ENTRY_TOKENS = 25  # The JSON around one message or memory.


def tokens(text: str) -> int:
    """On the high side for any tokenizer. Digits and signs often take a token each."""
    signs = sum(not character.isalpha() and character != " " for character in text)
    return signs + ceil((len(text.encode()) - signs) / BYTES_A_TOKEN)


def first(texts: Sequence[str], room: int) -> list[str]:
    totals = accumulate(map(tokens, texts))
    return [text for text, total in zip(texts, totals, strict=True) if total <= room]


def latest(text: str, own: Collection[str], room: int) -> str:
    """Keeps first what the person says of themselves, then the rest from both ends inwards."""
    if tokens(text) <= room:
        return text
    parts = [_ends_of(part, room // 2) for part in sentences.split(text)]

    def urgency(index: int) -> tuple[bool, bool, int]:
        from_an_end = min(index, len(parts) - 1 - index)
        is_personal = parts[index] in own and sentences.is_first_person(parts[index])
        return from_an_end > 0, not is_personal, from_an_end

    return best_of(parts, urgency, room, tokens)


def earlier(messages: Sequence[Message], room: int) -> list[Message]:
    """The nearest gets most room, and each leaves half for those before it."""
    kept: list[Message] = []
    for message in reversed(messages):
        share = room
        if len(kept) < len(messages) - 1:
            share = room // 2
        if share < 2 * ENTRY_TOKENS:
            break
        content = _ends_of(message["content"], share - ENTRY_TOKENS)
        kept.insert(0, {"role": message["role"], "content": content})
        room -= tokens(content) + ENTRY_TOKENS
    return kept


def _ends_of(text: str, room: int) -> str:
    """An answer opens with its advice, and closes with its question."""
    cut = text
    half = len(text) // 2
    while half and tokens(cut) > room:
        half = min(half - 1, half * room // tokens(cut))
        cut = f"{text[:half]} {GAP} {text[len(text) - half :]}"
    return cut
