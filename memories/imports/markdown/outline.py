"""Turns a document's tree into headings and pieces of plain text, in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from urllib.parse import unquote

from memories import limits
from memories.imports.markdown import cutting
from memories.imports.markdown.cutting import COLONS, Piece
from memories.imports.markdown.markup import ADDRESS_CHARS, STRUCK, WRAPPERS, Node
from memories.imports.markdown.tags import BLOCKS, HEADINGS
from memories.search import sections

BOLD_LEVEL = len(HEADINGS) + 2  # The level between is for a bold line above another.
BOLD_HEADING_CHARS = 100
LEAD_PIECES = 8  # How far back a lead-in may begin.
SPAN_CELLS = 20
SPAN_CHARS = 60
SPAN_COLUMNS = 50
LISTS = ("ul", "ol")
STRUCTURES = (*LISTS, "table", "pre", "dl", "details")
LABELS = ("summary", "dt")
MARKS = {"code": "`"} | dict.fromkeys(STRUCK, cutting.STRIKE)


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
        if _is_picture(node):
            # It parts nothing, but its description may be the warning.
            self.texts = [*(self.texts[-LEAD_PIECES:] or self.leads), *texts]
            return leads
        self.texts += texts
        self.announced = ()
        if texts[-1].endswith(COLONS) or _is_bold(node):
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
            leads, label, lead_in = (), cutting.lead_in(texts), _LeadIn()
        elif _holds(node, STRUCTURES):
            leads = label + lead_in.of_structure(node)
        else:
            leads = label + lead_in.of_prose(node, texts)
        yield from (under(leads, part) for part in parts)


def unwrapped(parent: Node) -> Iterator[Node]:
    for node in _blocks(parent):
        if node.tag in WRAPPERS and not _holds(node, LABELS):
            yield from unwrapped(node)
        else:
            yield node


def _holds(node: Node, tags: tuple[str, ...]) -> bool:
    return node.tag in tags or any(_holds(child, tags) for child in node.elements())


def _is_picture(node: Node | str) -> bool:
    if isinstance(node, str):
        return not node.strip()
    return node.tag == "figcaption" or all(map(_is_picture, node.children))


def _blocks(parent: Node) -> Iterator[Node]:
    """Text that stands loose between blocks is a paragraph."""
    line = parent.line
    for is_block, run in groupby(parent.children, _is_block):
        children = list(run)
        nodes = [child for child in children if isinstance(child, Node)]
        if nodes:
            line = nodes[0].line
        if is_block:
            yield from nodes
        else:
            yield Node("p", line, children=children)


def _is_block(child: Node | str) -> bool:
    return isinstance(child, Node) and child.tag in BLOCKS


def _heading(node: Node) -> Heading | None:
    if node.tag in HEADINGS and (text := _line(node)):
        level = HEADINGS.index(node.tag) + 1
        return Heading(level, sections.shortened(text, limits.TITLE_CHARS), node.line)
    if node.tag == "p" and _is_bold(node):
        text = _line(node)
        if 0 < len(text) <= BOLD_HEADING_CHARS and not text.endswith((".", "!", "。")):
            return Heading(BOLD_LEVEL, text, node.line)
    return None


def _is_bold(node: Node) -> bool:
    shown = [child for child in node.children if _raw(child).strip(" \n:：")]
    return len(shown) == 1 and isinstance(shown[0], Node) and shown[0].tag in ("b", "strong")


def _parts(node: Node) -> Iterator[Heading | Piece]:
    if heading := _heading(node):
        yield heading
        if heading.text != _line(node):
            yield from cutting.prose(text_of(node), node.line)
    elif node.tag in LISTS:
        yield from _list(node)
    elif node.tag == "table":
        yield from _table(node)
    elif node.tag == "pre":
        yield from cutting.code(_verbatim(node), node.line)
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
    for item in _blocks(node):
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


def _table(node: Node) -> Iterator[Piece]:
    """Rows are under the caption, the header, and the row that names their group."""
    caption: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    is_guess = False
    spanning: dict[int, list[str]] = {}
    rows = [row for row in _rows(node) if row.tag == "tr" or _line(row)]
    has_columns = any(len(list(row.elements())) > 1 for row in rows)
    for row in rows:
        cells = list(row.elements())
        text = _line(row)
        if row.tag == "tr" and text:
            text = " | ".join(_cells(cells, spanning))
        if not text:
            continue
        lead = (sections.shortened(text, cutting.WHOLE_CHARS),)
        is_header = {cell.tag for cell in cells} == {"th"}
        is_group = has_columns and _names_group(cells)
        if is_group:
            group = ()
            if is_guess:
                header = ()  # It was only the first row of the group before.
        yield from (piece.under(caption + header + group) for piece in cutting.row(text, row.line))
        if row.tag == "caption":
            caption = lead
        elif is_group:
            group = lead
        elif row.tag == "tr" and (is_header or not header):
            is_guess = bool(group) and not is_header
            header = header[:1] + lead


def _names_group(cells: list[Node]) -> bool:
    filled = [cell for cell in cells if _line(cell)]
    if len(filled) != 1 or filled[0] is not cells[0]:
        return False
    return len(cells) == 1 or _is_bold(cells[0])


def _rows(node: Node) -> Iterator[Node]:
    for child in _blocks(node):
        if child.tag in ("thead", "tbody", "tfoot"):
            yield from _rows(child)
        else:
            yield child


def _cells(cells: list[Node], spanning: dict[int, list[str]]) -> list[str]:
    """A cell that spans rows or columns is repeated in each, so the others stay in place."""
    texts: list[str] = []
    for cell in [*cells, None]:
        while spanning.get(len(texts)):
            texts.append(spanning[len(texts)].pop())
        if cell is None:
            break
        text = _line(cell)
        copy = sections.shortened(text, SPAN_CHARS)
        rows = min(cell.number("rowspan", 1), SPAN_CELLS)
        columns = min(cell.number("colspan", 1), SPAN_CELLS)
        if len(texts) > SPAN_COLUMNS:
            rows = columns = 1
        for shown in [text] + [copy] * (columns - 1):
            spanning[len(texts)] = [copy] * (rows - 1)
            texts.append(shown)
    return texts


def under(leads: tuple[str, ...], part: Heading | Piece) -> Heading | Piece:
    if isinstance(part, Piece):
        return part.under(leads)
    return part


def _marked(piece: Piece, first: str, others: str) -> Piece:
    text = first + piece.text.replace("\n", f"\n{others}")
    return replace(piece, text=text, leads=tuple(others + lead for lead in piece.leads))


def _line(node: Node) -> str:
    return " ".join(_raw(node).split())


def text_of(node: Node) -> str:
    lines = (" ".join(line.split()) for line in _raw(node).split("\n"))
    return "\n".join(filter(None, lines))


def _raw(node: Node | str) -> str:
    if isinstance(node, str):
        return node.replace("\n", " ")
    inner = "".join(map(_raw, node.children))
    if node.tag == "br" or node.tag in BLOCKS:
        return f"\n{inner}\n"
    if node.tag == "img":
        return node.attributes.get("alt", "")
    if node.tag == "a":
        return _link(inner, node.attributes.get("href", ""))
    if node.tag == "sup":
        return f"^{inner}"
    if not inner.strip():
        return inner
    mark = MARKS.get(node.tag, "")
    return f"{mark}{inner}{mark}"


def _link(text: str, address: str) -> str:
    address = address.removeprefix("mailto:")
    leads_elsewhere = 0 < len(address) <= ADDRESS_CHARS and not address.startswith("#")
    if leads_elsewhere and text.strip() not in (address, unquote(address)):
        return f"{text} ({address})"
    return text


def _verbatim(node: Node | str) -> str:
    if isinstance(node, str):
        return node
    if node.tag == "br":
        return "\n"
    inner = "".join(map(_verbatim, node.children))
    if node.tag in STRUCK:
        return f"{cutting.STRIKE}{inner}{cutting.STRIKE}"
    return inner
