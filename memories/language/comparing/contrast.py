"""Differences between two statements that the entailment model overlooks."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import regex

from memories.language import speaker, words
from memories.language.comparing import details
from memories.language.word_lists import lines_of

LETTERS = rf"[\w--[{words.UNSPACED}]]+"
# Accents and inner punctuation stay: dưa is not dừa, and jo-lee is not jo_lee.
WORD = regex.compile(
    rf"[{words.UNSPACED}]|\p{{Sc}}|\d+(?=\p{{L}})|{LETTERS}(?:[-.@/]{LETTERS})*[+#]*", regex.V1
)
# A form's field, such as "Home town: Porto".
FIELD = regex.compile(r"(?P<label>(?:[^\s:]+ ){0,4}[^\s:]+): (?P<value>(?:[^\s:]+ ){0,2}[^\s:]+)")
ARTICLES = {"a", "an", "the"}
IN_FULL = {"m": "am", "ve": "have", "re": "are", "ll": "will", "don": "do", "t": "not"}
ADDRESS_MARKS = set("@_/.")
I_IN_EACH_LANGUAGE = {"i", "ich", "yo", "eu", "je", "я"}
VERB_ENDINGS = ("s", "ed", "ing")
LINKING_VERBS = {"am", "have"}
SWAPPED_WORDS = 3  # On both sides together.
SWAPPED_CHARACTERS = 6  # The same, in a script without spaces.


class Spot(NamedTuple):
    """All that two statements don't open or close with alike."""

    before: list[str]
    old: list[str]
    new: list[str]


def differ(first: str, second: str) -> bool:
    """Whether they have other addresses, accents, units, bounds, relatives or sorts of a thing."""
    ours, theirs = _words(first), _words(second)
    return (
        _addresses(ours) != _addresses(theirs)
        or _accents_differ(ours, theirs)
        or _name_alternatives(ours, theirs)
        or bool(_qualified(ours, theirs) & _qualified(theirs, ours))
    )


def is_one_swap(first: str, second: str) -> bool:
    """Whether one is the other with a word changed or put in.

    People seldom repeat a sentence to change one word for its synonym. They do it to correct
    that word, or to add a second fact of the same form.
    """
    _, old, new = _spot(first, second)
    changed = old + new
    if not old or not new:
        return bool(words.stems(" ".join(changed))) or any(_named(changed))
    if all(len(word) == 1 for word in changed):
        return len(changed) <= SWAPPED_CHARACTERS
    return len(changed) <= SWAPPED_WORDS


def is_only_another_verb(first: str, second: str) -> bool:
    """As in "I bought a van" and "I purchased a van"."""
    before, old, new = _spot(first, second)
    follows_i = len(before) == 1 and before[0] in I_IN_EACH_LANGUAGE
    return follows_i and len(old) == len(new) == 1 and LINKING_VERBS.isdisjoint(old + new)


def are_other_fields(first: str, second: str) -> bool:
    """With the same value, so that only their labels say anything different."""
    ours, theirs = FIELD.fullmatch(first), FIELD.fullmatch(second)
    if not ours or not theirs or _words(ours["value"]) != _words(theirs["value"]):
        return False
    return _words(ours["label"]) != _words(theirs["label"])


def _spot(first: str, second: str) -> Spot:
    old, new = _words(first), _words(second)
    start = _count_alike(old, new)
    end = _count_alike(old[start:][::-1], new[start:][::-1])
    return Spot(old[:start], old[start : len(old) - end], new[start : len(new) - end])


def _count_alike(ours: list[str], theirs: list[str]) -> int:
    for count, (our, their) in enumerate(zip(ours, theirs, strict=False)):
        if words.stem(our) != words.stem(their):
            return count
    return min(len(ours), len(theirs))


def have_the_same_words(first: str, second: str) -> bool:
    """But for articles, short forms such as "I'm", and "User" for "I"."""
    return _words(first) == _words(second)


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", speaker.as_sentence(text)).lower()
    return [IN_FULL.get(word, word) for word in WORD.findall(plain) if word not in ARTICLES]


def _addresses(sentence: list[str]) -> set[str]:
    return {word for word in sentence if ADDRESS_MARKS & set(word)}


def _accents_differ(ours: list[str], theirs: list[str]) -> bool:
    """People often leave accents out, so it counts only where both have typed some."""

    def folded(accented: set[str]) -> set[str]:
        return {words.fold(word) for word in accented if not word.isascii()}

    return bool(folded({*ours} - {*theirs}) & folded({*theirs} - {*ours}))


def _qualified(sentence: list[str], other: list[str]) -> set[str]:
    """The words that follow a qualifier which the other lacks: "sting" for "wasp stings"."""
    known = set(map(words.stem, other))
    found = set()
    for before, qualifier, word in zip(["", *sentence], sentence, sentence[1:], strict=False):
        is_a_verb = before in I_IN_EACH_LANGUAGE or qualifier.endswith(VERB_ENDINGS)
        is_english = qualifier.isascii() and qualifier.isalpha()
        are_content_words = words.FUNCTION_WORDS.isdisjoint([qualifier, word])
        is_its_own = words.stem(qualifier) not in known and qualifier not in details.NUMBER_WORDS
        if is_english and are_content_words and is_its_own and not is_a_verb:
            found.add(words.stem(word))
    return found


def _name_alternatives(ours: list[str], theirs: list[str]) -> bool:
    both = zip(_named(ours), _named(theirs), strict=True)
    return any(our - their and their - our for our, their in both)


def _named(sentence: list[str]) -> list[set[int]]:
    """For each set of alternatives, those that the sentence names."""
    text = _spaced(sentence)
    return [
        {index for index, forms in enumerate(group) if any(form in text for form in forms)}
        for group in ALTERNATIVES
    ]


def _spaced(sentence: Iterable[str]) -> str:
    return f" {' '.join(map(words.stem, sentence))} "


def _read_alternatives() -> list[list[list[str]]]:
    return [
        [[_spaced(form.split()) for form in choice.split("|")] for choice in line.split(",")]
        for line in lines_of(Path(__file__).with_name("alternatives.txt"))
    ]


ALTERNATIVES = _read_alternatives()
