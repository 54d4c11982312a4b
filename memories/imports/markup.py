"""Parses Markdown, and the HTML in it, into one tree: a table is a table in either spelling."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import count

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from memories import limits
from memories.errors import RefusedError

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(HEADINGS).union(
    ("p", "pre", "hr", "blockquote", "ul", "ol", "li", "dl", "dt", "dd", "details", "summary"),
    ("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
    ("div", "section", "article", "aside", "center", "figure", "figcaption"),
)
INLINE = frozenset().union(
    ("a", "img", "br", "b", "strong", "i", "em", "u", "s", "del", "strike", "ins", "mark"),
    ("code", "kbd", "tt", "sub", "sup", "small", "span", "font", "abbr", "colgroup", "col"),
)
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
UNSEEN = regex.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b[^<>]*>(?=.*\S).*?(?:</\1>|\Z)",
    regex.DOTALL | regex.IGNORECASE,
)
TAG_OR_BRACKET = regex.compile(
    r"""</?(\w++)(?:\s++[\w:-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?)*+\s*+/?>|<"""
)


@dataclass
class Node:
    tag: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node | str"] = field(default_factory=list)

    def elements(self) -> Iterator["Node"]:
        return (child for child in self.children if isinstance(child, Node))

    def number(self, attribute: str, default: int) -> int:
        value = self.attributes.get(attribute, "")
        if value.isdecimal() and len(value) < 10:
            return int(value)
        return default


def parse(text: str) -> Node:
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        if token.map:
            token.attrSet("data-line", token.map[0] + 1)
        if token.map and token.type == "html_block":
            token.content = f'<col data-line="{token.map[0] + 1}">{_known_tags(token.content)}'
        for child in token.children or ():
            if child.type == "html_inline":
                child.content = _known_tags(child.content)
            # One long address can be referred to any number of times.
            child.attrs = {
                name: value
                for name, value in child.attrs.items()
                if len(str(value)) <= ADDRESS_CHARS
            }
    builder = _Builder()
    builder.feed(parser.renderer.render(tokens, parser.options, {}))
    builder.close()
    return builder.open[0]


def _parser() -> MarkdownIt:
    """For one document. Its two rules match nothing, and only bound the work."""
    steps = count()

    def count_blocks(state: StateBlock, *_: object) -> bool:
        if len(state.tokens) > BLOCK_TOKENS:
            raise RefusedError(TOO_INTRICATE)
        return False

    def count_steps(*_: object) -> bool:
        if next(steps) > INLINE_STEPS:
            raise RefusedError(TOO_INTRICATE)
        return False

    # The parser drops what lies deeper than its own limit, so that must be above ours.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_DEPTH + 2}).enable("table")
    # A table tries the rules that may end a quotation, at each of its rows.
    parser.block.ruler.before("table", "count", count_blocks, {"alt": ["blockquote"]})
    parser.inline.ruler.before("text", "count", count_steps)
    return parser


def _known_tags(source: str) -> str:
    """Whatever else stands in angle brackets is text, as in "<your name>@example.com"."""

    def kept(found: regex.Match[str]) -> str:
        name = (found[1] or "").lower()
        if name in BLOCKS or name in INLINE:
            return found[0]
        return html.escape(found[0])

    return TAG_OR_BRACKET.sub(kept, UNSEEN.sub("", source))


class _Builder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Node("div", 1)]
        self.line = 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = Node(tag, self.line, {name: value or "" for name, value in attrs})
        node.line = self.line = node.number("data-line", self.line)
        while self._is_ended_by(tag):
            self.open.pop()
        self.open[-1].children.append(node)
        if tag not in EMPTY:
            self.open.append(node)
        if len(self.open) > limits.MARKDOWN_DEPTH:
            raise RefusedError(
                f"Line {self.line}: lists, quotations or tags are nested too deeply."
            )

    def _is_ended_by(self, tag: str) -> bool:
        last = self.open[-1].tag
        holds_no_blocks = last in INLINE or last == "p"
        return last in ENDS.get(tag, ()) or (tag in BLOCKS and holds_no_blocks)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == tag:
                del self.open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)
