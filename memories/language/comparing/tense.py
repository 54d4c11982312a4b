"""Whether two statements differ in when they hold.

The entailment model takes "I lived there" for "I live there".
"""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import regex

from memories.language import speaker, words
from memories.language.word_lists import lines_of


def _read_irregular_verbs() -> dict[str, str]:
    present_of: dict[str, str] = {}
    for line in lines_of(Path(__file__).with_name("irregular_verbs.txt")):
        for verb in line.split(","):
            present, *pasts = verb.split()
            present_of |= dict.fromkeys(pasts, present)
    return present_of


WORD = regex.compile(r"was born|[\w-]+")
PRESENT_OF = _read_irregular_verbs()
BE = {"am", "m", "is", "are", "re", "be"}
HAVE = {"has", "have", "ve"}
WILL = {"will", "ll"}
SAME_START = 3


def differs(first: str, second: str) -> bool:
    ours = _words(first)
    theirs = _words(second)
    our_tenses = _tenses(ours)
    their_tenses = _tenses(theirs)
    shared_verbs = our_tenses.keys() & their_tenses.keys()
    if any(our_tenses[verb] != their_tenses[verb] for verb in shared_verbs):
        return True
    return _one_ending_differs(ours, theirs)


def _words(text: str) -> list[str]:
    return WORD.findall(words.fold(speaker.as_i(text)))


def _tenses(sentence: list[str]) -> dict[str, set[str]]:
    """Each word as if it were an English verb, with the tenses that it is in."""
    found = defaultdict(set)
    for before, word in pairwise(["", *sentence]):
        tense = _tense(word, before)
        if tense == "past" and before in BE:
            continue  # "Is married" tells a state.
        found[_verb(word)].add(tense)
    return found


def _tense(word: str, before: str) -> str:
    looks_past = word in PRESENT_OF or word.endswith("ed")
    # A verb such as "put" looks the same in the present, so only a "have" shows it to be past.
    could_be_present = PRESENT_OF.get(word) == word and before not in HAVE
    if looks_past and not could_be_present:
        return "past"
    if before in WILL:
        return "future"
    return "present"


def _verb(word: str) -> str:
    if word in BE:
        return "be"
    if word in HAVE:
        return "have"
    return words.stem(PRESENT_OF.get(word, word))


def _one_ending_differs(ours: list[str], theirs: list[str]) -> bool:
    """How most languages mark a tense, and a plural too."""
    apart = list(set(ours) ^ set(theirs))
    return len(apart) == 2 and apart[0][:SAME_START] == apart[1][:SAME_START]
