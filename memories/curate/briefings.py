"""The record of what each answer was given. Words are looked up by id, so forgetting reaches it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from pydantic_core import to_jsonable_python

from memories.access import Caller, Right
from memories.models import Briefing, Memory, Revision
from memories.recall.given import Given, Why

DAYS = 30


@dataclass(frozen=True)
class Recalled:
    memory: Memory  # As it is now.
    then: Revision | None  # As it was given, if it has changed and its history may be read.
    why: Why


@dataclass(frozen=True)
class Record:
    recalled: list[Recalled]
    gone: int  # Those that are erased since, or in a team that the person has left.


def keep(
    caller: Caller,
    answer_id: str,
    given: Sequence[Given],
    *,
    chat_id: str = "",
    expects_turn: bool = False,
) -> None:
    caller.personal.briefings.create(
        answer_id=answer_id,
        chat_id=chat_id,
        given=to_jsonable_python(given),
        expects_turn=expects_turn,
    )


def of_answer(caller: Caller, answer_id: str) -> list[Briefing]:
    return list(caller.personal.briefings.filter(answer_id=answer_id))


def read(caller: Caller, briefings: Sequence[Briefing]) -> Record:
    """A memory that was given twice has its first reason."""
    entries: dict[UUID, dict[str, Any]] = {}
    for briefing in briefings:
        for entry in briefing.given:
            entries.setdefault(UUID(entry["id"]), entry)
    memories = caller.memories().in_bulk(entries)
    changed = {
        pk: entries[pk]["version"]
        for pk, memory in memories.items()
        if memory.version != entries[pk]["version"] and caller.may(Right.INSPECT, memory.namespace)
    }
    revisions = Revision.objects.filter(memory__in=changed, version__in=changed.values())
    then = {each.memory_id: each for each in revisions if changed[each.memory_id] == each.version}
    recalled = [
        Recalled(memories[pk], then.get(pk), Why(entry["why"]))
        for pk, entry in entries.items()
        if pk in memories
    ]
    return Record(recalled, gone=len(entries) - len(recalled))


def drop_old() -> None:
    Briefing.objects.filter(created_at__lt=timezone.now() - timedelta(days=DAYS)).delete()
