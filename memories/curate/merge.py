"""Merges memories into one, and takes them apart again."""

from collections.abc import Collection
from uuid import UUID

from memories import limits
from memories.access import Caller
from memories.errors import ConflictError, RefusedError
from memories.models import Channel, Memory, Outcome, Status
from memories.models.memory import earliest_end
from memories.store import ancestry, conflicts, gate, lifecycle, moves, returning
from memories.store.candidate import Candidate

MERGEABLE = (Status.ACTIVE, Status.PAUSED, Status.PENDING)


def merge(
    caller: Caller, memory_ids: Collection[UUID], content: str = "", title: str = "", kind: str = ""
) -> Memory:
    """Makes a new memory with the parts' tags, links and sources.

    Without `content`, their texts are joined.
    """
    with caller.changing(parts_of(caller, memory_ids)[0].pk) as first:
        parts = parts_of(caller, memory_ids)  # Again, now that nobody else can change them.
        candidate = Candidate(
            content or joined(parts),
            title or first.title,
            kind or first.kind,
            at=max(part.at for part in parts),
            last_said_at=max(part.last_said_at for part in parts),
            utc_offset=max(parts, key=lambda part: part.last_said_at).utc_offset,
            scope=first.scope,
            expires_at=earliest_end(parts),
            status=status_of(parts),
            verbatim=True,
            reason=f"Merged from {len(parts)} memories.",
        )
        never_compared = any(part.status == Status.PENDING for part in parts)
        # The parts step aside first, since the result may use the very words of one.
        lifecycle.move(parts, moves.MERGE, caller.person)
        [result] = gate.admit(caller, first.namespace, [candidate], channel=Channel.PAGE)
        whole = result.memory
        if result.outcome not in (Outcome.STORED, Outcome.REPLACED) or not whole:
            raise ConflictError(result.reason)
        whole.evidence.all().delete()  # It was never said itself: its sources are its parts'.
        for part in parts:
            lifecycle.absorb(whole, part, caller.person)
        if never_compared:
            conflicts.look_for(whole.namespace, [whole.pk])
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
    if any(part.document_id for part in parts):
        raise RefusedError(
            "A document's passage can't be merged, since its file keeps it up to date. "
            "Change the file, or edit one entry and delete the other."
        )
    if len({part.is_instruction for part in parts}) > 1:
        raise RefusedError(
            "An instruction can only be merged with other instructions. Change a kind first."
        )
    has_pending = any(part.status == Status.PENDING for part in parts)
    if has_pending and not parts[0].namespace.is_personal:
        raise ConflictError(
            "One of these is a suggestion that still waits. "
            "Approve it first, or merge it into an entry under Moderation."
        )
    return parts


def joined(parts: Collection[Memory]) -> str:
    return " ".join(part.content for part in parts)


def status_of(parts: Collection[Memory]) -> Status:
    """A merge must not bring into use what was paused."""
    if any(part.status == Status.PAUSED for part in parts):
        return Status.PAUSED
    return Status.ACTIVE


def unmerge(caller: Caller, memory_id: UUID) -> list[Memory]:
    """Brings the parts back. The merged memory goes to the trash, with any edits made to it."""
    with caller.changing(memory_id) as whole:
        parts = list(whole.parts.select_related("namespace").order_by("created_at"))
        if not parts or whole.status == Status.MERGED:
            raise ConflictError("This is not a merged memory, or it has been merged again since.")
        opponents = [*conflicts.rivals_of(whole), *ancestry.successors(whole)]
        lifecycle.move([whole], moves.UNMERGE, caller.person)
        ancestry.record_unmerge(whole)
        returning.release(parts, caller.person)
        for opponent in opponents:
            conflicts.hand_down(opponent, parts)
        return parts
