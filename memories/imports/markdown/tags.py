"""Tells HTML in Markdown from text in angle brackets, such as "Run SELECT on <table>".

A name alone doesn't tell. A tag is one that is closed, sets an attribute, or stands as tags do.
"""

import html
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import regex
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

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
KNOWN = BLOCKS | INLINE
TABLE_PARTS = ("caption", "colgroup", "col", "thead", "tbody", "tfoot", "tr", "th", "td")
PARENTS = dict.fromkeys(TABLE_PARTS, ("table",)) | {
    "li": ("ul", "ol"),
    "dt": ("dl",),
    "dd": ("dl",),
    "summary": ("details",),
}
TAG = regex.compile(
    r"<(?P<end>/?)(?P<name>\w++)"
    r"""(?:\s++[\w:-]++(?P<value>\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?)*+\s*+/?>"""
)
TAG_OR_BRACKET = regex.compile(f"{TAG.pattern}|<")
NO_WORDS_NEXT = regex.compile(r"[ \t]*+(?:[<\n]|\Z)")
NO_SPACE_NEXT = regex.compile(r"\S")
# Each ends before another of its kind begins, or it was never closed.
COMMENT = r"<!--(?:(?!<!--|-->).)*+-->"
ENCLOSED = r"<(?P<kind>{})(?=[\s>])(?:(?!</?(?P=kind)[\s>]).)*+</(?P=kind)>"
UNSEEN = regex.compile(f"(?is){COMMENT}|{ENCLOSED.format('script|style')}")
VERBATIM = regex.compile(f"(?is){COMMENT}|{ENCLOSED.format('script|style|pre')}")
VERBATIM_START = regex.compile(r"(?i)<!--|<(?:script|style|pre)\b")
HEADING_OR_FENCE = regex.compile(
    r"#{1,6}[ \t]|```|~~~|[^<\n]++\n {0,3}(?:=++|--++)[ \t]*+(?:\n|\Z)"
)
END_TAG = regex.compile(r"</(\w+)")


def html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In place of CommonMark's rule, by which HTML runs over headings, even to the file's end."""
    if state.is_code_block(start) or not _starts_html(state, start, interrupts=silent):
        return False
    if silent:
        return True
    is_verbatim = VERBATIM.match(state.src, _start_of(state, start))
    line = _line_after(state, start, end)
    while not is_verbatim and line < end and _continues_html(state, line):
        line = _line_after(state, line, end)
    state.line = line
    token = state.push("html_block", "", 0)
    token.map = [start, line]
    token.content = state.getLines(start, line, state.blkIndent, True)
    return True


def _start_of(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _starts_html(state: StateBlock, line: int, *, interrupts: bool) -> bool:
    if VERBATIM.match(state.src, _start_of(state, line)):
        return True
    tag = TAG.match(state.src, _start_of(state, line))
    if not tag or (name := tag["name"].lower()) not in KNOWN:
        return False
    if name in INLINE:
        return not interrupts and not state.src[tag.end() : state.eMarks[line]].strip()
    if "closed" not in state.env:
        state.env["closed"] = set(END_TAG.findall(state.src.lower()))
    may_be_tag = name in state.env["closed"] or name in PARENTS or name == "p" or tag["value"]
    return bool(may_be_tag or NO_WORDS_NEXT.match(state.src, tag.end()))


def _continues_html(state: StateBlock, line: int) -> bool:
    if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
        return False
    return not HEADING_OR_FENCE.match(state.src, _start_of(state, line))


def _line_after(state: StateBlock, line: int, end: int) -> int:
    """Past any comment or code that begins on this line: a "#" in those is no heading."""
    place = _start_of(state, line)
    while opening := VERBATIM_START.search(state.src, place, state.eMarks[line]):
        place = (VERBATIM.match(state.src, opening.start()) or opening).end()
        while state.eMarks[line] < place and line + 1 < end:
            line += 1
    return line + 1


@dataclass
class _Tag:
    found: regex.Match[str]
    paragraph: Token | None  # None in a block of HTML.
    is_markup: bool = False

    @property
    def name(self) -> str:
        return (self.found["name"] or "").lower()

    def is_before(self, pattern: regex.Pattern[str]) -> bool:
        return bool(pattern.match(self.found.string, self.found.end()))


def escape_text(tokens: list[Token]) -> None:
    """Leaves only real tags in the tokens' HTML. Comments, scripts and styles go."""
    sources = list(_html_tokens(tokens))
    for token, _ in sources:
        token.content = UNSEEN.sub("", token.content)
    tags = [
        _Tag(found, paragraph)
        for token, paragraph in sources
        for found in TAG_OR_BRACKET.finditer(token.content)
    ]
    _mark([tag for tag in tags if tag.name in KNOWN])
    in_order = iter(tags)

    def written(found: regex.Match[str]) -> str:
        if next(in_order).is_markup:
            return found[0]
        return html.escape(found[0])

    for token, _ in sources:
        token.content = TAG_OR_BRACKET.sub(written, token.content)


def _html_tokens(tokens: list[Token]) -> Iterator[tuple[Token, Token | None]]:
    for token in tokens:
        if token.type == "html_block":
            yield token, None
        yield from ((child, token) for child in token.children or () if child.type == "html_inline")


def _mark(tags: list[_Tag]) -> None:
    unclosed: dict[str, list[_Tag]] = defaultdict(list)
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        if tag.found["end"]:
            _close(tag, unclosed[tag.name])
            continue
        parents = [parent for name in PARENTS.get(tag.name, ()) for parent in unclosed[name][-1:]]
        has_parent = any(parent.is_markup for parent in parents)
        tag.is_markup = has_parent or _needs_no_end(tag) or _opens(tag, following)
        unclosed[tag.name].append(tag)


def _close(end: _Tag, unclosed: list[_Tag]) -> None:
    """What opens within a sentence must close in the same paragraph."""
    while unclosed:
        start = unclosed.pop()
        if start.is_markup or start.paragraph is None or start.paragraph is end.paragraph:
            start.is_markup = end.is_markup = True
            return
    end.is_markup = end.paragraph is None


def _needs_no_end(tag: _Tag) -> bool:
    in_block = tag.paragraph is None
    if tag.name == "br" or (tag.found["value"] and (in_block or tag.name in INLINE)):
        return True
    if tag.name == "p":
        return in_block and (tag.is_before(NO_SPACE_NEXT) or tag.is_before(NO_WORDS_NEXT))
    return in_block and tag.name in ("hr", "div", "center") and tag.is_before(NO_WORDS_NEXT)


def _opens(tag: _Tag, following: _Tag | None) -> bool:
    """As a table does that has its first row next."""
    if not following or tag.name not in PARENTS.get(following.name, ()):
        return False
    if tag.paragraph:
        return tag.paragraph.content.endswith(tag.found[0]) and following.paragraph is None
    return tag.is_before(NO_WORDS_NEXT) and following.paragraph is None
