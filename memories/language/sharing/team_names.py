"""Finds where a sentence may name a team, and which of the speaker's teams that would be."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

from rapidfuzz.distance import OSA, LCSseq

from memories.language import cues, words
from memories.language.cues import Phrase

UNKNOWN_NAME_WORDS = 3
SHORTEST_ABBREVIATION = 3
LETTERS_PER_TYPO = 5
MOST_TYPOS = 2
LONGEST_CONTRACTION = 4
LONGEST_PRONOUN = 2  # In words.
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
        self._fits = cache(self._look_up)  # Each "them" reads the words before it again.

    def mentions(self, said: Phrase, earlier: Phrase = ()) -> list[Mention]:
        """Those that fit first, a name before "my team", then the longest. They may overlap."""
        found = [self._narrowed(one, said, earlier) for one in self._whole_mentions(said)]
        found += self._pronouns(said, earlier)
        return sorted(
            found, key=lambda one: (not one.fits, _is_nameless(one, said), one.start - one.end)
        )

    def _whole_mentions(self, said: Phrase) -> list[Mention]:
        """Without the "sales" of "sales EU", which would fit other teams too."""
        found = list(self._mentions(said))
        return [one for one in found if not any(_is_part_of(one, other) for other in found)]

    def _narrowed(self, mention: Mention, said: Phrase, earlier: Phrase) -> Mention:
        """After "I'm in support", that is "my team"."""
        if _is_nameless(mention, said) and (own := self._own(earlier + said[: mention.start])):
            return replace(mention, fits=own)
        return mention

    def _pronouns(self, said: Phrase, earlier: Phrase) -> Iterator[Mention]:
        """As in "for them" and "for us", where a team has been named."""
        for start, size in product(range(1, len(said)), range(1, LONGEST_PRONOUN + 1)):
            span = said[start : start + size]
            if said[start - 1 : start] not in listed("before_pronoun") or len(span) < size:
                continue
            fits: tuple[int, ...] = ()
            if span in listed("them"):
                fits = _teams_of(self._by_name(earlier + said[:start]))
            elif span in listed("us"):
                fits = self._own(earlier + said[:start])
            if fits:
                yield Mention(start, start + size, fits)

    def _own(self, said: Phrase) -> tuple[int, ...]:
        """The teams that these words open with as a label, or call the speaker's."""
        return _teams_of([one for one in self._by_name(said) if _is_called_own(one, said)])

    def _by_name(self, said: Phrase) -> list[Mention]:
        return [one for one in self._whole_mentions(said) if not _is_nameless(one, said)]

    def _mentions(self, said: Phrase) -> Iterator[Mention]:
        for start in range(len(said)):
            for end in range(start + 1, min(start + self.longest, len(said)) + 1):
                span = said[start:end]
                if not (_is_a_word(span[0]) and _is_a_word(span[-1])):
                    continue
                fits = self._fits(span)
                if fits or _names_some_team(span):
                    yield Mention(start, end, fits)

    def _look_up(self, span: Phrase) -> tuple[int, ...]:
        core = _core(span)
        typed = "".join(core)
        if same := [key for key, name in self.whole.items() if "".join(name) == "".join(span)]:
            return tuple(same)
        if not core and _names_some_team(span):
            return tuple(self.cores)  # "My team".
        is_no_name = not words.stems(" ".join(core)) or core in listed("us") or typed.isdigit()
        if is_no_name and core == span:
            return ()
        may_be_short = core != span or len(core) > 1
        says_something = bool(words.stems(typed))

        def is_within(name: Phrase) -> bool:
            return all(any(_is_like(word, own, may_be_short) for own in name) for word in core)

        tests: list[Callable[[Phrase], bool]] = [
            lambda name: "".join(name) == typed,
            lambda name: len(name) == len(core) and is_within(name),
            lambda name: len(name) > len(core) and says_something and is_within(name),
            lambda name: len(name) > 1 and typed == _initials(name),
        ]
        for test in tests:
            if fits := [key for key, name in self.cores.items() if test(name)]:
                return tuple(fits)
        # The "people" of "People Ops" is no word for "team".
        if len(core) > 1:
            whole = self.whole.items()
            return tuple(key for key, name in whole if len(name) == len(core) and is_within(name))
        return ()


def _is_nameless(mention: Mention, said: Phrase) -> bool:
    return said[mention.start : mention.end] in listed("team")


def _is_part_of(one: Mention, other: Mention) -> bool:
    is_inside = other.start <= one.start and one.end <= other.end
    return is_inside and bool(other.fits) and set(other.fits) < set(one.fits)


def _teams_of(mentions: list[Mention]) -> tuple[int, ...]:
    return tuple(sorted({key for mention in mentions for key in mention.fits}))


def _is_called_own(mention: Mention, said: Phrase) -> bool:
    before = tuple(word for word in said[: mention.start] if _is_a_word(word) and word != "the")
    if not before:
        following = said[mention.end : mention.end + 1]
        return not all(map(_is_a_word, following)) or following in listed("after_own")
    return any(before[-len(phrase) :] == phrase for phrase in listed("before_own"))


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
    if span in listed("departments"):
        return True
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
    if may_be_short and (_is_contraction(typed, word) or _is_contraction(word, typed)):
        return True
    most = min(len(word) // LETTERS_PER_TYPO, MOST_TYPOS)
    return OSA.distance(typed, word, score_cutoff=most) <= most


def _is_contraction(short: str, word: str) -> bool:
    """As "ops" and "mktg" are."""
    if not SHORTEST_ABBREVIATION <= len(short) <= LONGEST_CONTRACTION or len(word) < 2 * len(short):
        return False
    has_no_vowel = set(short[1:]).isdisjoint("aeiou")
    return short[0] == word[0] and has_no_vowel and LCSseq.similarity(short, word) == len(short)


def _initials(name: Phrase) -> str:
    return "".join(word[0] for word in name)
