"""Turns a chat message into what recall searches for."""

from dataclasses import dataclass, field

import numpy as np
import regex

from memories.language import requests, words
from memories.language.vectors import Vector
from memories.recall import excerpts
from memories.search import indexing, spaces

LONG_CHARS = 250
EDGE_CHARS = 300  # How much of a long message is read with its question.
FOLLOW_UP_WORDS = 8
FOLLOW_UP_CHANCE = 0.12
TERSE_WORDS = 2
MAX_KEYWORDS = 80
MAX_CODES = 20
# With no vector to judge by. A short message then needs one word in common, and a long one two.
UNKNOWN_PERSONAL = 0.7
NAME = regex.compile(r"(?<=\p{Ll} )\p{Lu}\p{Ll}{2,20}")
# Digits that identify something: too many for a quantity, or part of a code, and not a year.
CODE = regex.compile(r"(?:(?<=\p{L}-?)\d{3,20}|(?<!\d)(?!(?:19|20)\d\d\b)\d{4,20})(?<!00)(?!\d)")


@dataclass(frozen=True)
class Query:
    vectors: Vector  # One for each excerpt; a memory counts by the excerpt that it matches best.
    keywords: list[str]
    codes: set[str]
    personal: float  # The chance that knowing the speaker would change the answer.
    baseline: float
    space: spaces.Space = field(default_factory=spaces.for_comparing)
    is_long: bool = False
    follows: str = ""  # The message before, if this one is a follow-up to it.

    @classmethod
    def of(
        cls, text: str, previous: str = "", space: spaces.Space | None = None, before: str = ""
    ) -> "Query":
        """`previous` is the person's message before this one, and `before` the one before that."""
        space = space or spaces.for_comparing()
        if space is spaces.KEYWORDS:
            return cls._of_keywords(text)
        parts = _excerpts(text)
        vectors = space.model.queries(parts)
        chances = [requests.chances(space.model, vector) for vector in vectors]
        follows = ""
        if previous and _is_short(text) and chances[0].follow_up >= FOLLOW_UP_CHANCE:
            follows = previous
            threads = _threads(text, previous, before)
            more = space.model.queries(threads)
            chances += [requests.chances(space.model, vector) for vector in more]
            parts += threads
            vectors = np.concatenate([vectors, more])
        codes = _codes(text, parts)
        personal = max(chance.personal for chance in chances)
        is_long = len(text) > LONG_CHARS
        baseline = requests.load(space.model).baseline
        keywords = _keywords(text, parts, codes)
        return cls(vectors, keywords, set(codes), personal, baseline, space, is_long, follows)

    @classmethod
    def _of_keywords(cls, text: str) -> "Query":
        parts = _excerpts(text)
        codes = _codes(text, parts)
        return cls(
            spaces.KEYWORDS.model.encode(parts),
            _keywords(text, parts, codes),
            set(codes),
            personal=UNKNOWN_PERSONAL,
            baseline=0,
            space=spaces.KEYWORDS,
            is_long=len(text) > LONG_CHARS,
        )


def _excerpts(text: str) -> list[str]:
    if len(text) <= LONG_CHARS:
        return [text]
    question, *others = excerpts.likeliest(text)
    # "Which should I pick?" says little without what it is asked of.
    start = max(text.find(question) - EDGE_CHARS, 0)
    around = text[start:].replace(question, "", 1)[:EDGE_CHARS]
    return [question, f"{question} {around}", *others]


def _is_short(text: str) -> bool:
    return len(text) <= LONG_CHARS and len(words.stems(text)) <= FOLLOW_UP_WORDS


def _is_terse(text: str) -> bool:
    """A bare "noreen?" is a look-up, as a ticket's number is, and means little to the embedder."""
    return len(text.split()) <= TERSE_WORDS and len(words.stems(text)) <= TERSE_WORDS


def _threads(text: str, previous: str, before: str) -> list[str]:
    """A follow-up after what it follows, which may itself be one."""
    thread = f"{_gist(previous)} {text}"
    if before and _is_short(previous):
        return [thread, f"{_gist(before)} {thread}"]
    return [thread]


def _gist(text: str) -> str:
    return _excerpts(text)[0]


def _codes(text: str, parts: list[str]) -> list[str]:
    codes = list(dict.fromkeys(CODE.findall(" ".join([text, *parts]))))[:MAX_CODES]
    if _is_terse(text):
        codes += words.stems(text)
    return codes


def _keywords(text: str, parts: list[str], codes: list[str]) -> list[str]:
    found = list(codes)
    for part in parts:
        found += indexing.asked_for(part)
    if len(text) > LONG_CHARS:
        names = NAME.findall(text)
        found += words.stems(" ".join(names))
    return list(dict.fromkeys(found))[: MAX_KEYWORDS * len(parts)]
