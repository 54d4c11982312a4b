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
from memories.search import sections

USUAL_CHARS = 300
LONG_CHARS = 420
SHORT_CHARS = 120
WHOLE_CHARS = 1000  # Of a sentence, a table's row or a block of code.
LEAD_CHARS = 400
LEADS = 50
LEADS_CHARS = 1500
OPENING_CHARS = 120  # Of a sentence or a row that is cut, what its later parts repeat.
COLONS = (":", "：")
STRIKE = "~~"
MARGINS = regex.compile(r"[\s>~…]+")
# Only chooses among the sentences of a lead-in that is too long to repeat whole.
NEGATION = regex.compile(
    r"\b(?:no|not|never|none|cannot|avoid|forbidden|prohibited|banned|exclu\w+|nicht|nie|niemals"
    r"|kein\w*|verboten|ne|jamais|interdit\w*|nunca|não|non|niet|nooit|не|нельзя|никогда)\b"
    r"|n['’]ts?\b|禁止|不要|不得",
    regex.IGNORECASE,
)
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
        leads = (leads + self.leads)[:LEADS]
        if sum(map(len, leads)) > LEADS_CHARS:
            leads = tuple(sections.shortened(lead, LEADS_CHARS // len(leads)) for lead in leads)
        return replace(self, leads=leads)


def prose(text: str, line: int) -> list[Piece]:
    if SEPARATOR.fullmatch(text):
        return []
    parts = []
    announced: tuple[str, ...] = ()
    for sentence in _sentences(text):
        parts += [part.under(announced) for part in _bounded(sentence, line)]
        if sentence.rstrip().endswith(COLONS):
            announced = lead_in([sentence])
    runs = [parts[run] for run in _even([len(part.text) for part in parts])]
    texts = _struck_in_each(["".join(part.text for part in run) for run in runs])
    return [Piece(text.strip(), line, run[0].leads) for text, run in zip(texts, runs, strict=True)]


def row(text: str, line: int) -> list[Piece]:
    parts = _bounded(text, line)
    return [replace(part, text=part.text.strip()) for part in parts if part.text.strip()]


def code(text: str, line: int) -> list[Piece]:
    parts = [text]
    if len(text) > WHOLE_CHARS:
        lines = CODE_LINE.findall(text)
        parts = ["".join(lines[run]) for run in _even(list(map(len, lines)))]
    trimmed = (part.strip("\n") for part in parts if part.strip())
    return [Piece(f"```\n{part}\n```", line) for part in trimmed]


def lead_in(texts: list[str]) -> tuple[str, ...]:
    """All of these paragraphs if they are short, or else the sentences that matter most."""
    split = [_struck_in_each(_sentences(text)) for text in texts]
    said = {
        (paragraph, place): sentence
        for paragraph, found in enumerate(split)
        for place, sentence in enumerate(found)
    }
    last = max(said, default=None)

    def weight(key: tuple[int, int]) -> tuple[bool, bool, bool, tuple[int, int]]:
        rules = bool(NEGATION.search(said[key])) or said[key].rstrip().endswith(COLONS)
        return key == last, rules, key[1] == 0, key

    chosen = set()
    room = LEAD_CHARS
    for rank, key in enumerate(sorted(said, key=weight, reverse=True)):
        if rank < 2 or len(said[key]) <= room:
            chosen.add(key)
            room -= len(said[key])
    leads: list[str] = []
    for paragraph, place in sorted(chosen):
        if (paragraph, place - 1) not in chosen:
            leads.append("")
        leads[-1] += said[paragraph, place]
    return tuple(lead.strip() for lead in leads)


def last_sentence(text: str) -> str:
    return _sentences(text)[-1].strip()


def says(text: str, lead: str) -> bool:
    """Whatever its indent, and though the lead was shortened."""
    return MARGINS.sub("", lead) in MARGINS.sub("", text)


def _struck_in_each(parts: list[str]) -> list[str]:
    """What is struck out across a cut is marked on both sides of it."""
    if sum(part.count(STRIKE) for part in parts) % 2:
        return parts
    marked = []
    opening = ""
    for part in parts:
        text, opening = opening + part, ""
        if text.count(STRIKE) % 2:
            words = text.rstrip()
            text, opening = words + STRIKE + text[len(words) :], STRIKE
        marked.append(text)
    return marked


def _sentences(text: str) -> list[str]:
    """Each with the space that follows it."""
    ends = [found.end() for found in sentences.BOUNDARY.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if end > start]


def _bounded(text: str, line: int) -> list[Piece]:
    if len(text) <= WHOLE_CHARS:
        return [Piece(text, line)]
    words = WORD.findall(text)
    first, *others = ["".join(words[run]) for run in _even(list(map(len, words)))]
    opening = sections.shortened(first.strip(), OPENING_CHARS)
    return [Piece(first, line), *(Piece(part, line, (opening,)) for part in others)]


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
    lines = [piece.text for piece in pieces]
    # A lead-in at the very end would lead to nothing here, and the next passage has it.
    if following and lines[-1] in following[0].leads:
        lines.pop()
    leads: list[str] = []
    for place, piece in enumerate(pieces[: len(lines)]):
        if place and piece.leads == pieces[place - 1].leads:
            continue
        before = "\n".join([*leads, *lines[:place]])
        leads += [lead for lead in piece.leads if not says(before, lead)]
    return "\n".join([*leads, *lines])
