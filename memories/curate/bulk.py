"""One action on any number of memories. It changes those that it applies to, and leaves the others."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from memories.access import Caller
from memories.curate import editing, forget
from memories.errors import NotFoundError, RefusedError
from memories.models import LIVE, Memory, Namespace, Review, Revision, Status
from memories.store import history, wording

ACTIONS = ("pin", "unpin", "pause", "resume", "trash", "restore", "tag", "untag", "forget")
# What can't be done in one statement is done one memory at a time.
ONE_BY_ONE = 2000

# By action: the memories that it applies to, its name in their history, and what it sets.
SWITCHES: dict[str, tuple[Q, str, dict[str, Any]]] = {
    "pin": (Q(pinned=False, status__in=editing.SWITCHABLE), "pinned", {"pinned": True}),
    "unpin": (Q(pinned=True), "unpinned", {"pinned": False}),
    "pause": (Q(status=Status.ACTIVE), "paused", {"status": Status.PAUSED}),
    "resume": (Q(status=Status.PAUSED), "resumed", {"status": Status.ACTIVE}),
    "trash": (~Q(status__in=[Status.TRASHED, Status.MERGED]), "trashed", {"status": Status.TRASHED}),
}


@dataclass
class Batch:
    caller: Caller
    namespace: Namespace
    changed: list[UUID] = field(default_factory=list)
    refused: dict[UUID, str] = field(default_factory=dict)
    # The namespace is locked between these, so they tell the batch's memories from all others.
    began: datetime = field(default_factory=timezone.now)
    ended: datetime = field(default_factory=timezone.now)

    def set(self, memories: QuerySet[Memory], action: str, **changes: Any) -> None:
        """`history.save` for all at once, where neither words nor uniqueness are at stake."""
        ids = list(memories.values_list("pk", flat=True))
        chosen = self.namespace.memories.filter(pk__in=ids)
        chosen.update(**changes, version=F("version") + 1, updated_at=timezone.now())
        history.record(list(chosen), action, self.caller.person)
        if "status" in changes:
            questions = Review.objects.filter(namespace=self.namespace, closed_at=None)
            questions.filter(Q(memory__in=ids) | Q(other__in=ids)).update(closed_at=timezone.now())
        self.changed += ids

    def each(self, memories: QuerySet[Memory], change: Callable[[Memory], object]) -> None:
        if memories.count() > ONE_BY_ONE:
            raise RefusedError(f"This takes up to {ONE_BY_ONE:,} memories at a time. Narrow the list first.")
        for memory in memories:
            try:
                change(memory)
            except RefusedError as error:
                self.refused[memory.pk] = str(error)
            else:
                self.changed.append(memory.pk)


def by_id(caller: Caller, memory_ids: Collection[UUID]) -> QuerySet[Memory]:
    memories = caller.memories().filter(pk__in=memory_ids)
    if memories.count() < len(set(memory_ids)):
        raise NotFoundError("There is no such memory.")
    return memories


@transaction.atomic
def apply(caller: Caller, action: str, memories: QuerySet[Memory], tag: str = "") -> Batch:
    """`memories` come from `by_id` or `browse`, and are of one layer."""
    namespaces = list(Namespace.objects.filter(pk__in=memories.values("namespace"))) or [caller.personal]
    if len(namespaces) > 1:
        raise RefusedError("Choose memories of one layer at a time.")
    [namespace] = namespaces
    if namespace.is_public:
        caller.require_moderator()
    namespace.lock()
    batch, memories = Batch(caller, namespace), memories.filter(namespace=namespace).order_by()
    if action in SWITCHES:
        applies, name, changes = SWITCHES[action]
        if action == "pin":
            editing.require_room_to_pin(namespace, memories.filter(applies).count())
        batch.set(memories.filter(applies), name, **changes)
    elif action == "restore":
        _restore(batch, memories.exclude(status__in=LIVE))
    elif action == "forget":
        batch.changed = list(memories.values_list("pk", flat=True))
        forget.forget(caller, memory_ids=batch.changed)
    else:
        _retag(batch, memories, wording.clean_tags([tag]), adding=action == "tag")
    batch.ended = timezone.now()
    return batch


def _restore(batch: Batch, memories: QuerySet[Memory]) -> None:
    before = Revision.objects.filter(memory=OuterRef("pk"), version=OuterRef("version") - 1).values("status")
    twins = batch.namespace.memories.filter(
        fingerprint=OuterRef("fingerprint"), scope=OuterRef("scope"), status__in=LIVE
    )
    plain = memories.filter(~Exists(twins), status=Status.TRASHED).exclude(expires_at__lte=timezone.now())
    for status in editing.SWITCHABLE:
        returning = plain.alias(before=Subquery(before)).filter(before=status).distinct("fingerprint", "scope")
        batch.set(returning, "restored", status=status)
    batch.each(memories, lambda memory: editing.restore(batch.caller, memory.pk))


def _retag(batch: Batch, memories: QuerySet[Memory], tags: list[str], *, adding: bool) -> None:
    if not tags:
        raise RefusedError("Type the tag first.")

    def retag(memory: Memory) -> None:
        others = [tag for tag in memory.tags if tag not in tags]
        editing.edit(batch.caller, memory.pk, tags=others + tags if adding else others)

    batch.each(memories.exclude(tags__contains=tags) if adding else memories.filter(tags__contains=tags), retag)
