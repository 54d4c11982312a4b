"""Takes a passage apart, so that its text is recognised however a file is cut next time."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import regex

from memories.curate.documents import digest
from memories.imports import faq
from memories.imports.markdown.cutting import COLONS
from memories.imports.markdown.sectioning import Passage
from memories.language import sentences
from memories.models.document import Slot
from memories.search import sections

LINE_OR_CODE = regex.compile(
    r"^[ >]*(?:(?:-|\d+\.) )?```\n.*?\n[ >]*```$|[^\n]+", regex.M | regex.S
)
MARKER = regex.compile(r"^[ >]*(?:(?:-|\d+\.) )?")
ITEM = regex.compile(r"(?:> )*(?:- |\d+\. | )")
MARK_CHARS = 16


@dataclass(eq=False)
class Statement:
    """A sentence of prose, a list's item, a table's row or a block of code."""

    text: str
    is_prose: bool
    gap: str = "\n"  # Between it and the statement before.
    leads: list["Statement"] = field(default_factory=list)  # What it can't be read without.

    @cached_property
    def marks(self) -> dict[str, int]:
        """A digest of each of its sentences, with the sentence's length."""
        lines = (MARKER.sub("", line) for line in self.text.split("\n"))
        parts = (part for line in lines for part in sentences.BOUNDARY.split(line))
        return {mark(part): len(part) for part in parts if part.strip("` ")}

    @property
    def depth(self) -> int:
        return len(self.text) - len(self.text.lstrip(" >"))


class Parsed:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.question = ""
        body = _body(passage)
        if entry := faq.ENTRY.match(passage.content):
            self.question = entry[0].splitlines()[-2].removeprefix("Q: ")
            body = passage.content[entry.end() :]
        self.body = body
        self.head = passage.content.removesuffix(body)
        # A FAQ's rows share a section, so there the question says what a passage is about.
        self.topic = mark(self.question or passage.section)

    @cached_property
    def statements(self) -> list[Statement]:
        return _statements(self.body)

    @cached_property
    def marks(self) -> list[str]:
        return [mark for statement in self.statements for mark in statement.marks]

    def with_only(self, wanted: Collection[Statement]) -> Passage:
        body = gap = ""
        for statement in self.statements:
            if gap != "\n":
                gap = statement.gap
            if statement in wanted:
                body += gap + statement.text
                gap = ""
        return replace(self.passage, content=self.head + body.lstrip())


def slot(memory_id: str, passage: Passage) -> Slot:
    parsed = Parsed(passage)
    return Slot(
        id=memory_id,
        digest=digest(passage.content),
        line=passage.line,
        topic=parsed.topic,
        marks=parsed.marks,
    )


def mark(text: str) -> str:
    return digest(" ".join(text.casefold().split()).rstrip(".!?:;。"))[:MARK_CHARS]


def _body(passage: Passage) -> str:
    first, _, rest = passage.content.partition("\n")
    if not rest:  # It may be headings alone, and then the last is what it says.
        return first.rpartition(sections.SEPARATOR)[2]
    # A section that was shortened no longer spells out the line of headings.
    if "…" in passage.section and sections.SEPARATOR in first:
        return rest
    return sections.body(passage.content, passage.section)


def _statements(body: str) -> list[Statement]:
    """The prose since the last list, table or code leads the next of those in."""
    found: list[Statement] = []
    lead_in: list[Statement] = []
    items: list[Statement] = []
    header: list[Statement] = []
    for line in LINE_OR_CODE.findall(body):
        is_code, is_item = "\n" in line, bool(ITEM.match(line))
        is_row = " | " in line and not is_code
        if not is_row:
            header = []
        if is_code or is_item or is_row:
            statement = Statement(line, is_prose=False)
            items = [item for item in items if item.depth < statement.depth]
            statement.leads = [*lead_in, *items, *header]
            items.append(statement)
            if is_row and not is_item and not header:
                header = [statement]
            found.append(statement)
            continue
        if items:
            lead_in, items = [], []
        for sentence in _sentences(line):
            sentence.leads = [lead for lead in lead_in if lead.text.endswith(COLONS)]
            lead_in.append(sentence)
            found.append(sentence)
    return found


def _sentences(line: str) -> list[Statement]:
    parts = [part for part in sentences.BOUNDARY.split(line) if part]
    found = [Statement(part, is_prose=True, gap=" ") for part in parts]
    for first in found[:1]:
        first.gap = "\n"
    return found
