"""Finds listed phrases in a text, where a phrase may have slots, as in "{count} {unit} ago"."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import regex

from memories.language import cues, words

STOP = "."
QUESTION_MARK = "?"
ENDS = frozenset({STOP, QUESTION_MARK})
TOKEN = regex.compile(
    # Code, addresses and short quotations are one token, so that no word in them is read.
    r"[\"“„«《「][^\"“”„«»《》「」?？\n\d]{1,40}[\"“”»》」]|(?<!\S)'[\p{L} ]{1,40}'(?!\w)"
    r"|`[^`\n]{1,200}`|\p{Latin}{1,40}(?:[_@]|://|\.(?=\p{Ll}{2,40}\(|com\b|org\b))[!-~]{1,200}"
    # A date, a time or a decimal stays whole, and the dot of "5. Mai" ends no sentence.
    r"|\d{1,9}(?:[.:/]\d{1,4}){1,3}(?:(?<=\d\.\d\d?)\.)?|\d{4}-\d\d(?:-\d\d)?"
    r"|\d\d?\.|\d{1,20}"
    rf"|[[\p{{L}}\p{{M}}]--[{words.UNSPACED}]]{{1,40}}|[{words.UNSPACED}]"
    r"|[!?;\n。！？；%]|\.(?! ?\d)|[,，](?! ?\d{4})|(?<=\d ?)[-–~](?!\p{L})|(?<= )[-–](?= )",
    regex.V1,
)
SLOT = regex.compile(r"\{\w+\}")
MARKS = dict.fromkeys("!;\n。！；", STOP) | {"–": "-", "~": "-"}

Tokens = Sequence[str]
Values = tuple[tuple[str, Any], ...]
# Gives each slot that can be filled at a place: its name, its value, and where that ends.
Filler = Callable[[Tokens, int], list[tuple[str, Any, int]]]


def tokens_of(text: str) -> list[str]:
    return [_spell(token) for token in TOKEN.findall(text)]


@lru_cache(maxsize=20_000)
def _spell(token: str) -> str:
    """As it is typed in a hurry."""
    return MARKS.get(token) or words.fold(token).replace("ё", "е")


def listed(entries: str) -> Iterator[tuple[str, ...]]:
    for wording in cues.wordings(entries):
        phrase: list[str] = []
        for piece in wording.split():
            if SLOT.fullmatch(piece) or piece == "-":
                phrase.append(piece)
            else:
                phrase += tokens_of(piece)
        if phrase:
            yield tuple(phrase)


def sentences_of(tokens: Tokens) -> Iterator[Tokens]:
    """Each with the mark that ends it."""
    start = 0
    for end, token in enumerate(tokens, start=1):
        if token in ENDS or end == len(tokens):
            yield tokens[start:end]
            start = end


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    roles: tuple[str, ...]  # In the table's order.
    values: Values

    def all(self, slot: str) -> list[Any]:
        return [value for name, value in self.values if name == slot]


@dataclass
class _Branch:
    following: dict[str, "_Branch"] = field(default_factory=lambda: defaultdict(_Branch))
    roles: list[str] = field(default_factory=list)


def _no_slots(tokens: Tokens, at: int) -> list[tuple[str, Any, int]]:
    return []


class Phrases:
    """`table` lists the phrases of each role."""

    def __init__(self, table: Mapping[str, str], fill: Filler = _no_slots) -> None:
        self.fill = fill
        self.order = list(table)
        self.words: set[str] = set()
        self.root = _Branch()
        for role, entries in table.items():
            for phrase in listed(entries):
                self.words.update(phrase)
                branch = self.root
                for token in phrase:
                    branch = branch.following[token]
                branch.roles.append(role)

    def find(self, tokens: Tokens) -> list[Found]:
        """From the left. The longest wins, then the one with fewest slots, then the first."""
        fillings = [self.fill(tokens, at) for at in range(len(tokens) + 1)]
        padded = [*tokens, ""]

        def walk(branch: _Branch, start: int, at: int, values: Values) -> Iterator[Found]:
            if branch.roles:
                yield Found(start, min(at, len(tokens)), tuple(branch.roles), values)
            if following := branch.following.get(padded[at]):
                yield from walk(following, start, at + 1, values)
            for slot, value, end in fillings[at]:
                if following := branch.following.get(f"{{{slot}}}"):
                    yield from walk(following, start, end, (*values, (slot, value)))

        found = []
        start = 0
        while start < len(tokens):
            if best := max(walk(self.root, start, start, ()), key=self._merit, default=None):
                found.append(best)
                start = best.end
            else:
                start += 1
        return found

    def _merit(self, found: Found) -> tuple[int, int, int]:
        return found.end, -len(found.values), -self.order.index(found.roles[0])
