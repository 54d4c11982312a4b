"""Reads the cards of MyActivity.html as they come, and the HTML of an answer."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from memories import limits
from memories.errors import TooLargeError
from memories.imports.takeout import times

CARD_START = '<div class="outer-cell'
BLOCKS = {"p", "ul", "ol", "li", "pre", "blockquote", "table", "tr", "hr", "h1", "h2", "h3", "h4"}
CELLS = {"td", "th"}
UNSEEN = {"script", "style"}
# To an attached file, which lies beside the page, or to the Gem that was used.
NOTES_LINK = re.compile(r"(?!https?:)|https://gemini\.google\.com/gems")
NOTE = re.compile(r"Attached \d+ files?\.|\d+ generated images?\.|Audio included\.")
TAG_CHARS = 10  # What a tag counts for, so that a cell of nothing but tags fills up too.


class Activity(NamedTuple):
    """One thing that a person did in a Google product."""

    product: str
    title: str
    time: Any
    answer: str
    details: str  # Among them, a link to the chat.
    prompt: str = ""  # Unless it is in the title.


@dataclass
class Line:
    pieces: list[str] = field(default_factory=list)
    is_note: bool = False
    opens_block: bool = False

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()


class Cards:
    """A target for lxml's parser, which then builds no tree."""

    def __init__(self) -> None:
        self.finished: list[Activity] = []
        self.cells: dict[str, list[Line]] = {}
        self.lines = [Line()]  # Of the cell that is being read.
        self.links: list[str] = []
        self.is_unseen = False
        self.room = limits.IMPORT_STRING_CHARS

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.is_unseen = tag in UNSEEN
        if tag == "div":
            self._open(attributes.get("class", ""))
        elif self.room <= 0:
            return
        elif tag == "br" or tag in BLOCKS:
            self.lines.append(Line(opens_block=tag in BLOCKS))
        elif tag in CELLS:
            self.data(" ")
        elif tag == "a":
            address = attributes.get("href", "")[: limits.PATH_CHARS]
            self.links.append(address)
            self.lines[-1].is_note |= bool(NOTES_LINK.match(address))
        self.room -= TAG_CHARS

    def end(self, tag: str) -> None:
        self.is_unseen = False

    def data(self, text: str) -> None:
        if self.room > 0 and not self.is_unseen:
            self.lines[-1].pieces.append(text[: self.room])
            self.room -= len(text)

    def close(self) -> None:
        if "body" in self.cells:
            self.finished.append(_activity(self.cells, self.links))
        self.cells = {}
        self.links = []

    def _open(self, classes: str) -> None:
        if "outer-cell" in classes:
            self.close()
        elif "header-cell" in classes:
            self._open_cell("header")
        elif "content-cell" in classes and "caption" in classes:
            self._open_cell("caption")
            self.links = []  # Those in an answer may lead to other chats.
        elif "content-cell" in classes:
            self._open_cell("body")

    def _open_cell(self, name: str) -> None:
        """A second of a name, such as the one with a picture's preview, is not kept."""
        self.lines = [Line()]
        self.cells.setdefault(name, self.lines)
        self.room = limits.IMPORT_STRING_CHARS


def activities(pieces: Iterable[str]) -> Iterator[Activity]:
    cards = Cards()
    parser = _parser(cards)
    fed = 0
    for text in pieces:
        before, start, after = text.rpartition(CARD_START)
        if start:  # A parser keeps all that it was fed, so each piece gets a new one.
            parser.feed(before.encode(errors="replace"))
            parser.close()
            parser = _parser(cards)
            fed = 0
        fed += len(after)
        if fed > limits.ACTIVITY_CHARS:
            raise TooLargeError("One activity in this page is too large. Export it as JSON.")
        parser.feed((start + after).encode(errors="replace"))
        yield from cards.finished
        cards.finished.clear()
    parser.close()
    yield from cards.finished


def text_of(html: str) -> str:
    cards = Cards()
    parser = _parser(cards)
    parser.feed(html.encode(errors="replace"))
    parser.close()
    return _joined(cards.lines)


def _parser(cards: Cards) -> Any:
    parser = etree.HTMLParser(target=cards, encoding="utf-8", huge_tree=True)
    parser.feed(b"<html>")  # It can't be closed before it has had something.
    return parser


def _activity(cells: Mapping[str, list[Line]], links: list[str]) -> Activity:
    """A card's body is its title, notes on what was attached, the time, and then the answer."""
    body = cells["body"]
    plain = next((number for number, line in enumerate(body) if line.opens_block), len(body))
    dated = [number for number in range(1, plain) if times.looks_like_one(body[number].text)]
    at = max(dated, default=plain)
    time = None
    answer = body[at:]
    if dated:
        time = times.read(body[at].text)
        answer = body[at + 1 :]
    # The header may name a site that was visited. The caption opens with "Products:".
    caption = [line.text for line in cells.get("caption", [])]
    product = "".join(caption[1:2]) or _joined(cells.get("header", []))
    return Activity(product, _title(body[:at]), time, _joined(answer), " ".join(links + caption))


def _title(lines: list[Line]) -> str:
    kept = lines[:1]
    for line in lines[1:]:
        if line.is_note and line.text.startswith("-") and len(kept) > 1:
            kept.pop()  # "Attached 1 file.", in whichever language.
        if line.is_note or NOTE.fullmatch(line.text):
            break
        kept.append(line)
    return "\n".join(line.text for line in kept)


def _joined(lines: Iterable[Line]) -> str:
    return "\n".join(filter(None, (line.text for line in lines)))
