"""Finds the words of a message that an LLM's quote stands for. LLMs tidy as they copy."""

from collections.abc import Collection, Iterator
from itertools import groupby

from rapidfuzz import fuzz, process

from memories.language import embedder, sentences, words

COPIED_SHARE = 0.8  # Of a loose quote's content words.
TYPO_LIKENESS = 75
MAX_SENTENCES = 3
TRANSLATION_SIMILARITY = 0.75


def locate(quote: str, text: str) -> str:
    """A part of `text`, exactly as it stands there, or nothing if the quote was not said."""
    return _exact(quote, text) or _loose(quote, text) or _translated(quote, text)


def is_among(stem: str, said: Collection[str]) -> bool:
    """Allows for a typo, an ending or a short form, as "dept" is of "department"."""
    if stem in said:
        return True
    if stem.isdigit():
        return False
    if process.extractOne(stem, said, scorer=fuzz.ratio, score_cutoff=TYPO_LIKENESS):
        return True
    return any(_shortens(short, stem) for short in said)


def letters(text: str) -> str:
    return "".join(letter for letter in words.fold(text) if letter.isalnum())


def spaced(text: str) -> str:
    """Its folded words, with one space around each."""
    runs = groupby(words.fold(text), str.isalnum)
    found = ["".join(run) for is_a_word, run in runs if is_a_word]
    return f" {' '.join(found)} "


def overlap(first: str, second: str) -> bool:
    return letters(first) in letters(second) or letters(second) in letters(first)


def _shortens(short: str, word: str) -> bool:
    rest = iter(word)
    return len(short) >= 3 and short[0] == word[0] and all(letter in rest for letter in short)


def _exact(quote: str, text: str) -> str:
    """But for case, accents, spacing and punctuation."""
    quoted = letters(quote)
    if not quoted:
        return ""
    if quote in text:
        return quote
    folded = [letters(character) for character in text]
    origins = [index for index, piece in enumerate(folded) for _ in piece]
    start = "".join(folded).find(quoted)
    if start < 0:
        return ""
    return text[origins[start] : origins[start + len(quoted) - 1] + 1]


def _loose(quote: str, text: str) -> str:
    """The fewest sentences in a row that hold nearly all its words."""
    wanted = set(words.stems(quote))
    if not wanted:
        return ""
    parts = sentences.split(text)
    found_in = []
    for part in parts:
        said = set(words.stems(part))
        found_in.append({stem for stem in wanted if is_among(stem, said)})
    for first, last in _runs(len(parts)):
        if len(set().union(*found_in[first : last + 1])) >= COPIED_SHARE * len(wanted):
            start = text.find(parts[first])
            return text[start : text.find(parts[last], start) + len(parts[last])]
    return ""


def _runs(count: int) -> Iterator[tuple[int, int]]:
    for extra in range(MAX_SENTENCES):
        for first in range(count - extra):
            yield first, first + extra


def _translated(quote: str, text: str) -> str:
    """Some models quote another language in English."""
    foreign = [part for part in sentences.split(text) if not sentences.look_english(part)]
    if not quote or not foreign or not sentences.look_english(quote):
        return ""
    quoted, *vectors = embedder.current().documents([quote, *foreign])
    similarities = [float(quoted @ vector) for vector in vectors]
    similarity, sentence = max(zip(similarities, foreign, strict=True))
    if similarity < TRANSLATION_SIMILARITY:
        return ""
    return sentence
