"""Reads a person's Markdown as memories: one to a list's item, a table's row or a few sentences.

Each starts with the headings and lead-ins that it stands under.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import regex

from memories.imports import (
    cutting,
    headings,
    lines,
    markdown,
    markup,
    outline,
    paragraphs,
    records,
    wrapping,
)
from memories.imports.cutting import COLONS, Piece
from memories.imports.dates import is_past
from memories.imports.entry import Entry, Hints
from memories.imports.markup import Node
from memories.imports.outline import Heading
from memories.language import people
from memories.search import sections

ITALIC_LEVEL = outline.BOLD_LEVEL + 1
RULE_WORDS = 4  # A heading this long, with nothing under it, may be a rule itself.
DATE_FIELDS = ("updated", "updated_at", "modified", "date", "created", "created_at")
# Agents write front matter that is no YAML, with a colon in its description.
LOOSE_FIELDS = regex.compile(r"\nname: .*\n(?:[a-z_]+:.*\n|[ \t].*\n)+")
TYPED_BULLET = regex.compile(r"^([ \t]*)(?:[•·●◦▪‣\uf0b7][ \t]*|[–—][ \t]+)", regex.MULTILINE)
MARKER = regex.compile(r"^[\s>]*(?:(?:-|\d+\.) [\s>]*)*")
OPEN_BOX = "[ ] "
TICKED_BOX = regex.compile(r"^\[[xX]\] ")
CLAUDES_MARK = regex.compile(r"\[(?:stated|observed|inferred|implied)\]:? *", regex.IGNORECASE)
WIKI_LINK = regex.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
CELLS = regex.compile(r" \|(?: |$)")


@dataclass(frozen=True)
class Note:
    line: int
    content: str
    at: str = ""  # As it is written.
    kind: str = ""
    is_announced: bool = False  # As an instruction, by its heading.
    problem: str = ""


def read(text: str, about: Sequence[str] = ()) -> list[Note]:
    """`about` is what the whole text stands under, such as a project's name or a day."""
    fields, text = markdown.front_matter(records.STRAY.sub("", text))
    if loose := LOOSE_FIELDS.match(text):
        text = "\n" * loose[0].count("\n") + text[loose.end() :]
    stated = {name: str(value) for name, value in fields.items()}
    days = [day[0] for name in DATE_FIELDS if (day := headings.DAY.match(stated.get(name, "")))]
    about = [*about, *days[:1], markdown.title_in(fields)]
    text = TYPED_BULLET.sub(r"\1- ", text)
    tree = markup.parse(text, fresh_lines=wrapping.fresh_lines(text))
    found = []
    for above, pieces, line in markdown.sections_of(list(_parts(tree, text.split("\n")))):
        if not pieces and _is_a_rule(above[-1]):
            found.append(_note(Piece(above[-1], line), [*about, *above[:-1]]))
        for piece, following in zip_longest(pieces, pieces[1:]):
            if not (following and _only_leads_to(piece, following)):
                found.append(_note(piece, [*about, *above]))
    return found


def entries(found: list[Note], hints: Hints, *, within: str = "", at: Any = None) -> list[Entry]:
    """`within` names the text's place in its file, and `at` dates the notes that have no date."""
    rows = []
    for note in found:
        row = {"content": note.content, "at": note.at or at, "kind": note.kind}
        rows.append((f"{within}, line {note.line}" if within else f"Line {note.line}", row))
    return [
        Entry(entry.place, problem=note.problem) if note.problem else entry
        # The hint's user_id is for formats that have one.
        for note, entry in zip(found, records.read(rows, Hints(hints.date_order)), strict=True)
    ]


def unstamped(text: str) -> tuple[str, str]:
    """A date without brackets stays, since it may be a birthday or an appointment."""
    if text.startswith("[") and (stamped := lines.DATED.match(text)):
        return stamped["at"], text[stamped.start("content") :]
    return "", text


def _parts(tree: Node, source: list[str]) -> Iterator[Heading | Piece]:
    """As a handbook's outline, but that only the paragraph right above a list leads it in."""
    leads: tuple[str, ...] = ()
    announced: tuple[str, ...] = ()  # By a colon, for the lines below it.
    is_first_announced = False
    for node in outline.unwrapped(tree):
        parts = list(outline.outline(Node("div", node.line, children=[node])))
        text = " ".join(outline.text_of(node).split("\n"))
        if node.tag == "hr" or text == "§" or (parts and isinstance(parts[0], Heading)):
            leads = announced = ()
            yield from parts
        elif node.tag != "p":
            announced = ()
            yield from (outline.under(leads, part) for part in parts)
        elif _is_italic(node) and not wrapping.is_finished(text):
            leads = announced = ()
            yield Heading(ITALIC_LEVEL, text, node.line)
        elif parts:
            follows_a_gap = not "".join(source[node.line - 2 : node.line - 1]).strip()
            if text.endswith(COLONS) or (follows_a_gap and not is_first_announced):
                announced = ()
            yield from (Piece(part, node.line, announced) for part in paragraphs.cut(text))
            leads = announced
            if not _is_an_aside(node, text):
                leads = (*announced, text)
            if is_first_announced := text.endswith(COLONS):
                announced = leads


