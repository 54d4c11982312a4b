"""Saves a memory together with its revision. The caller holds the namespace's lock."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Q
from django.utils import timezone

from memories.errors import ConflictError
from memories.models import LIVE, AuditEntry, Memory, Review, Revision
from memories.search import indexing

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

WORDING = ("content", "title", "kind", "tags")


def save(memory: Memory, action: str, actor: "User | None", **changes: Any) -> Memory:
    changes = {name: value for name, value in changes.items() if getattr(memory, name) != value}
    if not changes:
        return memory
    changes |= {"version": memory.version + 1, "updated_at": timezone.now()}
    for name, value in changes.items():
        setattr(memory, name, value)
    fields = list(changes)
    if changes.keys() & {"content", "title", "tags", "at"}:
        indexing.prepare([memory])
        fields += indexing.FIELDS
    if memory.status in LIVE and changes.keys() & {"content", "scope", "status"} and twin_of(memory):
        raise ConflictError("Another memory already says exactly this.")
    memory.save(update_fields=fields)
    record([memory], action, actor)
    if "status" in changes:
        # Whatever was asked about it has been overtaken.
        Review.objects.filter(Q(memory=memory) | Q(other=memory), closed_at=None).update(closed_at=timezone.now())
    return memory


def record(memories: Sequence[Memory], action: str, actor: "User | None") -> None:
    Revision.objects.bulk_create(
        Revision(
            memory=memory,
            version=memory.version,
            action=action,
            actor=actor,
            status=memory.status,
            **{name: getattr(memory, name) for name in WORDING},
        )
        for memory in memories
    )
    for memory in memories:
        audit(memory, action, actor)


def audit(memory: Memory, action: str, actor: "User | None") -> None:
    if memory.namespace.is_public:
        AuditEntry.objects.create(actor=actor, action=action, memory=memory)


def twin_of(memory: Memory) -> Memory | None:
    """The live memory with the same words in the same place."""
    twins = Memory.objects.filter(
        fingerprint=memory.fingerprint, namespace=memory.namespace_id, scope=memory.scope, status__in=LIVE
    )
    return twins.exclude(pk=memory.pk).first()
