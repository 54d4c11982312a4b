"""Whether two statements differ in when they hold. The entailment model takes "I lived there" for "I live there"."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import regex

from memories.language import speaker, words

WORD = regex.compile(r"was born|[\w-]+")
PRESENT_OF = {
    past: present
    for line in (Path(__file__).parent / "irregular_verbs.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
    for present, *pasts in map(str.split, line.split(","))
    for past in pasts
}
BE = {"am", "m", "is", "are", "re", "be"}
HAVE = {"has", "have", "ve"}
SAME_START = 3


def differs(first: str, second: str) -> bool:
    ours, theirs = (WORD.findall(words.fold(speaker.as_i(text))) for text in (first, second))
    here, there = _tenses(ours), _tenses(theirs)
    return any(here[verb] != there[verb] for verb in here.keys() & there.keys()) or _one_ending_differs(ours, theirs)


def _tenses(sentence: list[str]) -> dict[str, set[str]]:
    """Each word as if it were an English verb, with the tenses that it is in."""
    found = defaultdict(set)
    for before, word in pairwise(["", *sentence]):
        past = (word in PRESENT_OF or word.endswith("ed")) and (PRESENT_OF.get(word) != word or before in HAVE)
        if past and before in BE:
            continue  # "Is married" tells a state.
        verb = "be" if word in BE else "have" if word in HAVE else words.stem(PRESENT_OF.get(word, word))
        found[verb].add("past" if past else "future" if before in ("will", "ll") else "present")
    return found


def _one_ending_differs(ours: list[str], theirs: list[str]) -> bool:
    """How most languages mark a tense, and a plural too."""
    apart = list(set(ours) ^ set(theirs))
    return len(apart) == 2 and apart[0][:SAME_START] == apart[1][:SAME_START]
