"""The only ways out of a personal layer: to the moderators, or to a team. Each sends a copy."""

from uuid import UUID

import regex

from memories.access import Caller
from memories.errors import ConflictError, ForbiddenError, RefusedError
from memories.language import sentences
from memories.models import ACCEPTED, Channel, Memory, Namespace, Outcome, Status
from memories.store import drafting, gate
from memories.store.candidate import Candidate, Result

STAYS_IN_THE_TEAM = "A team's memories stay in the team."
PLURAL = regex.compile(
    r"\b(?:we|ours?|wir|unser\w*|nuestr\w+|nous|notre|мы|наш\w*)\b|我们", regex.IGNORECASE
)


def suggest(
    caller: Caller, memory_id: UUID, content: str = "", title: str | None = None, kind: str = ""
) -> Result:
    """Sends a copy of one's own memory, perhaps reworded, to the moderators."""
    with caller.changing(memory_id) as memory:
        if memory.namespace.is_public:
            raise RefusedError("This is already in the public layer.")
        if memory.namespace.is_team:
            raise ForbiddenError(STAYS_IN_THE_TEAM)
        candidate = Candidate(
            content or memory.content,
            kind=kind or kind_in(caller.public, memory),
            status=Status.PENDING,
            reason="Suggested by its author.",
        )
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


def share(
    caller: Caller,
    memory_id: UUID,
    team: Namespace,
    content: str = "",
    title: str = "",
    kind: str = "",
) -> Result:
    """Gives a team a copy of one's own memory, perhaps reworded, with the same limits.

    Its title, tags, history and sources stay behind.
    """
    if caller.memory(memory_id).namespace != caller.personal:
        raise RefusedError("Only one of your own memories can be shared with a team.")
    with caller.changing(memory_id) as memory:
        if memory.status not in (*ACCEPTED, Status.PENDING) or memory.has_ended:
            raise ConflictError("This memory is no longer in use. Restore it first.")
        candidate = Candidate(
            content or with_speaker(memory),
            title,
            kind or kind_in(team, memory),
            at=memory.last_said_at,
            utc_offset=memory.utc_offset,
            scope=memory.scope,
            local_only=memory.local_only,
            expires_at=memory.expires_at,
            suggested_from=memory,
            reason="Shared by a member.",
        )
        [result] = gate.admit(caller, team, [candidate], channel=Channel.PAGE)
        if result.outcome == Outcome.REJECTED:
            raise RefusedError(result.reason)
        return result


def with_speaker(memory: Memory) -> str:
    """The words that are proposed for a team. To a colleague, an "I" needs a name."""
    if sentences.is_first_person(PLURAL.sub("", memory.content)):
        return f"{memory.namespace.owner}: {memory.content}"
    return memory.content


def kind_in(layer: Namespace, memory: Memory) -> str:
    """That of the memory's copy."""
    if memory.kind in layer.policy.in_force.allowed_kinds and not memory.is_instruction:
        return memory.kind
    return drafting.PLAIN_KIND[layer.layer]
