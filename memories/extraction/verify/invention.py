"""Whether an LLM's sentence holds a number, a name or a secret that nobody said."""

import calendar
from contextlib import suppress
from functools import cache
from itertools import groupby, pairwise

import regex
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from memories.extraction import quotes
from memories.language import secrets, words
from memories.language.comparing import details

MONTHS = [*calendar.month_name[1:], *calendar.month_abbr[1:]]
# A year with its day and month, in any language, or an English month with its day.
DATE = regex.compile(
    r"(?:\b\d\d?(?:[./]\d\d?[./]|\p{L}{0,2}\.? (?:de )?\p{L}{3,12},? (?:de )?))?"
    r"(?<!\d)20\d\d(?:[-年]\d\d?(?:[-月]\d\d?)?)?(?!\d)"
    r"|\b\d\d?\p{L}{0,2} \L<months>\b|\b\L<months> \d\d?(?!\d)",
    months=MONTHS,
)
NUMBER_LANGUAGES = "en de es fr pt it nl pl cs ru uk tr ar hi vi id zh ja ko"
MULTIPLES = (1_000, 10_000, 1_000_000)  # As in "12k", "3万" and "2m".
LONGEST_SPELT = 9

NOT_NAMES = set(words.stems(" ".join([*MONTHS, *calendar.day_name])))
# German gives every noun a capital, so there only a word after one of these counts as a name.
BEFORE_A_GERMAN_NAME = {"in", "bei", "aus", "nach", "heisst", "namens"}


def found_in(content: str, said: str, *, may_add_dates: bool = True) -> str:
    """What it invents, such as "a number", or nothing."""
    # The LLM is shown masks only, so it can't have copied a secret.
    if secrets.mask(content) != content:
        return "a secret"
    if may_add_dates:
        content = DATE.sub(" ", content)
    if not all(_was_said(number, said) for number in details.missing_numbers(content, said)):
        return "a number"
    stems = set(words.stems(said))
    if not all(_was_named(name, stems) for name in _names(content)):
        return "a name"
    return ""


def _was_said(number: str, said: str) -> bool:
    """In words, or with a sign for its noughts."""
    if not number.isdecimal() or len(number) > LONGEST_SPELT:
        return False
    value = int(number)
    shortened = {f"{value / multiple:g}" for multiple in MULTIPLES}
    if value == 0 or shortened & details.numbers(said):
        return True
    spaced = quotes.spaced(said)
    for spelling in _spellings(value):
        if f" {spelling} " in spaced or (words.ideographs(spelling) and spelling in spaced):
            return True
    return False


def _spellings(value: int) -> set[str]:
    found: set[str] = set()
    for language in NUMBER_LANGUAGES.split():
        # Some languages have no words for some numbers.
        with suppress(ValueError, RbnfError):
            found.update(_speller(language).format_number(value).text_by_ruleset.values())
    # Turkish for ten is "on".
    return {quotes.spaced(spelling).strip() for spelling in found} - words.FUNCTION_WORDS


@cache
def _speller(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)


def _names(content: str) -> list[list[str]]:
    """Each run of words that have a capital though they open no sentence."""
    tokens = content.split()
    is_german = details.is_german(content)
    marked = []
    for before, token in pairwise(tokens):
        is_name = token.lstrip("(\"'")[:1].isupper() and not before.endswith((".", ":", "!", "?"))
        if is_german:
            is_name = is_name and words.fold(before) in BEFORE_A_GERMAN_NAME
        marked.append((is_name, token))
    runs = groupby(marked, key=lambda pair: pair[0])
    return [[token for _, token in run] for is_name, run in runs if is_name]


def _was_named(name: list[str], said: set[str]) -> bool:
    """One word of it is enough, or its initials: an LLM knows "stardew" and "nz" in full."""
    stems = set(words.stems(" ".join(name))) - NOT_NAMES - {"user"}
    initials = words.fold("".join(word[0] for word in name))
    if not stems or (len(name) > 1 and initials in said):
        return True
    return any(quotes.is_among(stem, said) for stem in stems)
