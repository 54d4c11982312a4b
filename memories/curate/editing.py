"""What a person does to a memory by hand. In a shared layer, they need the right to change it."""

from collections.abc import Callable
from copy import copy
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories import limits
from memories.access import Caller, Right
from memories.curate import authorship
from memories.errors import ConflictError, NotFoundError, RefusedError
from memories.models import (
    ACCEPTED,
    LIVE,
    Channel,
    Evidence,
    Link,
    Memory,
    Namespace,
    Revision,
    Status,
)
from memories.store import (
    conflicts,
    history,
    instructions,
    lifecycle,
    moves,
    pins,
    profile_choice,
    returning,
    wording,
)
from memories.store.changes import Cause, recording
from policies.models import INSTRUCTION

CLEANERS: dict[str, Callable[[Any], Any]] = {
    "content": wording.clean_content,
    "title": wording.clean_title,
    "kind": wording.clean_kind,
    "tags": wording.clean_tags,
}
SWITCHABLE = ACCEPTED
SWITCHES: dict[str, moves.Move] = {Status.PAUSED: moves.PAUSE, Status.ACTIVE: moves.RESUME}
HAND_MADE_LINKS = (Link.Kind.RELATED, Link.Kind.CONFLICTS)


def edit(caller: Caller, memory_id: UUID, *, version: int | None = None, **changes: Any) -> Memory:
    """Changes its wording, its date or a setting such as pinned, or pauses or resumes it.

    With `version`, it refuses if the memory has changed since that version was read.
    """
    for name in changes.keys() & CLEANERS:
        changes[name] = CLEANERS[name](changes[name])
    with caller.changing(memory_id) as memory:
        if version is not None and version != memory.version:
            raise ConflictError(
                "This memory has changed since you opened it. Look at it again before you save."
            )
        changes = history.differences(memory, changes)
        _check_instruction(caller, memory, changes)
        _check(memory, changes)
        authorship.check_limits(caller, memory, changes)
        status = changes.pop("status", None)
        _save(caller, memory, _action(changes), changes)
        if status:
            lifecycle.move([memory], SWITCHES[status], caller.person)
        return memory


def _check(memory: Memory, changes: dict[str, Any]) -> None:
    is_a_switch = memory.status in SWITCHABLE and changes.get("status") in SWITCHABLE
    if "status" in changes and not is_a_switch:
        raise RefusedError("Only an active memory can be paused, and only a paused one resumed.")
    allowed = memory.namespace.policy.in_force.allowed_kinds
    if "kind" in changes and changes["kind"] not in allowed:
        raise RefusedError(f"This layer takes only these kinds: {', '.join(allowed)}.")
    if changes.get("pinned"):
        require_room_to_pin(memory.namespace, 1)
    if changes.get("in_profile") is not None:
        _check_for_profile(memory, changes)


def _check_for_profile(memory: Memory, changes: dict[str, Any]) -> None:
    if not memory.namespace.is_personal:
        raise RefusedError("Only a personal memory can be in a profile.")
    if changes.get("kind", memory.kind) == INSTRUCTION:
        raise RefusedError("An instruction is no part of the profile. To stop it, pause it.")
    put_in = memory.namespace.memories.filter(in_profile=True, status__in=ACCEPTED)
    if changes["in_profile"] and put_in.exclude(kind=INSTRUCTION).count() >= limits.PROFILE_PICKS:
        raise RefusedError(
            f"Up to {limits.PROFILE_PICKS} memories can be put in the profile, "
            "since each goes with every message."
        )


def _check_instruction(caller: Caller, memory: Memory, changes: dict[str, Any]) -> None:
    if changes.keys() & CLEANERS and changes.get("kind", memory.kind) == INSTRUCTION:
        instructions.require_owner(caller, memory.namespace)


def _action(changes: dict[str, Any]) -> str:
    if changes == {"pinned": True}:
        return "pinned"
    if changes == {"pinned": False}:
        return "unpinned"
    if changes.keys() == {"in_profile"}:
        return profile_choice.ACTIONS[changes["in_profile"]]
    return "edited"


def _save(caller: Caller, memory: Memory, action: str, changes: dict[str, Any]) -> None:
    if changes.keys() & CLEANERS:
        changes["hand_edited"] = True
    if "at" in changes:
        changes["last_said_at"] = min(changes["at"], timezone.now())
    elif "content" in changes or changes.get("kind") == INSTRUCTION:
        changes["last_said_at"] = timezone.now()
    if memory.is_instruction and "kind" in changes:
        changes["stays_ordinary"] = True
    save_and_settle(caller, memory, action, changes)
    if "last_said_at" in changes:
        conflicts.reorder(memory)
    if changes.keys() & {"content", "scope"}:
        conflicts.look_for(memory.namespace, [memory.pk])


