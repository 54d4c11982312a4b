"""A statement's numbers and names: what a correction changes and an embedding barely notices."""

import regex

from memories import aliases
from memories.language.words import fold, stem, stems

NUMBER = regex.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*")
# A separator of thousands follows the leading digits, or the group after the last one found.
PADDING = regex.compile(r"^0+(?=\d)|(?<=[1-9]\d{0,2}|[.,]\G\d{3})[.,](?=\d{3}(?!\d))")
GERMAN_WORDS = {"der", "das", "des", "dem", "ich", "ist", "ein", "eine", "einem", "einen", "einer"}
GERMAN_STARTS = ("mein", "nutzer")
# A capital inside a sentence. Short acronyms such as TV are as often spelt out.
NAME = regex.compile(r"(?<=[^\s.!?:]\s+)\p{Lu}(?:\p{Ll}[\p{L}]*|\p{Lu}{2,})")
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBER_WORDS = {word: str(value) for value, word in enumerate(f"{_COUNTS} {_TEENS}".split())}
NUMBER_WORDS |= {word: f"{value}0" for value, word in enumerate(_TENS.split(), start=2)}
NUMBER_WORDS |= {word: str(value) for value, word in enumerate(_PLACES.split(), start=1)}
NUMBER_WORDS |= {"none": "0", "once": "1", "twice": "2"}
_MONTHS = "january february march april august september october november december"
MONTHS = {month[:length]: stem(month) for month in _MONTHS.split() for length in (3, 4)}


def numbers(text: str) -> set[str]:
    return {PADDING.sub("", number).replace(",", ".") for number in NUMBER.findall(text)}


def names(text: str) -> set[str]:
    return set(stems(" ".join(NAME.findall(text))))


def is_german(text: str) -> bool:
    return any(word in GERMAN_WORDS or word.startswith(GERMAN_STARTS) for word in _words(text))


def missing_numbers(statement: str, source: str) -> set[str]:
    spelt = {NUMBER_WORDS[word] for word in _words(source) if word in NUMBER_WORDS}
    return numbers(statement) - numbers(source) - spelt


def missing_names(statement: str, source: str) -> set[str]:
    said = stems(source)
    return names(statement) - set(said) - {MONTHS.get(word) for word in said}


def differ(first: str, second: str) -> bool:
    """Whether either has a number or a name that the other lacks."""
    if missing_numbers(first, second) or missing_numbers(second, first):
        return True
    only_in_first = missing_names(first, second)
    only_in_second = missing_names(second, first)
    # German gives every noun a capital, so there only one name in place of another counts.
    if is_german(first) and is_german(second):
        return bool(only_in_first and only_in_second)
    return bool(only_in_first or only_in_second)


def _words(text: str) -> list[str]:
    return regex.findall(r"\w+", fold(text))


__getattr__ = aliases.retired_names(__name__)
