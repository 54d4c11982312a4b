"""Finds a wallet's recovery phrase: twelve or more words in a row from the lists of BIP 39."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

import regex
from mnemonic import Mnemonic

from memories.language import words

SHORTEST = 12
# A colon counts as a word, so that it parts a phrase from its label. Numbering and commas don't.
WORD = regex.compile(r"[\p{L}\p{M}]+|(?<!\d):")


@cache
def vocabulary() -> frozenset[str]:
    """With and without accents."""
    found: set[str] = set()
    for language in Mnemonic.list_languages():
        listed = " ".join(Mnemonic(language).wordlist)
        found.update(f"{listed} {unicodedata.normalize('NFC', listed)}".split())
        found.update(words.fold(listed).split())
    return frozenset(found)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """The checksum is not tested: a phrase with one wrong word still gives the wallet away."""
    known = vocabulary()
    for is_known, group in groupby(WORD.finditer(text), lambda word: word[0].lower() in known):
        run = list(group)
        if is_known and len(run) >= SHORTEST:
            yield run[0].start(), run[-1].end()
