"""MEMORY.md, CLAUDE.md, USER.md and their kin, and pasted text with their structure."""

from pathlib import PurePosixPath

from memories import limits
from memories.imports import headings, lines, markdown, notes, standing, structure
from memories.imports.entry import Entry, Hints
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import

SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdc")
LIST_BYTES = 200_000  # A longer list may be too much for the parser, so it needs a reason.


def recognises(file: File) -> bool:
    text = whole.unfenced(file.head)
    if listed := structure.listed_in(text):
        return structure.is_needed(listed)
    looks_like_it = file.suffix in SUFFIXES or structure.has_headings(text)
    return (looks_like_it and file.size <= LIST_BYTES) or structure.is_needed(text)


def read(file: File, hints: Hints) -> list[Entry]:
    text = whole.text_of(file, most=limits.DOCUMENT_BYTES)
    remarks = []
    if file.suffix not in SUFFIXES and (listed := structure.listed_in(text)):
        remarks = [one for one in lines.read(text, hints) if one.problem == lines.OUTSIDE]
        text = listed
    about = _about(file.path, text)
    found = standing.marked(notes.read(text, about), about)
    return notes.entries(found, hints) + remarks


def _about(path: PurePosixPath, text: str) -> list[str]:
    """The day of a daily note, or the subject of a folder's file such as people/mia.md."""
    if day := headings.DAY.search(path.stem):
        return [day[0]]
    has_a_title = text.lstrip().startswith("# ")
    if len(path.parts) > 1 and not has_a_title:
        return [markdown.title_from(path.name)]
    return []


READER = Reader(
    "notes in Markdown",
    Import.Format.TEXT,
    recognises,
    read,
    found_at="MEMORY.md, USER.md, CLAUDE.md or AGENTS.md, in your agent's folder, such as "
    "~/.claude. Send one file, or a zip of several.",
)
