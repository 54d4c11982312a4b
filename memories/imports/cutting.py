"""Where one passage ends and the next begins.

A cut depends only on the text close to it, so an edit leaves the passages further off as they were.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import regex

from memories.language import sentences

USUAL_CHARS = 300
LONG_CHARS = 420
SHORT_CHARS = 120
WHOLE_CHARS = 1000  # Of a sentence, a table's row or a block of code.
LEADS_CHARS = 1500
SEPARATOR = regex.compile(r"[\s§]*")
WORD = regex.compile(rf"\S{{1,{WHOLE_CHARS}}}\s*|\s+")
CODE_LINE = regex.compile(rf"[^\n]{{1,{WHOLE_CHARS}}}\n?|\n")


@dataclass(frozen=True)
class Piece:
    """A paragraph, a list's item or a table's row, or a part of a long one."""

    text: str
    line: int
    leads: tuple[str, ...] = ()  # What it can't be read without, such as a table's header.

    def under(self, leads: tuple[str, ...]) -> "Piece":
        if sum(map(len, leads + self.leads)) > LEADS_CHARS:
            return self
        return replace(self, leads=leads + self.leads)


def prose(text: str, line: int) -> list[Piece]:
    if SEPARATOR.fullmatch(text):
        return []
    parts = [part for sentence in _sentences(text) for part in _bounded(sentence)]
    return [Piece("".join(parts[run]).strip(), line) for run in _even(list(map(len, parts)))]


def row(text: str, line: int) -> list[Piece]:
    return [Piece(part.strip(), line) for part in _bounded(text) if part.strip()]


def code(text: str, line: int) -> list[Piece]:
    parts = [text]
    if len(text) > WHOLE_CHARS:
        lines = CODE_LINE.findall(text)
        parts = ["".join(lines[run]) for run in _even(list(map(len, lines)))]
    trimmed = (part.strip("\n") for part in parts if part.strip())
    return [Piece(f"```\n{part}\n```", line) for part in trimmed]


def last_sentence(text: str) -> str:
    return _sentences(text)[-1].strip()


def _sentences(text: str) -> list[str]:
    """Each with the space that follows it."""
    ends = [found.end() for found in sentences.BOUNDARY.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if end > start]


def _bounded(text: str) -> list[str]:
    if len(text) <= WHOLE_CHARS:
        return [text]
    words = WORD.findall(text)
    return ["".join(words[run]) for run in _even(list(map(len, words)))]


def _even(sizes: list[int]) -> list[slice]:
    """Runs of about equal length."""
    ends = list(accumulate(sizes))
    total = sum(sizes)
    if total <= LONG_CHARS:
        return [slice(0, len(sizes))]
    count = max(round(total / USUAL_CHARS), 2)
    middles = [end - size / 2 for end, size in zip(ends, sizes, strict=True)]
    cuts = {bisect_left(middles, total * number / count) for number in range(1, count)}
    return [slice(*pair) for pair in pairwise(sorted({0, *cuts, len(sizes)}))]


def bodies(pieces: list[Piece]) -> Iterator[tuple[str, int]]:
    """The passages of one section, each with the line that it starts on."""
    for start, end in pairwise([0, *_cuts(pieces), len(pieces)]):
        group = pieces[start:end]
        for run in _even([len(piece.text) + 1 for piece in group]):
            following = pieces[start + run.stop : start + run.stop + 1]
            if body := _written(group[run], following):
                yield body, group[run][0].line


def _cuts(pieces: list[Piece]) -> Iterator[int]:
    """Of the places within a short passage of each other, the cut is where a checksum is lowest."""
    starts = [0, *accumulate(len(piece.text) + 1 for piece in pieces)]
    if starts[-1] <= USUAL_CHARS:
        return
    lots = [(bool(piece.leads), zlib.crc32(piece.text.encode())) for piece in pieces]
    first = bisect_left(starts, SHORT_CHARS)
    last = bisect_right(starts, starts[-1] - SHORT_CHARS)
    for place in range(first, last):
        low = max(bisect_left(starts, starts[place] - SHORT_CHARS), first)
        high = min(bisect_right(starts, starts[place] + SHORT_CHARS), last)
        if min(range(low, high), key=lots.__getitem__) == place:
            yield place


def _written(pieces: list[Piece], following: list[Piece]) -> str:
    lines: list[str] = []
    for piece in pieces:
        for lead in piece.leads:
            if not any(line.endswith(lead.strip()) for line in lines):
                lines.append(lead)
        lines.append(piece.text)
    # A lead-in at the very end would lead to nothing here, and the next passage has it.
    if following and lines[-1] in following[0].leads:
        lines.pop()
    return "\n".join(lines)
