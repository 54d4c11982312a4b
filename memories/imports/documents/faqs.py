"""Reads a FAQ as a document, so that importing it again updates it."""

from pathlib import PurePosixPath

from memories.errors import RefusedError
from memories.imports import encoding, faq, records, table
from memories.imports.entry import Hints
from memories.imports.exports.archive import Item
from memories.imports.markdown import titles
from memories.imports.markdown.sectioning import Passage, Reading
from memories.models import Status
from memories.search import sections

HEAD_BYTES = 4 * table.HEAD_CHARS
# The columns that can keep a row from the layer's readers.
WITHHOLDING = ("status", "scope", "localonly")


def is_table(path: PurePosixPath) -> bool:
    return path.suffix.casefold() in table.SUFFIXES


def is_faq(data: bytes) -> bool:
    try:
        header = table.find_header(encoding.decode(data[:HEAD_BYTES]))
    except RefusedError:
        return False
    return bool(header and header.is_faq)


def read(text: str, name: str) -> tuple[Reading, dict[int, str]]:
    """With the reasons for leaving lines out."""
    header = table.find_header(text)
    if not header or not header.is_faq:
        raise RefusedError('No columns are named "question" and "answer".')
    found, left_out = table.by_line(text, header)
    title = titles.title_from(name)
    passages = []
    for line, cells in found.items():
        row = faq.Row.of(cells)
        if problem := row.problem or _withheld(cells):
            left_out[line] = problem
        else:
            section = sections.name([title, *row.headings])
            passages += [Passage(section, content, line) for content in row.passages()]
    return Reading(title, passages), left_out


def _withheld(cells: dict[str, str]) -> str:
    given = {name: cells[name] for name in WITHHOLDING if cells.get(name)}
    if not given:
        return ""
    [entry] = records.read([("", given | {"content": "A row"})], Hints())
    item = entry.value
    if isinstance(item, Item) and (item.local_only or item.scope or item.status != Status.ACTIVE):
        return "It is paused, local-only or kept apart, so it is not for everyone."
    return entry.problem
