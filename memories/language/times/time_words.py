"""Finds the words that name a time, by the tables in `time_words.toml`."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex
from unicode_rbnf import FormatPurpose, RbnfEngine

from memories.language.times import phrases
from memories.language.times.phrases import Found, Phrases, Tokens

LAST_DAY = 31
YEARS = range(1900, 2100)
NUMBER = regex.compile(r"([0-9]{1,4})\.?")
ISO_DATE = regex.compile(r"((?:19|20)\d\d)[-/.](\d\d?)(?:[-/.](\d\d?))?\.?", regex.ASCII)
YEAR_LAST = regex.compile(r"(\d\d?)([./])(\d\d?)(?:\2(\d\d|(?:19|20)\d\d))?(\.?)", regex.ASCII)
# Where a sentence ends, as `phrases.sentences_of` has it.
SENTENCE = regex.compile(r"(?:[^.!?;\n。！？；]|\.(?= ?\d|\w)|(?<=(?<!\d)\d\d?)\.)+[?？]?")

# A year, a month and a day, of which a date in digits may lack the first or the last.
Digits = tuple[int | None, int, int | None]


class Language:
    def __init__(self, code: str, table: dict[str, Any]) -> None:
        self.may_put_month_first = code == "en"
        self.capitalises_nouns = code == "de"
        self.puts_verbs_last = code == "de"
        self.capitalises_months = code in ("en", "de")
        self.common = frozenset(phrases.tokens_of(table["common"])) - phrases.ENDS
        self.doubtful = set(phrases.listed(table["doubtful"]))
        self.past_forms = regex.compile(table["past_forms"])
        self.phrases = Phrases(table["phrases"], self._fill)
        self.cues = Phrases(table["cues"])
        self.plans = Phrases(table["plans"])
        self.vocabulary = defaultdict(list)
        self.words = {*self.common, *self.phrases.words, *self.cues.words}
        for slot, value, entries in _vocabulary(code, table):
            for phrase in phrases.listed(entries):
                self.vocabulary[phrase[0]].append((list(phrase), slot, value))
                self.words.update(phrase)
        self.words = {word for word in self.words if word.isalpha()}

    def _fill(self, tokens: Tokens, at: int) -> list[tuple[str, Any, int]]:
        if at == len(tokens) or tokens[at] in (",", *phrases.ENDS):
            return [("end", None, at)]
        token = tokens[at]
        found = [
            (slot, value, at + len(phrase))
            for phrase, slot, value in self.vocabulary.get(token, ())
            if tokens[at : at + len(phrase)] == phrase
        ]
        if token[:1].isdigit():
            found += [(slot, value, at + 1) for slot, value in self._read_digits(token)]
        elif token not in self.common:
            found.append(("other", None, at + 1))
        return found

    def _read_digits(self, token: str) -> Iterator[tuple[str, Any]]:
        if match := NUMBER.fullmatch(token):
            number = int(match[1])
            if number in YEARS:
                yield "year", number
            elif 0 < number < 1000:
                yield "count", number
            if 0 < number <= LAST_DAY:
                yield "day", number
        elif match := ISO_DATE.fullmatch(token):
            year, month, day = match.groups()
            yield "date", [(int(year), int(month), day and int(day))]
        elif match := YEAR_LAST.fullmatch(token):
            yield self._read_year_last(*match.groups())
            if "." in token and not token.endswith("."):
                yield "dotted", None

    def _read_year_last(
        self, first: str, mark: str, second: str, year: str | None, closing: str
    ) -> tuple[str, list[Digits]]:
        """Both ways round where the language has both. Nobody puts the month first with dots."""
        orders = [(int(second), int(first))]
        if self.may_put_month_first and mark == "/":
            orders.append((int(first), int(second)))
        is_a_decimal = mark == "." and not closing and len(second) == 1
        if not year and is_a_decimal:
            return "other", []
        if not year:
            return "short", [(None, month, day) for month, day in orders]
        is_a_version = mark == "." and len(year) == 2 and self.may_put_month_first
        if is_a_version:
            return "other", []
        if len(year) == 2:
            year = f"20{year}"
        return "date", [(int(year), month, day) for month, day in orders]


def _vocabulary(code: str, table: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    for number, entries in enumerate(table["months"], start=1):
        yield "month", number, entries
    for number, entries in enumerate(table["weekdays"]):
        yield "weekday", number, entries
    for unit, entries in table["units"].items():
        yield "unit", unit, entries
    for number, entries in table["counts"].items():
        yield "count", int(number), entries
    speller = RbnfEngine.for_language(code)

    def spelt(number: int, purpose: FormatPurpose) -> str:
        return ",".join(set(speller.format_number(number, purpose).text_by_ruleset.values()))

    for number in range(1, LAST_DAY + 1):
        yield "count", number, spelt(number, FormatPurpose.CARDINAL)
        if table.get("counts_days"):
            yield "day", number, spelt(number, FormatPurpose.CARDINAL)
        if number == 1 or not table.get("counts_days"):
            yield "day", number, spelt(number, FormatPurpose.ORDINAL)


@cache
def languages() -> list[Language]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Language(code, table) for code, table in tables.items()]


@dataclass
class Sentence:
    text: str
    tokens: Tokens
    language: Language
    phrases: list[Found]

    def wording(self, found: Found) -> tuple[str, ...]:
        return tuple(self.tokens[found.start : found.end])

    @cached_property
    def capitalised(self) -> set[int]:
        """The places of the words whose capital letter suggests a name or a title."""
        written = phrases.TOKEN.findall(self.text)
        has_small_words = any(len(word) > 1 and word.islower() for word in written)
        if self.language.capitalises_nouns or not has_small_words:
            return set()
        titled = {at for at, word in enumerate(written) if at and word.istitle()}
        return {at for at in titled if self.tokens[at] not in self.language.common}

    @cached_property
    def cues(self) -> set[str]:
        return {role for cue in self.language.cues.find(self.tokens) for role in cue.roles}

    @cached_property
    def plans(self) -> list[Found]:
        return self.language.plans.find(self.tokens)

    @property
    def asks(self) -> bool:
        return "asks" in self.cues or self.tokens[-1] == phrases.QUESTION_MARK

    @property
    def subject(self) -> list[str]:
        """Its words, but for those of time and the commonest."""
        return [word for word in self.tokens if word.isalpha() and word not in self.language.words]

    @cached_property
    def tense(self) -> str:
        """Past, future, or blank if it is open. A plan is ahead, whenever it was made."""
        if "future" in self.cues:
            return "future"
        if "past" in self.cues or self.language.past_forms.search(self.text.casefold()):
            return "past"
        if "present" in self.cues:
            return "future"
        return ""


def readings(text: str) -> Iterator[Iterator[Sentence]]:
    """For each sentence, how the languages that it may be in read it, the likeliest first."""
    whole = set(phrases.tokens_of(text))
    for sentence in SENTENCE.findall(text):
        yield _readings(sentence, whole)


def _readings(text: str, context: set[str]) -> Iterator[Sentence]:
    tokens = phrases.tokens_of(text)
    used = set(tokens)

    def likelihood(language: Language) -> tuple[int, int]:
        return len(used & language.words), len(context & language.common)

    likeliest, *others = sorted(languages(), key=likelihood, reverse=True)
    yield Sentence(text, tokens, likeliest, likeliest.phrases.find(tokens))
    # "Hier" is French for yesterday, but not among German words.
    foreign = used - likeliest.words
    for language in others:
        telling = foreign & language.words
        if len(used & language.words) == len(used & likeliest.words):
            telling = used & language.words
        if telling:
            found = language.phrases.find(tokens)
            kept = [one for one in found if telling.intersection(tokens[one.start : one.end])]
            yield Sentence(text, tokens, language, kept)
