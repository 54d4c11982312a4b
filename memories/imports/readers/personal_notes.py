"""MEMORY.md, CLAUDE.md, USER.md and their kin, and pasted text with their structure."""

from pathlib import PurePosixPath

import regex

from memories import limits
from memories.imports import lines
from memories.imports.entry import Entry, Hints
from memories.imports.markdown import markup, titles
from memories.imports.notes import headings, instructions, noting, structure
from memories.imports.readers import whole
from memories.imports.readers.reader import File, Reader
from memories.models import Import

AGENTS_FILES = ("user", "claude", "claude.local", "agents", "gemini")
AGENTS_FOLDERS = frozenset({"memory", "memories"})
NO_NAME = regex.compile(r"[a-zA-Z]?[\d_-]*")
LIST_BYTES = 200_000  # A longer list may be too much for the parser, so it needs a reason.


def recognises(file: File) -> bool:
    text = whole.unfenced(file.head)
    if listed := structure.listed_in(text):
        return structure.is_needed(listed)
    looks_like_it = file.suffix in markup.SUFFIXES or structure.has_headings(text)
    return (looks_like_it and file.size <= LIST_BYTES) or structure.is_needed(text)


def read(file: File, hints: Hints) -> list[Entry]:
    text = whole.text_of(file, most=limits.DOCUMENT_BYTES)
    remarks = []
    if file.suffix not in markup.SUFFIXES and (listed := structure.listed_in(text)):
        remarks = [one for one in lines.read(text, hints) if one.problem == lines.OUTSIDE]
        text = listed
    about = _about(file, text)
    found = instructions.marked(noting.read(text, about), about)
    return noting.entries(found, hints) + remarks


def is_an_agents(path: PurePosixPath) -> bool:
    """Whether it holds memories, in a zip of a folder that has other things too."""
    path = PurePosixPath(str(path).casefold())
    is_named = path.stem in AGENTS_FILES or not AGENTS_FOLDERS.isdisjoint(path.parts)
    return is_named and path.suffix in markup.SUFFIXES and "node_modules" not in path.parts


def _about(file: File, text: str) -> list[str]:
    """The day of a daily note, or the subject of a zip's file such as people/mia.md."""
    if day := headings.DAY.search(file.path.stem):
        return [day[0]]
    has_a_title = text.lstrip().startswith("# ")
    if len(file.beside) > 1 and not has_a_title and not NO_NAME.fullmatch(file.path.stem):
        return [titles.title_from(file.path.name)]
    return []


READER = Reader(
    "notes in Markdown",
    Import.Format.TEXT,
    recognises,
    read,
    found_at="MEMORY.md, USER.md, CLAUDE.md or AGENTS.md, in your agent's folder, such as "
    "~/.claude. Send one file, or a zip of several.",
)
