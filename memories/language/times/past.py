"""Tells a question about how things used to be, as "Where did I live before?" is."""

import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from memories.language import sentences
from memories.language.times import phrases
from memories.language.times.phrases import Found, Phrases, Tokens
from memories.language.times.time_words import YEARS

SIGNS = ("former", "habit", "old", "earlier")
# These may overlap the other roles' phrases, so each is looked for by itself.
APART = ("detail", "asks", "who", "advice", "state", "did", "verb", "opens", "refers", "frames")
FRAGMENT_TOKENS = 5
PROMPT_TOKENS = 3
PAUSES = (",", "-")
YEAR_TOKENS = frozenset(map(str, YEARS))


@dataclass
class Clause:
    start: int
    end: int
    found: list[Found]
    has_the_question_mark: bool = False

    def all(self, *roles: str) -> list[Found]:
        return [one for one in self.found if any(role in one.roles for role in roles)]

    def has(self, *roles: str) -> bool:
        """Every one of them."""
        return all(self.all(role) for role in roles)

    @property
    def asks(self) -> bool:
        return self.has_the_question_mark or self.has("asks")

    @property
    def is_a_request(self) -> bool:
        """A whole one, unlike "remind me" or "do you remember"."""
        return self.end - self.start > PROMPT_TOKENS and bool(self.all("asks", "advice"))

    @property
    def sets_the_time(self) -> bool:
        """As "Before I moved here," does for the question beside it."""
        frames = self.all("frames")
        is_at_an_edge = any(one.start == self.start or one.all("end") for one in frames)
        return is_at_an_edge and self.has("earlier")

    @property
    def names_an_old_detail(self) -> bool:
        """As "my old UK address" does, and "the address of my old friend" does not."""
        details = self.all("detail")
        return any(
            old.start <= one.start <= old.end + 1 for old in self.all("old") for one in details
        )

    @property
    def asks_about_a_habit(self) -> bool:
        """The "where" of "I used to live where it rains" asks nothing."""
        return any(
            self.has_the_question_mark or any(one.start < habit.start for one in self.all("asks"))
            for habit in self.all("habit")
        )

    @property
    def is_a_label(self) -> bool:
        """As "my previous job" is, and "my previous job was dull" is not."""
        ends = [one.end for one in self.all("former", "detail")]
        return self.has("former", "detail") and self.end in ends

    def asks_about_the_past(self, *, is_framed: bool) -> bool:
        if self.has("advice") or not self.asks:
            return False
        if self.has("former") or self.asks_about_a_habit:
            return True
        if self.has("asks") and self.names_an_old_detail:
            return True
        is_a_state = self.has("state") or self.has("did", "verb")
        return is_a_state and self.has("who") and (is_framed or self.has("earlier"))


class Language:
    def __init__(self, table: dict[str, str]) -> None:
        self.readers = [Phrases({role: table.pop(role, "")}, _any_word) for role in APART]
        self.cues = Phrases(table, _any_word)
        # Most messages hold none of these words, and need no closer look.
        self.signs: set[str] = set()
        for role in SIGNS:
            for phrase in phrases.listed(table.get(role, "")):
                self.signs |= _signs_of(phrase)

    def asks_about_the_past(self, sentence: Tokens) -> bool:
        if self.signs.isdisjoint(sentence):
            return False
        cues = self.cues.find(sentence)
        if not any(role in SIGNS for cue in cues for role in cue.roles):
            return False
        found = cues + [phrase for reader in self.readers for phrase in reader.find(sentence)]
        clauses = _clauses(sentence, found)
        if len(sentence) <= FRAGMENT_TOKENS and len(clauses) == 1 and clauses[0].is_a_label:
            return not clauses[0].has("advice")
        is_framed = any(clause.sets_the_time for clause in clauses)
        return any(clause.asks_about_the_past(is_framed=is_framed) for clause in clauses)


def _signs_of(phrase: Tokens) -> frozenset[str]:
    """A sentence that holds the phrase has one of these. Its longest word is the rarest."""
    if "{year}" in phrase:
        return YEAR_TOKENS
    by_length = sorted(filter(str.isalpha, phrase), key=len)
    return frozenset([by_length[-1]])


def _clauses(sentence: Tokens, found: list[Found]) -> list[Clause]:
    """Each without the mark that ends it."""
    starts = {at + 1 for at, token in enumerate(sentence) if token in PAUSES}
    starts |= {one.start for one in found if "opens" in one.roles}
    starts -= {one.start for one in found if "refers" in one.roles}
    clauses = []
    for start, end in pairwise(sorted({0, *starts, len(sentence)})):
        inside = [one for one in found if start <= one.start < end]
        if sentence[end - 1] in (*PAUSES, *phrases.ENDS):
            end -= 1
        clauses.append(Clause(start, end, inside))
    # In "which club is near, I used to run?" the mark belongs to the first clause.
    is_taken = any(clause.is_a_request for clause in clauses[:-1])
    if sentence[-1] == phrases.QUESTION_MARK and not is_taken:
        clauses[-1].has_the_question_mark = True
    return clauses


def _any_word(tokens: Tokens, at: int) -> list[tuple[str, Any, int]]:
    if at == len(tokens) or tokens[at] in (",", *phrases.ENDS):
        return [("end", None, at)]
    if tokens[at] in YEAR_TOKENS:
        return [("year", None, at + 1), ("other", None, at + 1)]
    return [("other", None, at + 1)]


@cache
def languages() -> list[Language]:
    text = (Path(__file__).parent / "past_words.toml").read_text(encoding="utf-8")
    return [Language(table) for table in tomllib.loads(text).values()]


def is_asked_about(text: str) -> bool:
    tokens = phrases.tokens_of(sentences.own_words(text))
    return any(
        language.asks_about_the_past(sentence)
        for sentence in phrases.sentences_of(tokens)
        for language in languages()
    )
