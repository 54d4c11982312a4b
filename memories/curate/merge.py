"""Merges memories into one, and takes them apart again."""

from collections.abc import Collection
from typing import TYPE_CHECKING
from uuid import UUID

from memories import limits
from memories.access import Caller
from memories.errors import ConflictError, RefusedError
from memories.models import LIVE, Channel, Memory, Outcome, Status
from memories.store import gate, history, relations
from memories.store.candidate import Candidate

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

MERGEABLE = (Status.ACTIVE, Status.PAUSED, Status.PENDING)


def merge(caller: Caller, memory_ids: Collection[UUID], content: str = "", title: str = "", kind: str = "") -> Memory:
    """Makes a new memory with the parts' tags, links and sources. Without `content`, their texts are joined."""
    with caller.changing(parts_of(caller, memory_ids)[0].pk) as first:
        parts = parts_of(caller, memory_ids)  # Again, now that nobody else can change them.
        expiries = [part.expires_at for part in parts if part.expires_at]
        candidate = Candidate(
            content or joined(parts),
            title or first.title,
            kind or first.kind,
            at=max(part.at for part in parts),
            scope=first.scope,
            expires_at=max(expiries) if len(expiries) == len(parts) else None,
            status=Status.PAUSED if all(part.status == Status.PAUSED for part in parts) else Status.ACTIVE,
            verbatim=True,
            reason=f"Merged from {len(parts)} memories.",
        )
        # The parts step aside first, since the result may use the very words of one.
        for part in parts:
            history.save(part, "merged", caller.person, status=Status.MERGED)
        [result] = gate.admit(caller, first.namespace, [candidate], channel=Channel.PAGE)
        if result.outcome != Outcome.STORED or not (whole := result.memory):
            raise ConflictError(result.reason)
        whole.evidence.all().delete()  # It was never said itself: its sources are those of its parts.
        for part in parts:
            relations.absorb(whole, part, caller.person)
        return whole


def parts_of(caller: Caller, memory_ids: Collection[UUID]) -> list[Memory]:
    """The memories, if they can be merged."""
    ids = list(dict.fromkeys(memory_ids))
    if not 2 <= len(ids) <= limits.MERGE_MEMORIES:
        raise RefusedError(f"Merge from 2 to {limits.MERGE_MEMORIES} memories at a time.")
    parts = [caller.memory(memory_id) for memory_id in ids]
    if len({(part.namespace_id, part.scope) for part in parts}) > 1:
        raise RefusedError("Only memories of the same layer and scope can be merged.")
    if any(part.status not in MERGEABLE for part in parts):
        raise ConflictError("One of these has been merged, replaced or deleted meanwhile.")
    return parts


def joined(parts: Collection[Memory]) -> str:
    return " ".join(part.content for part in parts)


def unmerge(caller: Caller, memory_id: UUID) -> list[Memory]:
    """Brings the parts back. The merged memory goes to the trash, with any edits made to it since."""
    with caller.changing(memory_id) as whole:
        if not whole.parts.exists() or whole.status == Status.MERGED:
            raise ConflictError("This is not a merged memory, or it has been merged again since.")
        history.save(whole, "unmerged", caller.person, status=Status.TRASHED)
        return [release(part, caller.person) for part in whole.parts.select_related("namespace")]


def release(part: Memory, actor: "User | None") -> Memory:
    """Returns a part to the status that it had before its merge."""
    before = part.revisions.filter(status__in=LIVE).values_list("status", flat=True).first() or Status.ACTIVE
    status = Status.REPLACED if history.twin_of(part) else before
    history.save(part, "unmerged", actor, status=status, merged_into=None)
    relations.ask_owner(part)
    return part
