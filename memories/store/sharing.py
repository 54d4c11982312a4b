"""The one way from a personal memory to the moderators."""

from uuid import UUID

from memories.access import Caller
from memories.errors import RefusedError
from memories.models import Channel, Outcome, Status
from memories.store import gate
from memories.store.candidate import Candidate, Result


def suggest(caller: Caller, memory_id: UUID, content: str = "", title: str | None = None, kind: str = "") -> Result:
    """Sends a copy of one's own memory, perhaps reworded, to the moderators."""
    with caller.changing(memory_id) as memory:
        if memory.namespace.is_public:
            raise RefusedError("This is already in the public layer.")
        is_draft = memory.status == Status.DRAFT
        origin = memory.evidence.exclude(source=None).first() if is_draft else None
        candidate = Candidate(
            content or memory.content,
            # The title and tags of a personal memory may be as private as what was just reworded away.
            (memory.title if is_draft else "") if title is None else title,
            kind or (memory.kind if memory.kind in caller.public.policy.allowed_kinds else ""),
            memory.tags if is_draft else [],
            status=Status.PENDING,
            suggested_from=None if is_draft else memory,
            reason="Suggested by its author.",
        )
        source = origin.source if origin else None
        [result] = gate.admit(caller, caller.public, [candidate], channel=Channel.PAGE, source=source)
        if result.outcome == Outcome.REJECTED:
            raise RefusedError(result.reason)
        if is_draft:
            memory.delete()
        return result
