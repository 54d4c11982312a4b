"""Puts a footnote where it is referred to: at the file's end it would be in another passage."""

from collections import Counter
from collections.abc import Iterator

import regex
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

NOTE_CHARS = 1000
NOTE_COPIES = 20
REFERENCE = regex.compile(r"(\[\^[^\s\[\]]{1,50}\])")
DEFINITION = regex.compile(rf"{REFERENCE.pattern}:[ \t]*")


def definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Makes each a paragraph. CommonMark would take a note of one word for a link's address."""
    if not DEFINITION.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return silent or paragraph(state, start, end, silent)


def move(tokens: list[Token]) -> None:
    """A note that is very long, or referred to very often or never, stays where it is."""
    notes: dict[str, Token] = {}
    texts = []
    for token in tokens:
        if not token.children:
            continue
        first = token.children[0]
        if first.type == "text" and (found := DEFINITION.match(first.content)):
            notes.setdefault(found[1], token)
        else:
            texts.append(token)
    uses = Counter(
        label
        for token in texts
        for child in token.children or ()
        if child.type == "text"
        for label in REFERENCE.findall(child.content)
    )
    moved = {}
    for label, note in notes.items():
        if note.children and 0 < uses[label] <= NOTE_COPIES and len(note.content) <= NOTE_CHARS:
            note.children[0].content = DEFINITION.sub("", note.children[0].content, count=1)
            moved[label] = [_text(" ("), *note.children, _text(")")]
            note.children = []
    for token in texts:
        token.children = list(_with_notes(token.children or [], moved))


def _with_notes(children: list[Token], notes: dict[str, list[Token]]) -> Iterator[Token]:
    for child in children:
        if child.type != "text" or not notes:
            yield child
            continue
        for part in REFERENCE.split(child.content):
            yield from notes.get(part, [_text(part)])


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
