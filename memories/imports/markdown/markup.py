"""Parses Markdown, and the HTML in it, into one tree: a table is a table in either spelling."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import count, groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from memories import limits
from memories.errors import RefusedError
from memories.imports.markdown import footnotes, tags
from memories.imports.markdown.tags import BLOCKS, HEADINGS, INLINE

SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")
ADDRESS_CHARS = 300
# A long manual needs a fraction of either. They end a file of nothing but brackets in seconds.
BLOCK_TOKENS = 60_000
INLINE_STEPS = 150_000
TOO_INTRICATE = "It has too many paragraphs, cells or marks for one document. Split it."
EMPTY = ("br", "hr", "img", "col")
# HTML lets these go without their end tags: the next of their kind ends them.
ENDS = {
    "li": ("li",),
    "dt": ("dt", "dd"),
    "dd": ("dt", "dd"),
    "td": ("td", "th"),
    "th": ("td", "th"),
    "tr": ("td", "th", "tr"),
    "tbody": ("td", "th", "tr", "thead"),
}
WRAPPERS = ("div", "section", "article", "aside", "center", "figure")
STRUCK = ("s", "del", "strike")


@dataclass
class Node:
    tag: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node | str"] = field(default_factory=list)
    is_closed: bool = False

    @property
    def is_markdown(self) -> bool:
        return "data-line" in self.attributes

    def elements(self) -> Iterator["Node"]:
        return (child for child in self.children if isinstance(child, Node))

    def blocks(self) -> Iterator["Node"]:
        """Text that stands loose between blocks is a paragraph."""
        line = self.line
        for is_block, run in groupby(self.children, _is_block):
            children = list(run)
            nodes = [child for child in children if isinstance(child, Node)]
            if nodes:
                line = nodes[0].line
            if is_block:
                yield from nodes
            else:
                yield Node("p", line, children=children)

    def holds(self, tags: tuple[str, ...]) -> bool:
        return self.tag in tags or any(child.holds(tags) for child in self.elements())

    def number(self, attribute: str, default: int) -> int:
        value = self.attributes.get(attribute, "")
        if value.isdecimal() and len(value) < 10:
            return int(value)
        return default


def _is_block(child: Node | str) -> bool:
    return isinstance(child, Node) and child.tag in BLOCKS


def parse(text: str, fresh_lines: Collection[int] = ()) -> Node:
    """Each of the `fresh_lines`, counted from 0, ends the paragraph above it."""
    parser = _parser(fresh_lines)
    tokens = parser.parse(text)
    tags.escape_text(tokens)
    for token in tokens:
        if token.map:
            token.attrSet("data-line", token.map[0] + 1)
        if token.map and token.type == "html_block":
            token.content = f'<col data-line="{token.map[0] + 1}">{token.content}'
        for child in token.children or ():
            # One long address can be referred to any number of times.
            child.attrs = {
                name: value
                for name, value in child.attrs.items()
                if len(str(value)) <= ADDRESS_CHARS
            }
    footnotes.move(tokens)
    builder = _Builder()
    builder.feed(parser.renderer.render(tokens, parser.options, {}))
    builder.close()
    return builder.open[0]


def _parser(fresh_lines: Collection[int]) -> MarkdownIt:
    """For one document. Its two counting rules match nothing, and only bound the work."""
    steps = count()

    def count_blocks(state: StateBlock, *_: object) -> bool:
        if len(state.tokens) > BLOCK_TOKENS:
            raise RefusedError(TOO_INTRICATE)
        return False

    def count_steps(*_: object) -> bool:
        if next(steps) > INLINE_STEPS:
            raise RefusedError(TOO_INTRICATE)
        return False

    def starts_afresh(state: StateBlock, line: int, _end: int, ends_another: bool) -> bool:
        is_in_an_item = 0 < state.blkIndent <= state.sCount[line]
        return ends_another and line in fresh_lines and not is_in_an_item

    # The parser drops what lies deeper than its own limit, so that must be above ours.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_DEPTH + 2}).enable("table")
    # A table tries the rules that may end a quotation, at each of its rows.
    parser.block.ruler.before("table", "count", count_blocks, {"alt": ["blockquote"]})
    parser.inline.ruler.before("text", "count", count_steps)
    ends = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", tags.html_block, {"alt": ends})
    parser.block.ruler.before("reference", "footnote", footnotes.definition, {"alt": ends})
    parser.block.ruler.before("paragraph", "fresh", starts_afresh, {"alt": ["paragraph"]})
    return parser


class _Builder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Node("div", 1)]
        self.line = 1
        self.is_struck = False  # By a tag around whole blocks.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = Node(tag, self.line, {name: value or "" for name, value in attrs})
        node.line = self.line = node.number("data-line", self.line)
        if tag in HEADINGS and node.is_markdown:
            self._end_html()
        while self._is_ended_by(tag):
            ended = self.open.pop()
            self.is_struck |= ended.tag in STRUCK
        self.open[-1].children.append(node)
        if tag not in EMPTY:
            self.open.append(node)
        if len(self.open) > limits.MARKDOWN_DEPTH:
            raise RefusedError(
                f"Line {self.line}: lists, quotations or tags are nested too deeply."
            )

    def _end_html(self) -> None:
        """A table, a list or code in HTML would make a Markdown heading a part of its text."""
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].is_markdown:
                return
            if self.open[depth].tag not in (*WRAPPERS, *STRUCK, "details"):
                del self.open[depth:]

    def _is_ended_by(self, tag: str) -> bool:
        last = self.open[-1].tag
        holds_no_blocks = last in INLINE or last == "p"
        return last in ENDS.get(tag, ()) or (tag in BLOCKS and holds_no_blocks)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == tag:
                self.open[depth].is_closed = True
                del self.open[depth:]
                return
        if tag in STRUCK:
            self.is_struck = False

    def handle_data(self, data: str) -> None:
        if self.is_struck and data.strip():
            self.open[-1].children.append(Node("s", self.line, children=[data]))
        else:
            self.open[-1].children.append(data)
