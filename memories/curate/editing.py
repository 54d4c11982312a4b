"""What a person does to a memory by hand. For the public layer, that person is a moderator."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories import limits
from memories.access import Caller
from memories.errors import ConflictError, NotFoundError, RefusedError
from memories.models import LIVE, Evidence, Link, Memory, Namespace, Revision, Status
from memories.store import history, relations, wording

CLEANERS: dict[str, Callable[[Any], Any]] = {
    "content": wording.clean_content,
    "title": wording.clean_title,
    "kind": wording.clean_kind,
    "tags": wording.clean_tags,
}
SWITCHABLE = (Status.ACTIVE, Status.PAUSED)
HAND_MADE_LINKS = (Link.Kind.RELATED, Link.Kind.CONFLICTS)


def edit(caller: Caller, memory_id: UUID, *, version: int | None = None, **changes: Any) -> Memory:
    """Changes content, title, kind, tags, pinned, scope, local_only, expires_at, or status (active or paused).

    With `version`, it refuses if the memory has changed since that version was read.
    """
    changes = {name: CLEANERS[name](value) if name in CLEANERS else value for name, value in changes.items()}
    with caller.changing(memory_id) as memory:
        if version is not None and version != memory.version:
            raise ConflictError("This memory has changed since you opened it. Look at it again before you save.")
        changes = {name: value for name, value in changes.items() if getattr(memory, name) != value}
        if "status" in changes and not (memory.status in SWITCHABLE and changes["status"] in SWITCHABLE):
            raise RefusedError("Only an active memory can be paused, and only a paused one resumed.")
        allowed = memory.namespace.policy.in_force.allowed_kinds
        if "kind" in changes and changes["kind"] not in allowed:
            raise RefusedError(f"This layer takes only these kinds: {', '.join(allowed)}.")
        if changes.get("pinned"):
            require_room_to_pin(memory.namespace, 1)
        action = _action(changes)
        if changes.keys() & CLEANERS:
            changes["hand_edited"] = True
        return history.save(memory, action, caller.person, **changes)


def require_room_to_pin(namespace: Namespace, more: int) -> None:
    if namespace.memories.filter(pinned=True, status__in=SWITCHABLE).count() + more > limits.PINNED:
        raise RefusedError(f"Up to {limits.PINNED} memories can be pinned, since each goes with every message.")


def trash(caller: Caller, memory_id: UUID) -> Memory:
    with caller.changing(memory_id) as memory:
        if memory.status == Status.MERGED:
            raise ConflictError("This is part of a merged memory. Undo the merge first.")
        return history.save(memory, "trashed", caller.person, status=Status.TRASHED)


def restore(caller: Caller, memory_id: UUID) -> Memory:
    """Puts what is in the trash back where it was, and brings back to life what was replaced, expired or rejected."""
    with caller.changing(memory_id) as memory:
        if memory.status == Status.MERGED:
            raise ConflictError("This is part of a merged memory. Undo the merge to get it back.")
        if memory.status in LIVE:
            return memory
        # A paused memory comes back paused, and one that nobody has accepted still waits.
        places = [*LIVE, Status.REPLACED, Status.REJECTED] if memory.status == Status.TRASHED else LIVE
        status = memory.revisions.filter(status__in=places).values_list("status", flat=True).first() or Status.ACTIVE
        ended = memory.expires_at and memory.expires_at <= timezone.now()
        history.save(memory, "restored", caller.person, status=status, expires_at=None if ended else memory.expires_at)
        relations.ask_owner(memory)
        if status in LIVE:
            _face_successors(memory)
        return memory


def _face_successors(memory: Memory) -> None:
    """It now stands beside what replaced it, and which of them holds is a question again."""
    for replacement in memory.links_in.filter(kind=Link.Kind.REPLACES, origin__status__in=LIVE):
        # An undone merge keeps its links: forgetting a part follows them to the words that were merged.
        if not replacement.origin.revisions.filter(action="unmerged").exists():
            replacement.delete()
            relations.flag_conflict(replacement.origin, memory)


def revisions_of(caller: Caller, memory: Memory) -> QuerySet[Revision]:
    """Newest first. What a public memory said before it was approved is for moderators."""
    return memory.revisions.select_related("actor") if caller.may_change(memory) else Revision.objects.none()


def restore_revision(caller: Caller, memory_id: UUID, version: int) -> Memory:
    """Brings back an earlier wording, as a new revision."""
    with caller.changing(memory_id) as memory:
        if not (earlier := memory.revisions.filter(version=version).values(*history.WORDING).first()):
            raise NotFoundError("There is no such revision.")
        return history.save(memory, f"restored version {version}", caller.person, **earlier, hand_edited=True)


def sources_of(caller: Caller, memory: Memory) -> QuerySet[Evidence]:
    """When, and in which words, it was said. A public memory's are its author's business alone."""
    evidence = memory.evidence.select_related("source").defer("source__messages")
    return evidence.filter(source__namespace__owner=caller.person) if memory.namespace.is_public else evidence


def links_of(caller: Caller, memory: Memory) -> QuerySet[Link]:
    """Those whose other end the caller may see."""
    visible = caller.memories().filter(namespace=memory.namespace_id)
    links = Link.objects.filter(Q(origin=memory, target__in=visible) | Q(target=memory, origin__in=visible))
    ends = [f"{end}__{field}" for end in ("origin", "target") for field in ("embedding", "terms")]
    return links.select_related("origin", "target").defer(*ends).order_by("pk")


def link(caller: Caller, origin_id: UUID, target_id: UUID, kind: str = Link.Kind.RELATED) -> Link:
    with caller.changing(origin_id) as origin:
        target = caller.memory(target_id)
        if origin == target or origin.namespace_id != target.namespace_id:
            raise RefusedError("A link joins two different memories of the same layer.")
        if kind not in HAND_MADE_LINKS:
            raise RefusedError(f"A link made by hand is one of: {', '.join(HAND_MADE_LINKS)}.")
        if existing := Link.objects.filter(relations.between(origin, target), kind=kind).first():
            return existing
        history.audit(origin, "linked", caller.person)
        return Link.objects.create(namespace=origin.namespace, origin=origin, target=target, kind=kind, automatic=False)


def unlink(caller: Caller, link_id: int) -> None:
    visible = caller.memories()
    if not (found := Link.objects.filter(pk=link_id, origin__in=visible, target__in=visible).first()):
        raise NotFoundError("There is no such link.")
    if found.kind == Link.Kind.REPLACES:
        raise RefusedError("This link records what replaced what. It stays, as part of the history.")
    with caller.changing(found.origin_id) as origin:
        history.audit(origin, "unlinked", caller.person)
        found.delete()


def _action(changes: dict[str, Any]) -> str:
    if changes.keys() == {"pinned"}:
        return "pinned" if changes["pinned"] else "unpinned"
    if changes.keys() == {"status"}:
        return "paused" if changes["status"] == Status.PAUSED else "resumed"
    return "edited"
