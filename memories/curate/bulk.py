"""One action on any number of memories. It changes those that it applies to, and leaves others."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from memories.access import Caller, Right
from memories.curate import editing, forget
from memories.errors import ConflictError, NotFoundError, RefusedError
from memories.models import ACCEPTED, LIVE, Memory, Namespace, Revision, Status
from memories.store import history, lifecycle, moves, wording

ACTIONS = ("pin", "unpin", "pause", "resume", "trash", "restore", "tag", "untag", "forget")
RETAG = "retag"  # Undoes tag or untag: each memory gets the tags that it had just before.
MOVES = {"pause": moves.PAUSE, "resume": moves.RESUME, "trash": moves.TRASH}
# Why an action leaves a memory as it is.
PASSED_OVER = {
    "pin": "pinned already, or not in use",
    "unpin": "not pinned",
    "pause": "paused already, or not in use",
    "resume": "not paused",
    "trash": "in the trash already, or part of a merged memory",
    "restore": "there was nothing to restore",
    "tag": "tagged so already",
    "untag": "not tagged so",
}
LIST_CHANGED = "The list has changed since you opened it. Look at it again, then choose."
# What can't be done in one statement is done one memory at a time.
ONE_BY_ONE = 2000


@dataclass
class Batch:
    caller: Caller
    namespace: Namespace
    changed: list[UUID] = field(default_factory=list)
    refused: dict[UUID, str] = field(default_factory=dict)
    # The namespace is locked between these, so they tell the batch's memories from all others.
    began: datetime = field(default_factory=timezone.now)
    ended: datetime = field(default_factory=timezone.now)
    chosen: int = 0

    @property
    def passed_over(self) -> int:
        """How many the action did not apply to."""
        return self.chosen - len(self.changed) - len(self.refused)

    def move(self, memories: QuerySet[Memory], act: moves.Move, to: str = "") -> None:
        rows = self._only(memories)
        if act == moves.TRASH:
            rows = rows.only(*lifecycle.READ_TO_TRASH)
        chosen = list(rows)
        lifecycle.move(chosen, act, self.caller.person, to=to)
        self.changed += [memory.pk for memory in chosen]

    def pin(self, memories: QuerySet[Memory], action: str, *, pinned: bool) -> None:
        chosen = self._only(memories)
        chosen.update(pinned=pinned, version=F("version") + 1, updated_at=timezone.now())
        history.record(list(chosen), action, self.caller.person)
        self.changed += [memory.pk for memory in chosen]

    def each(self, memories: QuerySet[Memory], change: Callable[[Memory], object]) -> None:
        if memories.count() > ONE_BY_ONE:
            raise RefusedError(
                f"This takes up to {ONE_BY_ONE:,} memories at a time. Narrow the list first."
            )
        for memory in memories:
            try:
                change(memory)
            except RefusedError as error:
                self.refused[memory.pk] = str(error)
            else:
                self.changed.append(memory.pk)

    def _only(self, memories: QuerySet[Memory]) -> QuerySet[Memory]:
        """The same memories, even after the change has made them miss the caller's filter."""
        return self.namespace.memories.filter(pk__among=list(memories.values_list("pk", flat=True)))


def by_id(caller: Caller, memory_ids: Collection[UUID]) -> QuerySet[Memory]:
    memories = caller.memories().filter(pk__among=memory_ids)
    if memories.count() < len(set(memory_ids)):
        raise NotFoundError("There is no such memory.")
    return memories


@transaction.atomic
def apply(
    caller: Caller,
    action: str,
    memories: QuerySet[Memory],
    tag: str = "",
    *,
    tags: Collection[str] = (),
    expected: int | None = None,
) -> Batch:
    """`memories` come from `by_id` or `browse`, and are of one layer.

    With `expected`, it refuses if there are now more or fewer of them.
    """
    namespace = _namespace_of(caller, memories)
    caller.require(Right.CHANGE, namespace)
    if action == "forget":  # It locks the caller's own namespace too, and that comes first.
        caller.personal.lock()
    namespace.lock()
    batch = Batch(caller, namespace)
    memories = memories.filter(namespace=namespace).order_by()
    batch.chosen = memories.count()
    if expected is not None and expected != batch.chosen:
        raise ConflictError(f"{LIST_CHANGED} It had {expected:,}, and now has {batch.chosen:,}.")
    if action in MOVES:
        batch.move(memories.filter(status__in=MOVES[action].origins), MOVES[action])
    elif action == "pin":
        unpinned = memories.filter(pinned=False, status__in=ACCEPTED)
        editing.require_room_to_pin(namespace, unpinned.count())
        batch.pin(unpinned, "pinned", pinned=True)
    elif action == "unpin":
        batch.pin(memories.filter(pinned=True), "unpinned", pinned=False)
    elif action == "restore":
        _restore(batch, memories.exclude(status__in=LIVE))
    elif action == "forget":
        batch.changed = list(memories.values_list("pk", flat=True))
        forget.forget(caller, memory_ids=batch.changed)
    elif action == "tag":
        _tag(batch, memories, _cleaned([tag, *tags]))
    elif action == RETAG:
        batch.each(memories, lambda memory: _retag(caller, memory))
    else:
        _untag(batch, memories, _cleaned([tag, *tags]))
    batch.ended = timezone.now()
    return batch


def _namespace_of(caller: Caller, memories: QuerySet[Memory]) -> Namespace:
    namespaces = list(Namespace.objects.filter(pk__in=memories.values("namespace")))
    if len(namespaces) > 1:
        raise RefusedError("Choose memories of one layer at a time.")
    if not namespaces:
        return caller.personal
    return namespaces[0]


def _restore(batch: Batch, memories: QuerySet[Memory]) -> None:
    """The usual case is done all at once, and what is left one by one."""
    before = Revision.objects.filter(memory=OuterRef("pk"), version=OuterRef("version") - 1)
    usual = (
        memories.filter(~history.has_twin(), status=Status.TRASHED)
        .exclude(expires_at__lte=timezone.now())
        .alias(before=Subquery(before.values("status")))
    )
    for status in ACCEPTED:
        returning = usual.filter(before=status).distinct("fingerprint", "scope")
        batch.move(returning, moves.UNTRASH, to=status)
    rest = memories.exclude(pk__in=batch.changed)
    batch.each(rest, lambda memory: editing.restore(batch.caller, memory.pk))


def _cleaned(typed: Collection[str]) -> list[str]:
    tags = wording.clean_tags(typed)
    if not tags:
        raise RefusedError("Type the tag first.")
    return tags


def _tag(batch: Batch, memories: QuerySet[Memory], tags: list[str]) -> None:
    def add(memory: Memory) -> None:
        editing.edit(batch.caller, memory.pk, tags=[*memory.tags, *tags])

    batch.each(memories.exclude(tags__contains=tags), add)


def _untag(batch: Batch, memories: QuerySet[Memory], tags: list[str]) -> None:
    def remove(memory: Memory) -> None:
        others = [other for other in memory.tags if other not in tags]
        editing.edit(batch.caller, memory.pk, tags=others)

    batch.each(memories.filter(tags__overlap=tags), remove)


def _retag(caller: Caller, memory: Memory) -> None:
    if before := memory.revisions.filter(version__lt=memory.version).first():
        editing.edit(caller, memory.pk, tags=before.tags)
