"""A shared layer as an author sees it: what they have sent there, and withdrawing that."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories.access import Caller
from memories.curate import erasure, fates, forget
from memories.errors import (
    ConflictError,
    NotFoundError,
)
from memories.models import (
    Memory,
    Seconding,
    Status,
)
from memories.store import history, seconding
from policies.models import Layer

LISTED = (Status.PENDING, Status.ACTIVE, Status.REJECTED)


def suggestions(caller: Caller, layer: str = Layer.PUBLIC) -> QuerySet[Memory]:
    """Those under the caller's name, newest first. A rejected one has the moderator's `reason`."""
    namespace = caller.namespace(layer)
    own = caller.memories().filter(namespace=namespace, author=caller.personal.owner_id)
    return own.filter(status__in=LISTED).order_by("-created_at", "pk")


def sent(caller: Caller, layer: str = Layer.PUBLIC) -> list[Memory]:
    """All that the caller has suggested, whatever has become of it, which its `reason` says.

    Those that someone else had suggested first are shown in the caller's own words.
    """
    namespace = caller.namespace(layer)
    found = [*suggestions(caller, layer), *fates.out_of_use(caller, namespace)]
    seconded = Seconding.objects.filter(author=caller.person, memory__namespace=namespace)
    for own in seconded.select_related("memory__namespace"):
        memory = own.memory
        if memory.status != Status.ACTIVE:
            for name, value in seconding.as_sent(own).items():
                setattr(memory, name, value)
        memory.at = memory.last_said_at = memory.created_at = own.at
        found.append(memory)
    for memory in found:
        memory.reason = fates.REASONS.get(memory.status, memory.reason)
    return sorted(found, key=lambda memory: memory.created_at, reverse=True)


def withdrawable(caller: Caller, own: Collection[Memory]) -> set[UUID]:
    """Of `sent`. An entry that was approved is no longer its author's to erase."""
    unused = {memory.pk for memory in own if memory.status != Status.ACTIVE}
    approved = Memory.objects.filter(history.was_approved(), pk__in=unused, author=caller.person)
    return unused - set(approved.values_list("pk", flat=True))


@transaction.atomic
def withdraw(caller: Caller, memory_id: UUID) -> None:
    """Erases one's own suggestion, unless it has been approved."""
    caller.personal.lock()
    namespace = caller.shared_layer(memories=memory_id)
    namespace.lock()
    own = sent(caller, namespace.key)
    suggestion = next((memory for memory in own if str(memory.pk) == str(memory_id)), None)
    if not suggestion:
        raise NotFoundError("There is no such suggestion.")
    if not withdrawable(caller, [suggestion]):
        raise ConflictError("This has been approved. Report it to have it changed or removed.")
    if suggestion.author != caller.person:
        suggestion.secondings.filter(author=caller.person).delete()
    elif suggestion.status in LISTED:
        forget.forget(caller, memory_ids=[memory_id])
    else:  # It was deleted while it waited, so `forget` would not find it among theirs.
        history.audit(suggestion, "forgotten", caller.person)
        erasure.take_back(namespace.memories.filter(pk=memory_id))
