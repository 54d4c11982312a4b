"""Saves a memory together with its revision. The caller holds the namespace's lock."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db import connection
from django.db.models import Exists, F, Max, OuterRef
from django.utils import timezone

from memories.errors import ConflictError
from memories.models import ACCEPTED, LIVE, AuditEntry, Memory, Namespace, Revision, rows
from memories.search import dating, indexing
from memories.store import moves, pins

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

WORDING = ("content", "title", "kind", "tags")
INDEXED = {"content", "section", "title", "tags", "at"}
# By these, a person stands by a memory without saying it again.
AFFIRMING = ("pinned", "resumed", "restored", "undone")
COPY_TO_REVISIONS = f"""
    INSERT INTO memories_revision
        (action, actor_id, created_at, memory_id, version, status, {", ".join(WORDING)})
    SELECT %s, %s, %s, id, version, status, {", ".join(WORDING)}
    FROM memories_memory WHERE id = ANY(%s::uuid[])
"""
HAS_TWIN = "Another memory already says exactly this."


def save(memory: Memory, action: str, actor: "User | None", **changes: Any) -> Memory:
    """Changes anything but the status, which is for `lifecycle.move`."""
    if "status" in changes:
        raise TypeError("Only lifecycle.move changes a status.")
    changes = differences(memory, changes)
    if changes.get("pinned") and pins.is_full_for(memory):
        del changes["pinned"]
    if not changes:
        return memory
    changes |= dating.after(memory, changes)
    changes |= {"version": memory.version + 1, "updated_at": timezone.now()}
    for name, value in changes.items():
        setattr(memory, name, value)
    fields = list(changes)
    if changes.keys() & INDEXED:
        indexing.prepare([memory])
        fields += indexing.FIELDS
    may_repeat_another = memory.status in LIVE and changes.keys() & {"content", "scope"}
    if may_repeat_another and twin_of(memory):
        raise ConflictError(HAS_TWIN)
    memory.save(update_fields=fields)
    record([memory], action, actor)
    return memory


def unpin_surplus(namespace: Namespace, arrived: Iterable[Memory]) -> None:
    for memory in pins.surplus(namespace, arrived):
        save(memory, pins.CROWDED_OUT, None, pinned=False)


def note_merge(part: Memory, whole: Memory) -> None:
    """Has the part's latest revision say what it went into. Call it once both are saved."""
    as_it_stands = whole.revisions.values("pk")[:1]
    part.revisions.filter(version=part.version).update(merged_into=as_it_stands)


def differences(memory: Memory, values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if getattr(memory, name) != value}


def settled_at(memory: Memory) -> datetime:
    """When its owner last said it, or stood by it."""
    affirmed = memory.revisions.filter(action__in=AFFIRMING).exclude(actor=None)
    latest = affirmed.aggregate(at=Max("created_at", default=memory.last_said_at))["at"]
    return max(memory.last_said_at, latest)


def wording_of(worded: object) -> dict[str, Any]:
    return {name: getattr(worded, name) for name in WORDING}


def record(memories: Sequence[Memory], action: str, actor: "User | None") -> None:
    """Of memories that are saved. Postgres copies their rows several times quicker than the ORM."""
    if not memories:
        return
    ids = rows.array(memory.pk for memory in memories)
    actor_id = getattr(actor, "pk", None)
    with connection.cursor() as cursor:
        cursor.execute(COPY_TO_REVISIONS, [action, actor_id, timezone.now(), ids])
    audit_all(memories, action, actor)


def audit(memory: Memory, action: str, actor: "User | None") -> None:
    audit_all([memory], action, actor)


def audit_all(memories: Sequence[Memory], action: str, actor: "User | None") -> None:
    shared = [memory for memory in memories if memory.namespace.is_shared]
    AuditEntry.objects.bulk_create(_entry(one.namespace, actor, action, one) for one in shared)


def audit_layer(layer: Namespace, action: str, actor: "User | None") -> None:
    """For what is done to a shared layer as a whole."""
    _entry(layer, actor, action, memory=None).save()


def _entry(
    layer: Namespace, actor: "User | None", action: str, memory: Memory | None
) -> AuditEntry:
    entry = AuditEntry(actor=actor, action=action, memory=memory)
    if layer.is_team:
        entry.team = layer
    return entry


def was_approved() -> Exists:
    """A filter for shared entries that have been in use. An approval that was undone is none."""
    undone = Revision.objects.filter(
        memory=OuterRef("memory"), version__gt=OuterRef("version"), action=moves.REOPEN.action
    )
    in_use = Revision.objects.filter(memory=OuterRef("pk"), status__in=ACCEPTED)
    return Exists(in_use.filter(~Exists(undone)))


def has_twin() -> Exists:
    """`twin_of` as a filter, for memories that are not live themselves."""
    # With "+ 0", only the fingerprint's index serves. Postgres may take a namespace that has just
    # been filled for a row or two, and read it all for each memory.
    twins = Memory.objects.alias(home=F("namespace") + 0).filter(
        home=OuterRef("namespace"),
        fingerprint=OuterRef("fingerprint"),
        scope=OuterRef("scope"),
        status__in=LIVE,
    )
    return Exists(twins)


def twin_of(memory: Memory) -> Memory | None:
    """The live memory with the same words in the same place."""
    twins = Memory.objects.filter(
        fingerprint=memory.fingerprint,
        namespace=memory.namespace_id,
        scope=memory.scope,
        status__in=LIVE,
    )
    return twins.exclude(pk=memory.pk).first()
