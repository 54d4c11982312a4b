"""What changed from one revision to the next."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

from memories.models import Revision

# A word with the space after it. Scripts that use no spaces are compared by the character.
TOKEN = regex.compile(r"(?:\p{Han}|[^\W\p{Han}]+(?:['’]\p{L}+)?|\X)\s*")

Pieces = list[tuple[str, str]]  # Each is an HTML element's name (span, del or ins), and its text.


@dataclass(frozen=True)
class Change:
    revision: Revision
    fields: dict[str, Pieces]
    restorable: bool


def describe(revision: Revision, before: Revision | None, latest: Revision) -> Change:
    now = _wording(revision)
    fields = {}
    if before:
        then = _wording(before)
        for name, text in now.items():
            if text != then[name]:
                fields[name] = list(pieces(then[name], text))
    else:
        fields["Text"] = list(pieces(revision.content, revision.content))
    is_new_wording = not fields.keys().isdisjoint({"Text", "Title"})
    is_current = (revision.content, revision.title) == (latest.content, latest.title)
    return Change(revision, fields, restorable=is_new_wording and not is_current)


def pieces(old: str, new: str) -> Iterator[tuple[str, str]]:
    before = TOKEN.findall(old)
    after = TOKEN.findall(new)
    old_words = [token.strip() for token in before]
    new_words = [token.strip() for token in after]
    matcher = SequenceMatcher(None, old_words, new_words)
    for operation, start, end, new_start, new_end in matcher.get_opcodes():
        if operation == "equal":
            yield from _marked("span", after[new_start:new_end])
        if operation in ("replace", "delete"):
            yield from _marked("del", before[start:end])
        if operation in ("replace", "insert"):
            yield from _marked("ins", after[new_start:new_end])


def _marked(element: str, tokens: list[str]) -> Pieces:
    """The space after the last word stays outside the mark."""
    text = "".join(tokens)
    return [(element, text.rstrip()), ("span", text[len(text.rstrip()) :])]


def _wording(revision: Revision) -> dict[str, str]:
    kind = revision.kind.replace("_", " ")
    return {
        "Text": revision.content,
        "Title": revision.title,
        "Kind": kind,
        "Tags": ", ".join(revision.tags),
    }
