"""Tells a wrapped paragraph from lines that each say something. To Markdown they are the same."""

from itertools import groupby, pairwise

import regex

from memories.imports import lines
from memories.imports.markdown.cutting import COLONS

NARROWEST = 50  # Nobody wraps text to fewer characters.
FINISHED = regex.compile(r"""[.!?。！？…][*_)"'”’»]*$""")
LABEL = regex.compile(r"§|\*\*[^*]+(?::\*\*|\*\*:)|([*_]{1,2})[^*_]+\1:?$|\p{Lu}[\w /-]{0,25}: ")
GOES_ON = regex.compile(r"[,;(]$|\b(?:a|an|the|and|or|of|to|in|at|for|with|is|are|my)$")


def fresh_lines(text: str) -> set[int]:
    """The lines, counted from 0, that don't go on from the line above."""
    fresh = set()
    numbered = enumerate(line.strip() for line in text.split("\n"))
    for _, run in groupby(numbered, lambda line: line[1] in ("", "§")):
        paragraph = dict(run)
        fresh.add(min(paragraph))
        is_prose = is_finished(paragraph[max(paragraph)])
        for (_, above), (number, line) in pairwise(paragraph.items()):
            if not _goes_on(above, line, is_prose=is_prose):
                fresh.add(number)
    return fresh


def is_finished(text: str) -> bool:
    return bool(FINISHED.search(text[-10:]))


def _goes_on(above: str, line: str, *, is_prose: bool) -> bool:
    starts_anew = LABEL.match(line) or lines.DATED.match(line) or lines.NUMBER.match(line)
    is_heading = above.rstrip("*_").endswith(COLONS) or LABEL.fullmatch(above)
    if starts_anew or is_heading or not line:
        return False
    if line[0].islower() and not above.lstrip("-*+ ")[:1].islower():
        return True
    if is_finished(above):
        return False
    return bool(GOES_ON.search(above[-10:])) or (is_prose and len(above) >= NARROWEST)
