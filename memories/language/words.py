"""Splits text into comparable words, also in scripts that are written without spaces."""

import unicodedata
from functools import lru_cache
from pathlib import Path

import regex
import snowballstemmer

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Letters and digits part, so that WO-58231, WO 58231 and wo58231 are the same.
TOKEN = regex.compile(rf"([{UNSPACED}]+)|(\d+|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+[+#]{{0,2}})", regex.V1)
LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
CYRILLIC = regex.compile(r"\p{Cyrillic}")
HAN = regex.compile(r"\p{Han}")

FUNCTION_WORDS = frozenset(
    word
    for line in (Path(__file__).parent / "function_words.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
    for word in line.split()
)


def fold(text: str) -> str:
    """Without case, Latin accents, full-width forms or runs of white space."""
    bare = LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(unicodedata.normalize("NFC", bare).split())


def stems(text: str) -> list[str]:
    """The content words, in order. An unspaced script gives each pair of neighbouring characters."""
    found = []
    for run, word in TOKEN.findall(fold(text)):
        pieces = [word] if word else [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        found += [stem(piece) if word else piece for piece in pieces if piece not in FUNCTION_WORDS]
    return found


def ideographs(text: str) -> list[str]:
    """Single Chinese characters, which can be whole words."""
    return HAN.findall(text)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads can't share one.
    return snowballstemmer.stemmer("russian" if CYRILLIC.match(word) else "english").stemWord(word[:50])
