"""Splits text into comparable words, also in scripts that are written without spaces."""

import unicodedata
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import regex
import snowballstemmer

from memories.language.word_lists import lines_of, set_of

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Letters and digits part, so that WO-58231, WO 58231 and wo58231 are the same.
TOKEN = regex.compile(
    rf"([{UNSPACED}]+)|(\d+|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+[+#]{{0,2}})", regex.V1
)
LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
CYRILLIC = regex.compile(r"\p{Cyrillic}")
HAN = regex.compile(r"\p{Han}")
FUNCTION_WORDS = set_of(" ".join(lines_of(Path(__file__).with_name("function_words.txt"))))


def fold(text: str) -> str:
    """Without case, Latin accents, full-width forms or runs of white space."""
    plain = LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(unicodedata.normalize("NFC", plain).split())


def overlap(first: str, second: str) -> bool:
    """Whether one text is part of the other."""
    first, second = bare(first), bare(second)
    return first in second or second in first


def bare(text: str) -> str:
    return fold(text).strip(".!")


def split(text: str) -> list[str]:
    """Every word and number, as it is written."""
    return [run or word for run, word in TOKEN.findall(text)]


def stems(text: str) -> list[str]:
    """The content words, in order. An unspaced script gives each pair of adjacent characters."""
    found = []
    for run, word in TOKEN.findall(fold(text)):
        if run:
            found += [pair for pair in _pairs(run) if pair not in FUNCTION_WORDS]
        elif word.isdecimal():  # In any script's digits.
            found.append(stem("".join(str(int(digit)) for digit in word)))
        elif word not in FUNCTION_WORDS:
            found.append(stem(word))
    return found


def _pairs(run: str) -> list[str]:
    if len(run) == 1:
        return [run]
    return [first + second for first, second in pairwise(run)]


def ideographs(text: str) -> list[str]:
    """Single Chinese characters, which can be whole words."""
    return HAN.findall(text)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    language = "english"
    if CYRILLIC.match(word):
        language = "russian"
    # A stemmer keeps state, so threads can't share one.
    return snowballstemmer.stemmer(language).stemWord(word[:50])
