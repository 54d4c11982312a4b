"""How a text is put, which the embedder hardly sees.

To the embedder "I keep bees" is close to "how to keep bees". Their small words tell them apart.
"""

import zlib
from collections.abc import Iterator

import regex

from memories.language import sentences, words

SLOTS = 2**18
READ_CHARS = 600
SHORT_WORD = 3
TOKEN = regex.compile(rf"[{words.UNSPACED}]|\d+|[\p{{L}}\p{{M}}]+|[^\w ]")


def slots(text: str) -> list[int]:
    """A number below `SLOTS` for each of the text's traits."""
    traits = _traits(text[:READ_CHARS])
    return sorted({zlib.crc32(trait.encode(errors="replace")) % SLOTS for trait in traits})


def _traits(text: str) -> Iterator[str]:
    bare = text.replace("'", "").replace("’", "").replace("\n", " ¶ ")
    tokens = TOKEN.findall(words.fold(bare))
    yield from tokens
    yield from _runs(tokens, 2)
    outline = [_outline(token) for token in tokens]
    yield from (f"outline {run}" for run in _runs(outline, 2) + _runs(outline, 3))
    # In many languages the ending says who is speaking.
    for token in tokens:
        if len(token) > SHORT_WORD:
            yield from (f"{token[:4]}-", f"-{token[-2:]}")
    if sentences.is_first_person(text):
        yield from (f"first person {count}" for count in range(3))  # As weighty as three words.


def _outline(token: str) -> str:
    """A long word is a blank, so that "I keep bees" and "I teach maths" are alike."""
    if token.isdigit():
        return "0"
    if token in words.FUNCTION_WORDS or len(token) <= SHORT_WORD:
        return token
    return "_" + next((ending for ending in ("ing", "ed") if token.endswith(ending)), "")


def _runs(tokens: list[str], length: int) -> list[str]:
    padded = ["^", *tokens, "$"]
    return [" ".join(padded[start : start + length]) for start in range(len(padded) - length + 1)]
