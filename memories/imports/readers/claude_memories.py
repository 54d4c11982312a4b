"""The memories in Claude's export: a summary, one for each project, and files by subject."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import regex

from memories.errors import RefusedError
from memories.imports.dates import is_past
from memories.imports.entry import Entry, Hints, require_one_owner
from memories.imports.jsonstream import items
from memories.imports.jsonstream.values import as_id, as_object
from memories.imports.markdown import titles
from memories.imports.notes import headings, instructions, noting, paragraphs
from memories.imports.readers.reader import File, Reader
from memories.models import Import
from memories.search import sections

PARTS = frozenset({"conversations_memory", "project_memories", "memory_files"})
NAME_CHARS = 80
# A project that is named by its first words, right before those words.
STUTTER = regex.compile(r"^Project “([^”…]+)…?”: (?=\1)")


def recognises(file: File) -> bool:
    return any(not PARTS.isdisjoint(account) for account in file.first_items)


def read(file: File, hints: Hints) -> Iterator[Entry]:
    accounts = [account for account in items.read(file.open) if isinstance(account, dict)]
    ids = {str(account.get("account_uuid") or "") for account in accounts}
    require_one_owner(ids, hints.user_id)  # A team's export holds every member's.
    for account in accounts:
        if hints.user_id in ("", account.get("account_uuid")):
            yield from _account(account, _project_names(file), hints)


def _account(account: dict[str, Any], names: dict[str, str], hints: Hints) -> Iterator[Entry]:
    yield from _entries("Memory", account.get("conversations_memory"), [], hints)
    projects = account.get("project_memories")
    if isinstance(projects, dict):
        for number, (project_id, text) in enumerate(projects.items(), 1):
            name = names.get(project_id) or _described(text)
            yield from _entries(f"Project {number}", text, [_project(name)], hints)
    if isinstance(account.get("memory_files"), list):
        for number, kept in enumerate(account["memory_files"], 1):
            yield from _file(f"File {number}", kept, names, hints)


def _file(place: str, kept: Any, names: dict[str, str], hints: Hints) -> list[Entry]:
    if not isinstance(kept, dict):
        return [Entry(place, problem="It is not a file of memories.")]
    path = PurePosixPath("/", str(kept.get("path") or ""))
    about = []
    if path.is_relative_to("/projects") and len(path.parts) > 3:
        about.append(_project(names.get(path.parts[2]) or path.parts[2][:8]))
    if path.stem:
        about.append(titles.title_from(path.name))
    at = kept.get("updated_at")
    if not is_past(at):
        at = None
    return _entries(place, kept.get("content"), about, hints, at)


def _entries(place: str, text: Any, about: list[str], hints: Hints, at: Any = None) -> list[Entry]:
    if not isinstance(text or "", str):
        return [Entry(place, problem="It is not text.")]
    try:
        found = instructions.marked(noting.read(text or "", about), about)
        found = [replace(note, content=STUTTER.sub("Project: ", note.content)) for note in found]
        return noting.entries(found, hints, within=place, at=at)
    except RefusedError as error:
        return [Entry(place, problem=str(error))]


def _project(name: str) -> str:
    return f"Project “{sections.shortened(name, NAME_CHARS)}”"


def _described(text: Any) -> str:
    """A project's memory opens by saying what it is, which must do where its name is unknown."""
    written = (line.strip("#-* \t") for line in str(text).split("\n"))
    first = next((line for line in written if not headings.only_frames(line)), "unnamed")
    return paragraphs.opening(first).rstrip(".")


def _project_names(file: File) -> dict[str, str]:
    """By their ids, from the other files of the export. Those also hold projects' documents."""
    names: dict[str, str] = {}
    for other in file.beside:
        if other.path.match("projects.json") or other.path.match("projects/*.json"):
            with suppress(RefusedError):
                projects = map(as_object, items.slimmed(other.open, {"docs": lambda _: ()}))
                names |= {as_id(one.get("uuid")): as_id(one.get("name")) for one in projects}
    return names


READER = Reader(
    "Claude's memories",
    Import.Format.JSON,
    recognises,
    read,
    found_at="Settings › Privacy › Export data. Send the zip, or its memories.json. Or paste the "
    "text under Settings › Capabilities › Memory.",
    names=("memories.json", "memories/*.json"),
)
