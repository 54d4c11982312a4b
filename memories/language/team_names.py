"""Finds where a sentence may name a team, and which of the speaker's teams that would be."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rapidfuzz.distance import OSA

from memories.language import cues, words
from memories.language.cues import Phrase

UNKNOWN_NAME_WORDS = 3
SHORTEST_ABBREVIATION = 3
LETTERS_PER_TYPO = 5
MOST_TYPOS = 2
TEAM_WORD_SIZES = (2, 1)  # In Chinese it is two characters.


@dataclass(frozen=True)
class Mention:
    start: int  # Among the sentence's words.
    end: int
    fits: tuple[int, ...]  # The teams that it fits best. One, unless it is unknown or ambiguous.


@cache
def tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / "sharing.toml").read_text(encoding="utf-8"))


@cache
def listed(role: str) -> frozenset[Phrase]:
    return frozenset(cues.phrases(tables()["naming"][role]))


@cache
def _plain_team_words() -> frozenset[Phrase]:
    return listed("team") - listed("weak")


class Names:
    def __init__(self, teams: Mapping[int, str]) -> None:
        self.whole = {key: _spelt(name) for key, name in teams.items()}
        self.cores = {key: _core(name) or name for key, name in self.whole.items()}
        # With room for "team of", and for a name that is typed in more words than it has.
        self.longest = max([UNKNOWN_NAME_WORDS, *map(len, self.whole.values())]) + 2

    def mentions(self, said: Phrase) -> list[Mention]:
        """Those that fit a team first, and of those the longest. They may overlap."""
        found = list(self._mentions(said))
        return sorted(found, key=lambda one: (not one.fits, one.start - one.end))

    def _mentions(self, said: Phrase) -> Iterator[Mention]:
        for start in range(len(said)):
            for end in range(start + 1, min(start + self.longest, len(said)) + 1):
                span = said[start:end]
                if not (_is_a_word(span[0]) and _is_a_word(span[-1])):
                    continue
                fits = self._fits(span)
                if fits or _names_some_team(span):
                    yield Mention(start, end, fits)

    def _fits(self, span: Phrase) -> tuple[int, ...]:
        core = _core(span)
        typed = "".join(core)
        if same := [key for key, name in self.whole.items() if name == span]:
            return tuple(same)
        if not core and _names_some_team(span):
            return tuple(self.cores)  # "My team".
        if not words.stems(" ".join(core)) and core == span:
            return ()
        may_be_short = core != span or len(core) > 1
        says_something = bool(words.stems(typed))

        def is_within(name: Phrase) -> bool:
            return all(any(_is_like(word, own, may_be_short) for own in name) for word in core)

        tests: list[Callable[[Phrase], bool]] = [
            lambda name: "".join(name) == typed,
            lambda name: len(name) == len(core) and is_within(name),
            lambda name: len(name) > len(core) and says_something and is_within(name),
            lambda name: core != span and len(name) > 1 and typed == _initials(name),
        ]
        for test in tests:
            if fits := [key for key, name in self.cores.items() if test(name)]:
                return tuple(fits)
        return ()


def _is_a_word(token: str) -> bool:
    return token[:1].isalnum()


def _spelt(name: str) -> Phrase:
    return tuple(word for word in cues.tokens(name)[1] if _is_a_word(word))


def _core(span: Phrase, kinds: frozenset[Phrase] | None = None) -> Phrase:
    """Without the word for "team", and what links that to the name."""
    kinds = kinds or listed("team")
    for size in TEAM_WORD_SIZES:
        if span[-size:] in kinds:
            return span[:-size]
    for size in TEAM_WORD_SIZES:
        if span[:size] in kinds:
            name = span[size:]
            if len(name) > 1 and name[:1] in listed("link"):
                return name[1:]
            return name
    # As in "Vertriebsteam".
    if len(span) == 1 and span[0].endswith("team"):
        return (span[0].removesuffix("team"),)
    return span


def _names_some_team(span: Phrase) -> bool:
    """Whether it reads as a team's name, though it may be none of theirs."""
    name = _core(span, _plain_team_words())
    if name == span or len(name) > UNKNOWN_NAME_WORDS:
        return False
    return all(_may_be_in_a_name(word) for word in name)


def _may_be_in_a_name(word: str) -> bool:
    is_plain = word in words.FUNCTION_WORDS and word != "it"
    return _is_a_word(word) and not is_plain and (word,) not in listed("occasions")


def _is_like(typed: str, word: str, may_be_short: bool) -> bool:
    """Mistyped, inflected or cut short. "UK" is no slip for "US", nor "Tier1" for "Tier2"."""
    if any(map(str.isdigit, typed + word)):
        return typed == word
    if may_be_short and len(typed) >= SHORTEST_ABBREVIATION and word.startswith(typed):
        return True
    if may_be_short and len(word) == SHORTEST_ABBREVIATION and typed.startswith(word):
        return True
    most = min(len(word) // LETTERS_PER_TYPO, MOST_TYPOS)
    return OSA.distance(typed, word, score_cutoff=most) <= most


def _initials(name: Phrase) -> str:
    return "".join(word[0] for word in name)
