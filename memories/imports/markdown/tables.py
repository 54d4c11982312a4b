"""Turns a table into pieces of plain text, a row to each."""

from collections.abc import Iterator

from memories.imports.markdown import cutting
from memories.imports.markdown.cutting import Piece
from memories.imports.markdown.flattening import is_bold, line_of
from memories.imports.markdown.markup import Node
from memories.search import sections

SPAN_CELLS = 20
SPAN_CHARS = 60
SPAN_COLUMNS = 50


def pieces(node: Node) -> Iterator[Piece]:
    """Rows are under the caption, the header, and the row that names their group."""
    caption: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    is_guess = False
    spanning: dict[int, list[str]] = {}
    rows = [row for row in _rows(node) if row.tag == "tr" or line_of(row)]
    has_columns = any(len(list(row.elements())) > 1 for row in rows)
    for row in rows:
        cells = list(row.elements())
        text = line_of(row)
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
    filled = [cell for cell in cells if line_of(cell)]
    if len(filled) != 1 or filled[0] is not cells[0]:
        return False
    return len(cells) == 1 or is_bold(cells[0])


def _rows(node: Node) -> Iterator[Node]:
    for child in node.blocks():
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
        text = line_of(cell)
        copy = sections.shortened(text, SPAN_CHARS)
        rows = min(cell.number("rowspan", 1), SPAN_CELLS)
        columns = min(cell.number("colspan", 1), SPAN_CELLS)
        if len(texts) > SPAN_COLUMNS:
            rows = columns = 1
        for shown in [text] + [copy] * (columns - 1):
            spanning[len(texts)] = [copy] * (rows - 1)
            texts.append(shown)
    return texts
