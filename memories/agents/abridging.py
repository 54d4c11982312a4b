"""Shortens a message to the sentences that are most likely to be asked for again."""

from collections.abc import Sequence
from functools import partial

import regex

from memories.language import sentences
from memories.language.shortening import GAP, best_of

POINTED_OUT = regex.compile(
    r"\b(?:remember|note|keep in mind|don['’]t forget|important|fyi|by the way|btw|from now on)\b",
    regex.IGNORECASE,
)
PARTICULAR = regex.compile(r"\d|(?<=\p{Ll} )\p{Lu}\p{Ll}|\w@\w")  # A number, a name, an address.
# What is said comes before or after what is pasted, and a reply's last line is often a courtesy.
OPENING_SENTENCES = 1
CLOSING_SENTENCES = 2


def abridged(text: str, most: int) -> str:
    """On one line of up to `most` characters, with a mark for each gap."""
    whole = " ".join(text.split())
    if len(whole) <= most:
        return whole
    said = list(dict.fromkeys(" ".join(one.split()) for one in sentences.split(text)))
    longest = most - len(f" {GAP} ") * 2
    if len(said) > 1:
        longest = longest * 3 // 4  # No one sentence may crowd out all the others.
    said = [_both_ends(sentence, longest) for sentence in said]
    return best_of(said, partial(_rank, said), most)


def _rank(said: Sequence[str], place: int) -> tuple[bool, bool, bool, int]:
    from_the_end = len(said) - 1 - place
    is_at_an_end = place < OPENING_SENTENCES or from_the_end < CLOSING_SENTENCES
    is_particular = bool(PARTICULAR.search(said[place]))
    is_pointed_out = bool(POINTED_OUT.search(said[place]))
    return not is_pointed_out, not is_at_an_end, not is_particular, min(place + 1, from_the_end)


def _both_ends(sentence: str, most: int) -> str:
    if len(sentence) <= most:
        return sentence
    half = (most - len(GAP)) // 2
    return f"{sentence[:half]}{GAP}{sentence[-half:]}"
