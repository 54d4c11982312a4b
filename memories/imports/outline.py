"""Turns a document's tree into headings and pieces of plain text, in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import unquote

from memories import limits
from memories.imports import cutting
from memories.imports.cutting import Piece
from memories.imports.markup import ADDRESS_CHARS, BLOCKS, HEADINGS, Node
from memories.search import sections

BOLD_LEVEL = len(HEADINGS) + 2  # The level between is for a bold line above another.
BOLD_HEADING_CHARS = 100
LEAD_CHARS = 400
SPAN_CELLS = 20
SPAN_CHARS = 60
SPAN_COLUMNS = 50
COLONS = (":", "：")
LISTS = ("ul", "ol")
LABELS = ("summary", "dt")
MARKS = {"code": "`", "s": "~~", "del": "~~", "strike": "~~"}


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    line: int


def outline(parent: Node) -> Iterator[Heading | Piece]:
    label: tuple[str, ...] = ()
    lead = ""
    for node in _blocks(parent):
        if heading := _heading(node):
            label, lead = (), ""
            yield heading
            continue
        parts = list(_parts(node))
        if node.tag in LABELS:
            label = ()
        leads = label
        if lead and (node.tag in (*LISTS, "table") or lead.endswith(COLONS)):
            leads = (*label, lead)
        yield from (_under(leads, part) for part in parts)
        if parts and node.tag in LABELS:
            label, lead = (_lead(parts[0].text),), ""
        elif parts and node.tag == "p":
            lead = _lead(cutting.last_sentence(parts[-1].text))
        elif parts:
            lead = ""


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
    if node.tag in HEADINGS and 0 < len(text := _line(node)) <= limits.TITLE_CHARS:
        return Heading(HEADINGS.index(node.tag) + 1, text, node.line)
    if node.tag == "p" and _is_bold(node):
        text = _line(node)
        if 0 < len(text) <= BOLD_HEADING_CHARS and not text.endswith((".", "!", "。")):
            return Heading(BOLD_LEVEL, text, node.line)
    return None


def _is_bold(node: Node) -> bool:
    shown = [child for child in node.children if _raw(child).strip(" \n:：")]
    return len(shown) == 1 and isinstance(shown[0], Node) and shown[0].tag in ("b", "strong")


def _parts(node: Node) -> Iterator[Heading | Piece]:
    if node.tag in LISTS:
        yield from _list(node)
    elif node.tag == "table":
        yield from _table(node)
    elif node.tag == "pre":
        yield from cutting.code(_verbatim(node), node.line)
    elif node.tag == "blockquote":
        yield from (_marked(piece, "> ", "> ") for piece in _pieces(node))
    elif node.tag in ("p", *LABELS, *HEADINGS):
        yield from cutting.prose(_text(node), node.line)
    else:
        yield from outline(node)


def _pieces(node: Node) -> Iterator[Piece]:
    """Inside a list or a quotation, a heading rules only to the end of that."""
    leads: tuple[str, ...] = ()
    for part in outline(node):
        if isinstance(part, Heading):
            leads = (part.text,)
            yield Piece(part.text, part.line)
        else:
            yield part.under(leads)


def _list(node: Node) -> Iterator[Piece]:
    number = node.number("start", 1)
    for item in _blocks(node):
        pieces = list(_pieces(Node("div", item.line, children=[item])))
        if not pieces:
            continue
        marker = "- "
        if node.tag == "ol":
            marker = f"{number}. "
        number += 1
        first, *others = pieces
        yield _marked(first, marker, "  ")
        for piece in others:
            # What the item's first line leads in is under that line already.
            leads = tuple(lead for lead in piece.leads if not first.text.endswith(lead))
            inner = _marked(replace(piece, leads=leads), "  ", "  ")
            yield inner.under((marker + _lead(first.text),))


def _table(node: Node) -> Iterator[Piece]:
    header: tuple[str, ...] = ()
    spanning: dict[int, list[str]] = {}
    for row in _rows(node):
        cells = list(row.elements())
        text = _line(row)
        if row.tag == "tr" and text:
            text = " | ".join(_cells(cells, spanning))
        yield from (piece.under(header) for piece in cutting.row(text, row.line))
        if text and row.tag == "tr" and {cell.tag for cell in cells} == {"th"}:
            header = (*header[:1], _lead(text))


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


def _under(leads: tuple[str, ...], part: Heading | Piece) -> Heading | Piece:
    if isinstance(part, Piece):
        return part.under(leads)
    return part


def _marked(piece: Piece, first: str, others: str) -> Piece:
    text = first + piece.text.replace("\n", f"\n{others}")
    return replace(piece, text=text, leads=tuple(others + lead for lead in piece.leads))


def _lead(text: str) -> str:
    return sections.shortened(text, LEAD_CHARS)


def _line(node: Node) -> str:
    return " ".join(_raw(node).split())


def _text(node: Node) -> str:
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
    return "".join(map(_verbatim, node.children))
