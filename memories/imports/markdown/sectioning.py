"""Reads a Markdown document as passages under their headings.

Any heading may change what stands under it ("Never do", "Contractors only"), in any language.
So a passage's content always starts with its headings.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memories import limits
from memories.imports.markdown import cutting, markup, titles
from memories.imports.markdown.cutting import Piece
from memories.imports.markdown.outline import BOLD_LEVEL, Heading, outline
from memories.search import sections


@dataclass(frozen=True)
class Passage:
    section: str
    content: str
    line: int


@dataclass(frozen=True)
class Reading:
    title: str
    passages: list[Passage]


def passages(text: str, name: str) -> Reading:
    """`name` is the file's, and gives the title if the text has none."""
    fields, text = titles.front_matter(text)
    stated = titles.title_in(fields)
    parts = list(outline(markup.parse(text)))
    title = stated or _sole_top_heading(parts) or titles.title_from(name)
    found = []
    for headings, pieces, line in sections_of(parts):
        path = _starting_with(stated, headings)
        section = sections.name(_starting_with(title, headings))
        for body, start in list(cutting.bodies(pieces)) or [("", line)]:
            found.append(Passage(section, sections.headed(path, body), start))
    return Reading(title, found)


def _sole_top_heading(parts: list[Heading | Piece]) -> str:
    headings = [part for part in parts if isinstance(part, Heading) and part.level < BOLD_LEVEL]
    if not headings:
        return ""
    first, *others = headings
    opens = first.level == 1 or parts[0] is first
    if opens and all(other.level > first.level for other in others):
        return first.text
    return ""


def _starting_with(title: str, headings: list[str]) -> list[str]:
    if not title or (headings and headings[0].casefold() == title.casefold()):
        return headings
    return [title, *headings]


def _with_announcements(parts: list[Heading | Piece]) -> Iterator[Heading | Piece]:
    """A line like "Never do these:" right above subheadings rules them, until the next such."""
    level = 0.0
    announced: set[float] = set()
    for before, part in zip([None, *parts], parts, strict=False):
        if isinstance(part, Heading):
            announced = {one for one in announced if one <= part.level}
            if isinstance(before, Piece) and before.text.endswith(cutting.COLONS):
                text = cutting.last_sentence(before.text)
                opens = part.level > level and cutting.NEGATION.search(text)
                if opens or part.level in announced:
                    announced.add(part.level)
                    shown = sections.shortened(text, limits.TITLE_CHARS)
                    yield Heading(part.level - 0.5, shown, before.line)
            level = part.level
        yield part


def sections_of(parts: list[Heading | Piece]) -> Iterator[tuple[list[str], list[Piece], int]]:
    """Each with its headings and its line. A heading with nothing under it may be a rule itself."""
    above: list[Heading] = []
    pieces: list[Piece] = []
    line = 1
    for part in [*_with_announcements(parts), Heading(0, "", 0)]:
        if isinstance(part, Piece):
            pieces.append(part)
            continue
        levels = [heading.level for heading in [*above, part]]
        if not pieces and levels[-2:] == [BOLD_LEVEL] * 2 and BOLD_LEVEL - 1 not in levels:
            # Bold lines have no levels. Of two in a row, the first rules the second.
            above[-1] = replace(above[-1], level=BOLD_LEVEL - 1)
        kept = [heading for heading in above if heading.level < part.level]
        is_bare = len(kept) < len(above)
        if pieces or is_bare:
            yield [heading.text for heading in above], pieces, line
        above, pieces, line = [*kept, part], [], part.line
