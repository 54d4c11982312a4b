"""Who may make an instruction, and which ones a new one displaces.

A model is told to follow an instruction, so only its owner's own words or own act can make one.
"""

from collections.abc import Collection
from uuid import UUID

from memories.access import Caller
from memories.errors import ForbiddenError, RefusedError
from memories.language.instructions import choices, time_limits
from memories.models import Channel, Memory, Namespace, Source, Status
from memories.store.candidate import Candidate
from policies.models import INSTRUCTION

NEVER_SHARED = "Only a personal memory can be an instruction. Choose another kind."
NOT_THEIR_OWN = "Only your own words make an instruction, so it is kept as an ordinary memory."
ORDINARY_KIND = "preference"
MOST_COMPARED = 200  # The latest. Far fewer are sent to a model.


def is_their_own(candidate: Candidate, channel: Channel, source: Source | None) -> bool:
    """Whatever is drawn from a source is someone else's, unless its reader vouches for it."""
    if candidate.relayed or channel == Channel.AGENT:
        return False
    is_by_hand = channel in (Channel.PAGE, Channel.API) and not source
    return is_by_hand or candidate.vouched


def require_owner(caller: Caller, namespace: Namespace) -> None:
    """An admin who may read and change personal memories still can't speak for their owner."""
    if not namespace.is_personal:
        raise RefusedError(NEVER_SHARED)
    if caller.person != namespace.owner:
        raise ForbiddenError("Only its owner can make or reword an instruction.")


def ordinary_kind(namespace: Namespace) -> str:
    allowed = [kind for kind in namespace.policy.in_force.allowed_kinds if kind != INSTRUCTION]
    if allowed and ORDINARY_KIND not in allowed:
        return allowed[0]
    return ORDINARY_KIND


def contradicted(memory: Memory, spared: Collection[UUID] = ()) -> list[Memory]:
    """The instructions in force that this one is at odds with."""
    others = _beside(memory, [Status.ACTIVE])
    return [other for other in others if other.pk not in spared and are_at_odds(other, memory)]


def are_at_odds(first: Memory, second: Memory) -> bool:
    """One that is given for a while is an exception, after which the older one holds again."""
    older, newer = sorted((first, second), key=lambda memory: memory.last_said_at)
    if newer.expires_at and (not older.expires_at or older.expires_at > newer.expires_at):
        return False
    return choices.contradict(point_of(older), point_of(newer))


def point_of(instruction: Memory) -> str:
    if instruction.expires_at:
        return time_limits.without(instruction.content)
    return instruction.content


def in_force(namespace: Namespace, scopes: Collection[str]) -> list[Memory]:
    held = namespace.memories.filter(kind=INSTRUCTION, status=Status.ACTIVE, scope__in=scopes)
    return [one for one in held.order_by("-last_said_at")[:MOST_COMPARED] if not one.has_ended]


def repeated_by(draft: Memory, statuses: Collection[str]) -> Memory | None:
    others = _beside(draft, statuses)
    return next((one for one in others if choices.are_the_same(one.content, draft.content)), None)


def _beside(memory: Memory, statuses: Collection[str]) -> list[Memory]:
    """One that is kept to a folder is an exception there, and leaves the general ones be."""
    others = memory.namespace.memories.filter(
        kind=INSTRUCTION, status__in=statuses, scope=memory.scope
    )
    latest = others.exclude(pk=memory.pk).order_by("-last_said_at")[:MOST_COMPARED]
    return [other for other in latest if not other.has_ended]