def _is_italic(node: Node) -> bool:
    shown = [child for child in node.children if isinstance(child, Node) or child.strip(" \n:")]
    return len(shown) == 1 and isinstance(shown[0], Node) and shown[0].tag in ("i", "em")


def _is_an_aside(node: Node, text: str) -> bool:
    """It leads nothing in: a dated memory, or a template that explains itself in italics."""
    if lines.DATED.match(text):
        return not text.endswith(COLONS)
    return _is_italic(node) and not cutting.NEGATION.search(text)


def _is_a_rule(heading: str) -> bool:
    return len(heading.split()) >= RULE_WORDS and not headings.only_sorts(_undated(heading))


def _only_leads_to(piece: Piece, following: Piece) -> bool:
    """Such as "Never do:" or a table's header, all of which the next memory holds."""
    text = _plain(piece.text)
    is_held = any(paragraphs.as_lead_in(_plain(lead)) == text for lead in following.leads)
    is_announcement = text.endswith(COLONS) and headings.only_frames(text)
    return is_announcement or (is_held and not wrapping.is_finished(text))


def _note(piece: Piece, above: list[str]) -> Note:
    *context, text = (_plain(one) for one in [*above, *piece.leads, piece.text])
    if context and " | " in context[-1] and " | " in text:
        text = _row(header=context.pop(), row=text)
    kind = ""
    if text.startswith(OPEN_BOX):
        kind, text = "todo", text.removeprefix(OPEN_BOX)
    text = TICKED_BOX.sub("Done: ", text)
    at = next(filter(None, map(_date_of, [text, *reversed(context)])), "")
    stands_alone = bool(lines.DATED.match(text)) or people.opens_with_speaker(text)
    _, text = unstamped(text)
    if text.endswith(COLONS) and len(text.split()) <= RULE_WORDS + 1:
        return Note(piece.line, "", problem="It is a label with nothing after it.")
    needed = [_undated(one) for one in context]
    needed = [one for one in needed if not headings.only_frames(one)]
    is_announced = any(map(headings.announces_instructions, context))
    if stands_alone or is_announced:
        needed = [one for one in needed if not headings.only_sorts(one)]
    return Note(piece.line, _under(needed, text), at, kind, is_announced)


def _plain(text: str) -> str:
    """Without the marks of lists, which the outline gives."""
    marker = MARKER.match(text)
    if marker and text.startswith("```", marker.end()):
        margin = regex.compile(rf"\n[ >]{{0,{marker.end()}}}")
        return margin.sub("\n", text[marker.end() :])
    text = " ".join(MARKER.sub("", text).split())
    return WIKI_LINK.sub(r"\1", CLAUDES_MARK.sub("", text)).strip()


def _row(header: str, row: str) -> str:
    names, cells = CELLS.split(header), CELLS.split(row)
    if len(names) != len(cells):
        return f"{header}\n{row}"
    return "; ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell)


def _date_of(text: str) -> str:
    """Of a stamp such as "[2024-03-10]", or of a day that it starts or ends with."""
    if stamp := unstamped(text)[0]:
        return stamp
    day = headings.DAY.match(text)
    if not day and headings.only_dates(text):
        day = headings.DAY.search(text)
    if day and is_past(day[0]):
        return day[0]
    return ""


def _undated(heading: str) -> str:
    """A day's heading has done its work once it dates the memory."""
    _, heading = unstamped(heading)
    if _date_of(heading) and headings.only_dates(heading):
        return ""
    return heading


def _under(context: list[str], text: str) -> str:
    written = ""
    distinct = {one.casefold().rstrip(":："): one for one in context}.values()
    for one in map(paragraphs.as_lead_in, distinct):
        if wrapping.is_finished(one):
            written += f"{one} "
        else:
            written += one.rstrip(":： ") + sections.SEPARATOR
    if written.endswith(sections.SEPARATOR):
        written = written.removesuffix(sections.SEPARATOR) + ": "
    if written and text.startswith("```"):
        return f"{written.rstrip()}\n{text}"
    return written + text