def save_and_settle(caller: Caller, memory: Memory, action: str, changes: dict[str, Any]) -> None:
    """An instruction that now contradicts others replaces them, or gives way to a later one."""
    edited = copy(memory)
    for name, value in changes.items():
        setattr(edited, name, value)
    is_in_force = edited.is_instruction and edited.status == Status.ACTIVE
    rivals = []
    if is_in_force and changes.keys() & {"content", "kind", "scope"}:
        rivals = instructions.contradicted(edited)
    if not rivals:
        history.save(memory, action, caller.person, **changes)
        return
    involved = [memory.pk, *(rival.pk for rival in rivals)]
    with recording(memory.namespace, involved, Cause(Channel.PAGE)):
        history.save(memory, action, caller.person, **changes)
        lifecycle.keep_the_latest(memory, rivals, caller.person)


def require_room_to_pin(namespace: Namespace, more: int) -> None:
    room = max(pins.room(namespace), 0)
    if more > room:
        raise RefusedError(f"{pins.LIMIT} There is room for {room or 'no'} more.")


def trash(caller: Caller, memory_id: UUID) -> Memory:
    with caller.changing(memory_id) as memory:
        if memory.status == Status.MERGED:
            raise ConflictError("This is part of a merged memory. Undo the merge first.")
        lifecycle.move([memory], moves.TRASH, caller.person)
        return memory


def restore(caller: Caller, memory_id: UUID) -> Memory:
    """Puts what is in the trash back as it was. Revives what was replaced, expired or rejected."""
    with caller.changing(memory_id) as memory:
        if memory.status == Status.MERGED:
            raise ConflictError("This is part of a merged memory. Undo the merge to get it back.")
        if memory.status == Status.TRASHED:
            returning.untrash(memory, caller.person)
        elif memory.status not in LIVE:
            returning.revive(memory, caller.person)
        return memory


def revisions_of(caller: Caller, memory: Memory) -> QuerySet[Revision]:
    """Newest first. What a public memory said before it was approved is for moderators."""
    if not caller.may(Right.INSPECT, memory.namespace):
        return Revision.objects.none()
    return memory.revisions.select_related("actor", "merged_into")


def restore_revision(caller: Caller, memory_id: UUID, version: int) -> Memory:
    """Brings back an earlier text and title, as a new revision. How it is filed stays as it is."""
    with caller.changing(memory_id) as memory:
        earlier = memory.revisions.filter(version=version).values("content", "title").first()
        if not earlier:
            raise NotFoundError("There is no such revision.")
        changes = history.differences(memory, dict(earlier))
        _check_instruction(caller, memory, changes)
        _save(caller, memory, f"restored version {version}", changes)
        return memory


def sources_of(caller: Caller, memory: Memory) -> QuerySet[Evidence]:
    """When, and in which words, it was said. Of a shared memory, each person sees their own."""
    evidence = memory.evidence.select_related("source").defer("source__messages")
    if memory.namespace.is_personal and caller.may(Right.INSPECT, memory.namespace):
        return evidence
    if not caller.person:
        return evidence.none()
    return evidence.filter(source__namespace=caller.personal)


def links_of(caller: Caller, memory: Memory) -> QuerySet[Link]:
    """Those whose other end the caller may see."""
    visible = caller.memories().filter(namespace=memory.namespace_id)
    links = Link.objects.touching([memory]).filter(origin__in=visible, target__in=visible)
    return links.with_ends().order_by("pk")


def link(caller: Caller, origin_id: UUID, target_id: UUID, kind: str = Link.Kind.RELATED) -> Link:
    with caller.changing(origin_id) as origin:
        target = caller.memory(target_id)
        if origin == target or origin.namespace_id != target.namespace_id:
            raise RefusedError("A link joins two different memories of the same layer.")
        if kind not in HAND_MADE_LINKS:
            raise RefusedError(f"A link made by hand is one of: {', '.join(HAND_MADE_LINKS)}.")
        if existing := Link.objects.between(origin, target).filter(kind=kind).first():
            return existing
        history.audit(origin, "linked", caller.person)
        made = origin.links_out.create(
            namespace=origin.namespace, target=target, kind=kind, automatic=False
        )
        conflicts.ask(origin.namespace, [origin])
        return made


def unlink(caller: Caller, link_id: int) -> Link:
    visible = caller.memories()
    found = Link.objects.filter(pk=link_id, origin__in=visible, target__in=visible).first()
    if not found:
        raise NotFoundError("There is no such link.")
    if found.kind == Link.Kind.REPLACES:
        raise RefusedError(
            "This link records what replaced what. It stays, as part of the history."
        )
    with caller.changing(found.origin_id) as origin:
        history.audit(origin, "unlinked", caller.person)
        if found.kind == Link.Kind.CONFLICTS:
            conflicts.drop(origin, found.target)
        else:
            found.delete()
    return found
