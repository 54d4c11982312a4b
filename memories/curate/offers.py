"""Offers to make instructions of the ordinary memories that read as such."""

from collections.abc import Collection
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from memories.access import Caller
from memories.curate import editing
from memories.errors import UnavailableError
from memories.language.instructions import directions
from memories.models import Memory, Status
from memories.search import finding
from policies.models import INSTRUCTION

MOST_READ = 100  # Those that lie nearest to instructions, however many memories there are.


def waiting(caller: Caller) -> list[Memory]:
    """Newest first. It goes by the stored vectors, so nothing is embedded."""
    namespace = caller.personal
    if INSTRUCTION not in namespace.policy.in_force.allowed_kinds:
        return []
    try:
        nearest = finding.nearest(finding.Reach(namespace), directions.bearing(), MOST_READ)
    except UnavailableError:  # The examples can't be embedded, which is no reason to fail a page.
        return []
    near = _open_to_offer(caller).filter(pk__in=[memory.pk for memory, _ in nearest])
    return [
        memory
        for memory in near.defer(None).defer("recall_embedding", "terms").order_by("-last_said_at")
        if directions.reads_as_one(memory.content, np.asarray(memory.embedding, np.float32))
    ]


@transaction.atomic
def accept(caller: Caller, memory_ids: Collection[UUID]) -> int:
    """Tells how many it made. Each keeps its date, so of two that contradict, the later holds."""
    caller.personal.lock()
    offered = [memory for memory in waiting(caller) if memory.pk in memory_ids]
    for memory in reversed(offered):
        editing.save_and_settle(caller, memory, "made an instruction", {"kind": INSTRUCTION})
    return len(offered)


@transaction.atomic
def dismiss(caller: Caller, memory_ids: Collection[UUID]) -> int:
    caller.personal.lock()
    return _open_to_offer(caller).filter(pk__in=memory_ids).update(stays_ordinary=True)


def _open_to_offer(caller: Caller) -> QuerySet[Memory]:
    active = caller.personal.memories.filter(status=Status.ACTIVE, stays_ordinary=False)
    return active.exclude(kind=INSTRUCTION)
