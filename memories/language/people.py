"""Whom a statement is about: the speaker, or someone in their life."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from memories.language import speaker, words
from memories.language.word_lists import lines_of

# The speaker as a sentence's subject. Spanish and Portuguese show it in the verb.
SPEAKER = frozenset({"i", "im", "ive", "ich", "yo", "soy", "tengo", "je", "j", "eu", "sou", "я"})
SUBJECT_WORDS = 3


def mentioned(text: str) -> set[str]:
    return _relations([*words.stems(text), *words.ideographs(text)])


def subject_of(text: str) -> set[str]:
    """Those whom it opens with. Empty if that is the speaker, or nobody that we can tell."""
    if opens_with_speaker(text):
        return set()
    opening = words.stems(text)[:SUBJECT_WORDS]
    return _relations([*opening, *words.ideographs("".join(opening))])


def opens_with_speaker(text: str) -> bool:
    opening = words.fold(speaker.as_i(text)).replace("’", "'").partition(" ")[0]
    return opening.partition("'")[0] in SPEAKER


def _relations(stems: Iterable[str]) -> set[str]:
    return {relation for stem in stems for relation in _relations_by_stem().get(stem, ())}


@cache
def _relations_by_stem() -> dict[str, set[str]]:
    """Each word's stem, with the first word of every line that it is on."""
    found = defaultdict(set)
    for line in lines_of(Path(__file__).with_name("people.txt")):
        relation = line.split()[0]
        for word in line.split():
            found[words.stem(words.fold(word))].add(relation)
    return dict(found)
