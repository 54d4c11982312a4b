"""Masks passwords, tokens, private keys, recovery phrases and card numbers."""

from collections.abc import Iterator

import regex

from memories import aliases
from memories.language.secrets import key_formats, labels, seed_phrases
from memories.language.secrets.key_formats import Span
from memories.language.words import stems

__getattr__ = aliases.retired_names(__name__)

MASK = labels.MASK
CARD = regex.compile(r"(?<![\w+-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\w-])")


def mask(text: str) -> str:
    if not text:  # As most titles and quotes are, and the scanner is slow to start.
        return text
    kept = []
    position = 0
    for start, end in sorted(_spans(text)):
        # Secrets that overlap get one mask.
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def is_only_a_secret(masked: str) -> bool:
    """Whether nothing worth keeping is left, as in "My wifi password is [secret]"."""
    return MASK in masked and len(stems(labels.LABEL_WORDS.sub(" ", masked))) < 2


def load() -> None:
    key_formats.scanner()
    seed_phrases.vocabulary()


def _spans(text: str) -> Iterator[Span]:
    yield from key_formats.spans(text)
    yield from labels.spans(text)
    yield from seed_phrases.spans(text)
    for number in CARD.finditer(text):
        digits = [int(digit) for digit in number[0] if digit.isdigit()]
        if _has_card_length(digits) and _passes_luhn_check(digits):
            yield number.span()


def _has_card_length(digits: list[int]) -> bool:
    if len(digits) in (14, 15):
        return digits[0] == 3  # Diners Club and American Express.
    return len(digits) in (16, 19)


def _passes_luhn_check(digits: list[int]) -> bool:
    from_the_right = digits[::-1]
    total = sum(from_the_right[::2])
    for digit in from_the_right[1::2]:
        tens, ones = divmod(2 * digit, 10)
        total += tens + ones
    return total % 10 == 0
