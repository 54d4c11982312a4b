"""What a team's member may do only to their own entries, and its moderators to any."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef

from memories.access import Caller, Right
from memories.errors import ForbiddenError
from memories.models import Memory, Revision
from memories.store import ancestry


def check_erasing(caller: Caller, memories: Collection[Memory]) -> None:
    guarded = {memory.pk for memory in memories if _is_guarded(caller, memory)}
    if not guarded:
        return
    doomed = ancestry.erased_with(guarded)
    if _has_another_editor(caller, doomed) or _has_another_author(caller, doomed):
        raise ForbiddenError(
            "Only the team's moderators can erase what a colleague wrote. "
            "Any member can move it to the trash."
        )


def check_limits(caller: Caller, memory: Memory, changes: dict[str, Any]) -> None:
    """`changes` are those that differ."""
    reaches_further = changes.get("local_only") is False or ("scope" in changes and memory.scope)
    if not (reaches_further and _is_guarded(caller, memory)):
        return
    if _has_another_author(caller, ancestry.with_parts({memory.pk})):
        raise ForbiddenError(
            "Only its author, or the team's moderators, can let this reach other models or chats."
        )


def _is_guarded(caller: Caller, memory: Memory) -> bool:
    return memory.namespace.is_team and not caller.may(Right.ERASE, memory.namespace)


def _has_another_author(caller: Caller, memory_ids: Collection[UUID]) -> bool:
    return Memory.objects.filter(pk__in=memory_ids).exclude(author=caller.person).exists()


def _has_another_editor(caller: Caller, memory_ids: Collection[UUID]) -> bool:
    """Whether someone else was the first to give one of them some text."""
    revisions = Revision.objects.filter(memory__in=memory_ids)
    said_before = revisions.filter(
        memory=OuterRef("memory"), content=OuterRef("content"), version__lt=OuterRef("version")
    )
    return revisions.filter(~Exists(said_before)).exclude(actor=caller.person).exists()
