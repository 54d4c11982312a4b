"""Reads a person's Markdown as memories: one to a list's item, a table's row or a few sentences.

Each starts with the headings and lead-ins that it stands under.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import regex

from memories.imports import lines, records
from memories.imports.dates import is_past
from memories.imports.entry import Entry, Hints
from memories.imports.markdown import markup, sectioning, titles
from memories.imports.markdown.cutting import COLONS, Piece
from memories.imports.notes import headings, note_outline, paragraphs, wrapping
from memories.imports.notes.note_outline import Cutter
from memories.language import people
from memories.search import sections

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
# A template's field that nobody has filled in.
UNFILLED = regex.compile(
    r"[^:]{1,40}: (?:[-–—?…]+|tbd"
    r"|[\[(<](?:your|optional|unknown|tbd|fill in|not (?:yet|set|stated|specified))\b"
    r"[^\])>]*[\])>])",
    regex.IGNORECASE,
)
CELLS = regex.compile(r" \|(?: |$)")


@dataclass(frozen=True)
class Note:
    line: int
    content: str
    at: str = ""  # As it is written.
    kind: str = ""
    is_announced: bool = False  # As an instruction, by its heading.
    problem: str = ""


def read(text: str, about: Sequence[str] = (), cut: Cutter = paragraphs.cut) -> list[Note]:
    """`about` is what the whole text stands under, such as a project's name or a day."""
    fields, text = titles.front_matter(records.STRAY.sub("", text))
    if loose := LOOSE_FIELDS.match(text):
        text = "\n" * loose[0].count("\n") + text[loose.end() :]
    stated = {name: str(value) for name, value in fields.items()}
    days = [day[0] for name in DATE_FIELDS if (day := headings.DAY.match(stated.get(name, "")))]
    about = [*about, *days[:1], titles.title_in(fields)]
    text = TYPED_BULLET.sub(r"\1- ", text)
    tree = markup.parse(text, fresh_lines=wrapping.fresh_lines(text))
    found = []
    parts = list(note_outline.parts(tree, text.split("\n"), cut))
    for above, pieces, line in sectioning.sections_of(parts):
        if not pieces and _is_a_rule(above[-1]):
            found.append(_note(Piece(above[-1], line), [*about, *above[:-1]]))
        for piece, following in zip_longest(pieces, pieces[1:]):
            if not (following and _only_leads_to(piece, following)):
                found.append(_note(piece, [*about, *above]))
    return found


def entries(found: list[Note], hints: Hints, *, within: str = "", at: Any = None) -> list[Entry]:
    """`within` names the text's place in its file, and `at` dates the notes that have no date."""
    line = "Line"
    if within:
        line = f"{within}, line"
    rows = []
    for note in found:
        row = {"content": note.content, "at": note.at or at, "kind": note.kind}
        rows.append((f"{line} {note.line}", row))
    made = records.read(rows, Hints(hints.date_order))  # Notes have no user_id.
    for number, note in enumerate(found):
        if note.problem:
            made[number] = Entry(made[number].place, problem=note.problem)
    return made


def unstamped(text: str) -> tuple[str, str]:
    """A date without brackets stays, since it may be a birthday or an appointment."""
    if text.startswith("[") and (stamped := lines.DATED.match(text)):
        return stamped["at"], text[stamped.start("content") :]
    return "", text


def stands_alone(text: str) -> bool:
    """Whether it needs no heading such as "Hobbies"."""
    return bool(lines.DATED.match(text)) or people.opens_with_speaker(text)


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
    is_whole = stands_alone(text)
    _, text = unstamped(text)
    if text.endswith(COLONS) and len(text.split()) <= RULE_WORDS + 1:
        return Note(piece.line, "", problem="It is a label with nothing after it.")
    if UNFILLED.fullmatch(text):
        return Note(piece.line, "", problem="It is a template's field that was not filled in.")
    needed = [_undated(one) for one in context]
    needed = [one for one in needed if not headings.only_frames(one)]
    is_announced = any(map(headings.announces_instructions, context))
    if is_whole or is_announced:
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
