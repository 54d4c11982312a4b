"""Which imports brought a memory, and what each did to one that was here before."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from pydantic_core import to_jsonable_python

from memories.models import Arrival, Memory


def record(job_id: UUID, memory_ids: Iterable[UUID], *, made: bool) -> None:
    rows = (Arrival(job_id=job_id, memory_id=memory_id, made=made) for memory_id in memory_ids)
    Arrival.objects.bulk_create(rows, ignore_conflicts=True)


def made_by(job_id: UUID) -> list[UUID]:
    """A list, since Postgres may take a new import for a row or two, and join each with each."""
    return list(Arrival.objects.filter(job=job_id, made=True).values_list("memory", flat=True))


def record_changes(job_id: UUID, memory: Memory, changes: dict[str, Any]) -> None:
    """Call it before the memory is changed."""
    arrival, _ = Arrival.objects.get_or_create(job_id=job_id, memory=memory)
    for name, new in changes.items():
        old, _ = arrival.changes.get(name, (getattr(memory, name), None))
        arrival.changes[name] = to_jsonable_python([old, new])
    arrival.save(update_fields=["changes"])


def hand_over(arrival: Arrival, *, to: Arrival) -> None:
    """Undoing the later import then takes back the changes of both."""
    for name, (old, new) in arrival.changes.items():
        _, newest = to.changes.get(name, (old, new))
        to.changes[name] = [old, newest]
    to.save(update_fields=["changes"])


def values_before(arrival: Arrival) -> dict[str, Any]:
    """The earlier values of the fields that are still as the import left them."""
    values = {}
    for name, (old, new) in arrival.changes.items():
        field: Any = Memory._meta.get_field(name)
        if getattr(arrival.memory, name) == field.to_python(new):
            values[name] = field.to_python(old)
    return values
