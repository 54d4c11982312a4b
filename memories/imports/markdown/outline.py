"""Turns a document's tree into headings and pieces of plain text, in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memories import limits
from memories.imports.markdown import cutting, tables
from memories.imports.markdown.cutting import COLONS, Piece
from memories.imports.markdown.flattening import is_bold, is_picture, line_of, text_of, verbatim
from memories.imports.markdown.markup import WRAPPERS, Node
from memories.imports.markdown.tags import HEADINGS
from memories.search import sections

BOLD_LEVEL = len(HEADINGS) + 2  # The level between is for a bold line above another.
BOLD_HEADING_CHARS = 100
LEAD_PIECES = 8  # How far back a lead-in may begin.
LISTS = ("ul", "ol")
STRUCTURES = (*LISTS, "table", "pre", "dl", "details")
LABELS = ("summary", "dt")


@dataclass(frozen=True)
class Heading:
    level: float
    text: str
    line: int


@dataclass
class _LeadIn:
    """The text since the last heading, list, table or code. It leads the next of those in."""

    texts: list[str] = field(default_factory=list)
    leads: tuple[str, ...] = ()  # Of the last list, which may go on after an interruption.
    announced: tuple[str, ...] = ()  # By a colon or in bold, for the next paragraph.

    def of_structure(self, node: Node) -> tuple[str, ...]:
        goes_on = node.tag == "ol" and node.number("start", 1) > 1
        if goes_on and self.leads:
            leads = self.leads + cutting.lead_in(self.texts[-1:])
        else:
            leads = self.leads = cutting.lead_in(self.texts[-LEAD_PIECES:]) or self.leads
        self.texts, self.announced = [], ()
        return leads

    def of_prose(self, node: Node, texts: list[str]) -> tuple[str, ...]:
        leads = self.announced
        if is_picture(node):
            # It parts nothing, but its description may be the warning.
            self.texts = [*(self.texts[-LEAD_PIECES:] or self.leads), *texts]
            return leads
        self.texts += texts
        self.announced = ()
        if texts[-1].endswith(COLONS) or is_bold(node):
            self.announced = cutting.lead_in(texts[-1:])
        return leads


def outline(parent: Node) -> Iterator[Heading | Piece]:
    label: tuple[str, ...] = ()
    lead_in = _LeadIn()
    for node in unwrapped(parent):
        parts = list(_parts(node))
        texts = [part.text for part in parts]
        if not parts:
            continue
        if isinstance(parts[0], Heading) and node.tag in ("p", *HEADINGS):
            lead_in = _LeadIn()
            if not parent.is_closed:
                label = ()
            leads = label
        elif node.tag in LABELS:
            lead_in = _LeadIn()
            label = cutting.lead_in(texts)
            leads = ()
        elif node.holds(STRUCTURES):
            leads = label + lead_in.of_structure(node)
        else:
            leads = label + lead_in.of_prose(node, texts)
        yield from (under(leads, part) for part in parts)


def unwrapped(parent: Node) -> Iterator[Node]:
    for node in parent.blocks():
        if node.tag in WRAPPERS and not node.holds(LABELS):
            yield from unwrapped(node)
        else:
            yield node


def _heading(node: Node) -> Heading | None:
    if node.tag in HEADINGS and (text := line_of(node)):
        level = HEADINGS.index(node.tag) + 1
        return Heading(level, sections.shortened(text, limits.TITLE_CHARS), node.line)
    if node.tag == "p" and is_bold(node):
        text = line_of(node)
        if 0 < len(text) <= BOLD_HEADING_CHARS and not text.endswith((".", "!", "。")):
            return Heading(BOLD_LEVEL, text, node.line)
    return None


def _parts(node: Node) -> Iterator[Heading | Piece]:
    if heading := _heading(node):
        yield heading
        if heading.text != line_of(node):
            yield from cutting.prose(text_of(node), node.line)
    elif node.tag in LISTS:
        yield from _list(node)
    elif node.tag == "table":
        yield from tables.pieces(node)
    elif node.tag == "pre":
        yield from cutting.code(verbatim(node), node.line)
    elif node.tag == "blockquote":
        yield from (_marked(piece, "> ", "> ") for piece in _pieces(node))
    elif node.tag in ("p", *LABELS, *HEADINGS):
        yield from cutting.prose(text_of(node), node.line)
    else:
        yield from outline(node)


def _pieces(node: Node) -> Iterator[Piece]:
    """Inside a list or a quotation, a heading rules only to the end of that."""
    above: list[Heading] = []
    for part in outline(node):
        if isinstance(part, Heading):
            above = [heading for heading in above if heading.level < part.level]
            yield Piece(part.text, part.line, tuple(heading.text for heading in above))
            above.append(part)
        else:
            yield part.under(tuple(heading.text for heading in above))


def _list(node: Node) -> Iterator[Piece]:
    number = node.number("start", 1) - 1
    parent: tuple[str, ...] = ()
    for item in node.blocks():
        pieces = list(_pieces(Node("div", item.line, children=[item])))
        if item.tag in LISTS:
            # HTML often has an inner list after its item, not in it.
            yield from (_marked(piece, "  ", "  ").under(parent) for piece in pieces)
            continue
        if item.tag == "li":
            number = item.number("value", number + 1)
        if not pieces:
            continue
        marker = "- "
        if node.tag == "ol":
            marker = f"{number}. "
        first, *others = pieces
        yield _marked(first, marker, "  ")
        opening = sections.shortened(first.text, cutting.WHOLE_CHARS)
        parent = (marker + opening.replace("\n", "\n  "),)
        for piece in others:
            # What the item's first line leads in is under that line already.
            leads = tuple(lead for lead in piece.leads if not cutting.says(opening, lead))
            yield _marked(replace(piece, leads=leads), "  ", "  ").under(parent)


def under(leads: tuple[str, ...], part: Heading | Piece) -> Heading | Piece:
    if isinstance(part, Piece):
        return part.under(leads)
    return part


def _marked(piece: Piece, first: str, others: str) -> Piece:
    text = first + piece.text.replace("\n", f"\n{others}")
    return replace(piece, text=text, leads=tuple(others + lead for lead in piece.leads))
