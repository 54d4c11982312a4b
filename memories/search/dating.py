"""Gives a memory the date of its event, and keeps that true as the memory changes.

"Next Friday" counts from the day when those words were said, not from a later edit or merge.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from memories.language.times import events
from memories.language.times.days import Period
from memories.language.times.events import Event
from memories.models import Memory

FIELDS = ("event_from", "event_until", "event_yearly")


def fill(memory: Memory) -> None:
    """One that has a date keeps it, since the day that it was counted from is not stored."""
    if memory.event_from:
        return
    said_at = memory.last_said_at
    if memory.hand_edited and memory.version > 1:
        said_at = _first_written(memory, events.wording(memory.content)) or said_at
    for name, value in _read(memory, memory.content, said_at).items():
        setattr(memory, name, value)


def after(memory: Memory, changes: dict[str, Any]) -> dict[str, Any]:
    """FIELDS as they should be after these changes, which have not been made yet."""
    if changes.keys() & FIELDS or not changes.keys() & {"content", "at", "last_said_at"}:
        return {}
    content = changes.get("content", memory.content)
    said_at = changes.get("last_said_at", memory.last_said_at)
    is_going_back = said_at < memory.last_said_at  # As an undo does.
    if "content" in changes and "at" not in changes and not is_going_back:
        wording = events.wording(content)
        if memory.event_from and wording == events.wording(memory.content):
            return {}
        said_at = _written_before(memory, content) or said_at
    return _read(memory, content, said_at)


def said_again(memory: Memory, repeat: Memory, *, rewords: bool) -> dict[str, Any]:
    """The same "on Friday", said a week later, is another Friday."""
    is_later = repeat.last_said_at > memory.last_said_at
    if rewords or (is_later and events.wording(memory.content) == events.wording(repeat.content)):
        return _fields(_event_of(repeat))
    return {}


def of_merge(whole: Memory, parts: Sequence[Memory]) -> dict[str, Any]:
    """Its parts' dates, if it names a time in their words."""
    their_words = {word for part in parts for word in events.wording(part.content)}
    event = events.united([event for event in map(_event_of, parts) if event])
    if event and their_words == set(events.wording(whole.content)):
        return _fields(event)
    return {}


def _written_before(memory: Memory, content: str) -> datetime | None:
    """For a text that is brought back from its history."""
    if memory.revisions.filter(content=content).exists():
        return _first_written(memory, events.wording(content))
    return None


def _first_written(memory: Memory, wording: list[str]) -> datetime | None:
    """When a text of it first named a time in these words."""
    if not wording:
        return None
    for revision in memory.revisions.order_by("version"):
        if events.wording(revision.content) == wording:
            if revision.version == 1:
                return memory.at
            return revision.created_at
    return None


def _read(memory: Memory, content: str, said_at: datetime) -> dict[str, Any]:
    if memory.section:  # A document's "on Monday" is not the Monday after its import.
        return _fields(None)
    return _fields(events.told_of(content, memory.day_of(said_at)))


def _event_of(memory: Memory) -> Event | None:
    if memory.event_from and memory.event_until:
        return Event(Period(memory.event_from, memory.event_until), memory.event_yearly)
    return None


def _fields(event: Event | None) -> dict[str, Any]:
    if not event:
        return {"event_from": None, "event_until": None, "event_yearly": False}
    return {
        "event_from": event.period.first,
        "event_until": event.period.last,
        "event_yearly": event.yearly,
    }
