"""Turns a chat message into what recall searches for."""

from dataclasses import dataclass, field

import regex

from memories.language import probe, roots, sentences, words
from memories.language.onnx_model import Vector
from memories.search import indexing, spaces

LONG_CHARS = 500
EDGE_CHARS = 300
FOLLOW_UP_WORDS = 3
MAX_KEYWORDS = 80
MAX_CODES = 20
NAME = regex.compile(r"(?<=\p{Ll} )\p{Lu}\p{Ll}{2,20}")
# Digits that identify something: too many for a quantity, or part of a code, and not a year.
CODE = regex.compile(r"(?:(?<=\p{L}-?)\d{3,20}|(?<!\d)(?!(?:19|20)\d\d\b)\d{4,20})(?<!00)(?!\d)")


@dataclass(frozen=True)
class Query:
    vectors: Vector  # One for each passage; a memory counts by the passage that it matches best.
    keywords: list[str]
    codes: set[str]
    personal: float  # The chance that knowing the speaker would change the answer.
    baseline: float
    space: spaces.Space = field(default_factory=spaces.for_comparing)

    @classmethod
    def of(cls, text: str, previous: str = "", space: spaces.Space | None = None) -> "Query":
        passages = _passages(text, previous)
        codes = list(dict.fromkeys(CODE.findall(text)))[:MAX_CODES]
        keywords = _keywords(text, passages, codes)
        space = space or spaces.for_comparing()
        vectors = space.model.queries(passages)
        requests = probe.load("requests", space.model)
        personal = max(requests.chances(vector)["personal"] for vector in vectors)
        if any(map(_is_first_person, passages)):
            personal = (1 + personal) / 2
        return cls(vectors, keywords, set(codes), personal, requests.baseline, space)


def _is_first_person(passage: str) -> bool:
    return sentences.is_first_person(passage) or roots.is_first_person(passage)


def _passages(text: str, previous: str) -> list[str]:
    if len(text) > LONG_CHARS:
        # Around a pasted page, the person's own words come first or last.
        parts = sentences.split(text) or [""]
        opening = parts[0][:EDGE_CHARS]
        ending = parts[-1][-EDGE_CHARS:]
        return list(dict.fromkeys([opening, ending, text[:LONG_CHARS]]))
    if previous and _is_follow_up(text):
        return [text, f"{previous[-EDGE_CHARS:]} {text}"]
    return [text]


def _is_follow_up(text: str) -> bool:
    return sentences.is_question(text) and len(words.stems(text)) <= FOLLOW_UP_WORDS


def _keywords(text: str, passages: list[str], codes: list[str]) -> list[str]:
    found = list(codes)
    for passage in passages:
        found += indexing.asked_for(passage)
    if len(text) > LONG_CHARS:
        names = NAME.findall(text)
        found += words.stems(" ".join(names))
    return list(dict.fromkeys(found))[: MAX_KEYWORDS * len(passages)]
