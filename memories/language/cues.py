"""Marks the words of a sentence with the parts that `cues.toml` says they play in a request."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import regex

from memories.language import words

VERBS = frozenset({"remember", "mind", "save", "keep", "forget", "delete", "take", "private"})
# A word, a character of an unspaced script, or a mark between clauses.
TOKEN = regex.compile(
    rf"[[\w'’]--[{words.UNSPACED}]]+|[{words.UNSPACED}]|[;—–…，；：、()]|[,:](?!\d)|(?<=\s)-(?=\s)|\.\.+",
    regex.V1,
)

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Cue:
    """A phrase with its place in the sentence. A word that is not listed has no roles."""

    start: int
    end: int
    roles: frozenset[str]

    def is_a(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)


class Language:
    def __init__(self, *tables: Mapping[str, str]) -> None:
        roles = defaultdict(set)
        for table in tables:
            for role, listed in table.items():
                for phrase in phrases(listed):
                    roles[phrase].add(role)
        roles[(",",)].add("pause")
        self.roles = {phrase: frozenset(found) for phrase, found in roles.items()}
        self.longest = max(map(len, roles))
        self.verbs = [set(phrase) for phrase, found in roles.items() if found & VERBS]

    def mark(self, tokens: list[regex.Match[str]], spelt: Phrase) -> Iterator[Cue]:
        """The longest phrase wins."""
        at = 0
        while at < len(tokens):
            phrase = spelt[at : at + self.longest]
            while len(phrase) > 1 and phrase not in self.roles:
                phrase = phrase[:-1]
            last = tokens[at + len(phrase) - 1]
            yield Cue(tokens[at].start(), last.end(), self.roles.get(phrase, frozenset()))
            at += len(phrase)


def readings(sentence: str) -> Iterator[list[Cue]]:
    """The sentence's cues in each language that may have a verb in it. Mostly there is none."""
    found, spelt = tokens(sentence)
    used = set(spelt)
    for language in _languages():
        if any(verb <= used for verb in language.verbs):
            yield list(language.mark(found, spelt))


def roles_in(text: str) -> set[str]:
    """For the few roles that every language lists alike, under [any]."""
    return {role for cue in _shared().mark(*tokens(text)) for role in cue.roles}


def is_filler(text: str) -> bool:
    """As "oh, and" is, or "ok?"."""
    found, spelt = tokens(text)
    return any(
        all(cue.is_a("filler", "please", "pause") for cue in language.mark(found, spelt))
        for language in _languages()
    )


def tokens(text: str) -> tuple[list[regex.Match[str]], Phrase]:
    found = list(TOKEN.finditer(text))
    return found, tuple(_spell(token[0]) for token in found)


@cache
def tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / "cues.toml").read_text(encoding="utf-8"))


@cache
def _shared() -> Language:
    return Language(tables()["any"])


@cache
def _languages() -> list[Language]:
    shared = tables()["any"]
    return [Language(shared, table) for name, table in tables().items() if name != "any"]


def phrases(listed: str) -> Iterator[Phrase]:
    for wording in wordings(listed):
        if phrase := tuple(map(_spell, TOKEN.findall(wording))):
            yield phrase


def wordings(listed: str) -> Iterator[str]:
    """Every phrase of a list in the notation that `cues.toml` explains."""
    for entry in listed.split(","):
        choices = [word.replace("_", " ").split("/") for word in entry.split()]
        for chosen in product(*choices):
            yield " ".join(chosen)


def _spell(token: str) -> str:
    """As it is typed in a hurry."""
    if token.startswith(".."):
        return "..."
    return words.fold(token).replace("'", "").replace("’", "").replace("ё", "е")
