"""Turns a chat message into what recall searches for."""

from dataclasses import dataclass

import regex

from memories.language import embedder, probe, sentences, words
from memories.language.onnx_model import Vector
from memories.search import indexing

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

    @classmethod
    def of(cls, text: str, previous: str = "") -> "Query":
        passages = _passages(text, previous)
        vectors = embedder.current().queries(passages)
        keywords = [word for passage in passages for word in indexing.with_pairs(words.stems(passage))]
        codes = list(dict.fromkeys(CODE.findall(text)))[:MAX_CODES]
        names = words.stems(" ".join(NAME.findall(text))) if len(text) > LONG_CHARS else []
        keywords = list(dict.fromkeys([*codes, *keywords, *names]))[: MAX_KEYWORDS * len(passages)]
        requests = probe.load("requests")
        personal = max(requests.chances(vector)["personal"] for vector in vectors)
        if any(map(sentences.is_first_person, passages)):
            personal = (1 + personal) / 2
        return cls(vectors, keywords, set(codes), personal, requests.baseline)


def _passages(text: str, previous: str) -> list[str]:
    if len(text) > LONG_CHARS:
        # Around a pasted page, the person's own words come first or last.
        parts = sentences.split(text) or [""]
        return list(dict.fromkeys([parts[0][:EDGE_CHARS], parts[-1][-EDGE_CHARS:], text[:LONG_CHARS]]))
    if previous and sentences.is_question(text) and len(words.stems(text)) <= FOLLOW_UP_WORDS:
        return [text, f"{previous[-EDGE_CHARS:]} {text}"]
    return [text]
