"""Finds the instructions among notes, since their formats have no kinds."""

from dataclasses import replace

import regex

from memories import limits
from memories.errors import UnavailableError
from memories.imports.notes import headings
from memories.imports.notes.noting import Note
from memories.language import lessons
from memories.language.instructions import directions
from policies.models import INSTRUCTION

MOST_READ = 300  # Each is embedded while the person waits for the preview.
SURE_CHANCE = 0.6  # A wrong one would go with every message. About me offers some that are missed.
ANNOUNCED_CHANCE = 0.15  # Facts stand under "Instructions" too.
# What a model has noted about a person is not their own instruction.
REPORTED = regex.compile(r"(?:the )?user\b", regex.IGNORECASE)


def marked(found: list[Note], about: list[str]) -> list[Note]:
    """An instruction holds in every chat, so none is taken from notes about one day or matter."""
    if not all(map(headings.only_sorts, about)):
        return found
    possible = [note for note in _short(found) if not REPORTED.match(note.content)][:MOST_READ]
    if not possible:
        return found
    try:
        read = lessons.of_directions().read([note.content for note in possible])
    except UnavailableError:
        return found
    chosen = []
    for note, chances in zip(possible, read, strict=True):
        needed = SURE_CHANCE
        if note.is_announced:
            needed = ANNOUNCED_CHANCE
        if chances["standing"] + chances["manner"] >= needed:
            chosen.append(note)
    return _with_kind(found, chosen)


def all_marked(found: list[Note]) -> list[Note]:
    return _with_kind(found, _short(found))


def _short(found: list[Note]) -> list[Note]:
    plain = (note for note in found if not note.kind and not note.problem)
    return [note for note in plain if len(note.content) <= directions.MAX_CHARS]


def _with_kind(found: list[Note], chosen: list[Note]) -> list[Note]:
    """No more than go with a message, or they would push out one another."""
    changed = {note: replace(note, kind=INSTRUCTION) for note in chosen[: limits.INSTRUCTIONS]}
    return [changed.get(note, note) for note in found]
