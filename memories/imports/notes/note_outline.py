"""A handbook's outline, for notes: only the paragraph right above a list leads it in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memories.imports import lines
from memories.imports.markdown import cutting, flattening, outline
from memories.imports.markdown.cutting import COLONS, Piece
from memories.imports.markdown.markup import Node
from memories.imports.markdown.outline import BOLD_LEVEL, Heading
from memories.imports.notes import headings, wrapping

ITALIC_LEVEL = BOLD_LEVEL + 1

Cutter = Callable[[str], list[str]]


@dataclass
class _Above:
    """What the blocks since the last heading mean for the next."""

    leads: tuple[str, ...] = ()  # For a list, a table or code.
    announced: tuple[str, ...] = ()  # By a colon, for the lines below it as far as a gap.
    ends_in_a_colon: bool = False
    is_a_list: bool = False


def parts(tree: Node, source: list[str], cut: Cutter) -> Iterator[Heading | Piece]:
    above = _Above()
    for node in outline.unwrapped(tree):
        text = " ".join(flattening.text_of(node).split("\n"))
        found = _heading(node, text) or list(outline.outline(Node("div", 1, children=[node])))
        if node.tag == "hr" or text == "§" or (found and isinstance(found[0], Heading)):
            above = _Above()
            yield from found
        elif found and node.tag != "p":
            above = _Above(above.leads, is_a_list=node.tag in outline.LISTS)
            yield from (outline.under(above.leads, part) for part in found)
        elif found:
            if above.is_a_list and _has_a_label(node, text):
                yield Heading(BOLD_LEVEL, "", node.line)  # The bold line above ruled only its list.
            follows_a_gap = not "".join(source[node.line - 2 : node.line - 1]).strip()
            announced = above.announced
            if text.endswith(COLONS) or (follows_a_gap and not above.ends_in_a_colon):
                announced = ()
            yield from (Piece(part, node.line, announced) for part in cut(text))
            above = _after(node, text, announced)


def _heading(node: Node, text: str) -> list[Heading | Piece]:
    """Those that a handbook would take for a paragraph."""
    if node.tag != "p":
        return []
    if headings.is_an_assistants(text):
        return [Heading(BOLD_LEVEL, text, node.line)]
    if _is_italic(node) and not wrapping.is_finished(text):
        return [Heading(ITALIC_LEVEL, text, node.line)]
    return []


def _after(node: Node, text: str, announced: tuple[str, ...]) -> _Above:
    if text.endswith(COLONS):
        return _Above((text,), (text,), ends_in_a_colon=True)
    # A dated memory leads nothing in, nor does a template that explains itself in italics.
    if lines.DATED.match(text) or (_is_italic(node) and not cutting.NEGATION.search(text)):
        return _Above(announced, announced)
    return _Above((*announced, text), announced)


def _is_italic(node: Node) -> bool:
    shown = [child for child in node.children if isinstance(child, Node) or child.strip(" \n:")]
    return len(shown) == 1 and isinstance(shown[0], Node) and shown[0].tag in ("i", "em")


def _has_a_label(node: Node, text: str) -> bool:
    first = node.children[0]
    is_bold = isinstance(first, Node) and first.tag in ("b", "strong")
    return is_bold and bool(wrapping.LABEL.match(text))
