"""The one way from a personal memory to the moderators."""

from uuid import UUID

from memories.access import Caller
from memories.errors import RefusedError
from memories.models import Channel, Outcome, Status
from memories.store import gate
from memories.store.candidate import Candidate, Result


def suggest(
    caller: Caller, memory_id: UUID, content: str = "", title: str | None = None, kind: str = ""
) -> Result:
    """Sends a copy of one's own memory, perhaps reworded, to the moderators."""
    with caller.changing(memory_id) as memory:
        if memory.namespace.is_public:
            raise RefusedError("This is already in the public layer.")
        candidate = Candidate(
            content or memory.content,
            kind=kind,
            status=Status.PENDING,
            reason="Suggested by its author.",
        )
        suits_the_public = memory.kind in caller.public.policy.allowed_kinds
        if not kind and suits_the_public and not memory.is_instruction:
            candidate.kind = memory.kind
        source = None
        is_draft = memory.status == Status.DRAFT
        if is_draft:
            # Any other memory's title and tags may be as private as what was just reworded away.
            candidate.title = memory.title
            candidate.tags = memory.tags
            source = memory.namespace.sources.filter(evidence__memory=memory).order_by("at").first()
        else:
            candidate.suggested_from = memory
        if title is not None:
            candidate.title = title
        [result] = gate.admit(
            caller, caller.public, [candidate], channel=Channel.PAGE, source=source
        )
        if result.outcome == Outcome.REJECTED:
            raise RefusedError(result.reason)
        if is_draft:
            memory.delete()
        return result
