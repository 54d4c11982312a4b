"""Undo: puts a memory back to what it was before it was deleted, merged or set aside."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from memories.models import ACCEPTED, LIVE, Descent, Memory, Status
from memories.models.memory import earliest_end
from memories.store import ancestry, history, lifecycle, moves, profile_choice

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


def untrash(memory: Memory, actor: "User | None") -> None:
    status = _latest_status(memory, among=moves.UNTRASH.targets)
    if status in ACCEPTED and memory.has_ended:
        ended = memory.expires_at
        lifecycle.move([memory], moves.UNTRASH, actor, to=Status.EXPIRED, held_until=ended)
    else:
        lifecycle.move([memory], moves.UNTRASH, actor, to=status)


def revive(memory: Memory, actor: "User | None") -> None:
    """A paused memory comes back paused, and one that nobody has accepted still waits."""
    status = _latest_status(memory, among=LIVE)
    if memory.has_ended:
        lifecycle.move([memory], moves.REVIVE, actor, to=status, expires_at=None)
    else:
        lifecycle.move([memory], moves.REVIVE, actor, to=status)


def reinstate(memory: Memory) -> None:
    """As if it had never been replaced, so an end date that has passed since stays."""
    lifecycle.move([memory], moves.REVIVE, None, to=_latest_status(memory, among=LIVE))


def release(parts: Sequence[Memory], actor: "User | None") -> None:
    """Gives each part the status that it had before its merge."""
    by_status = defaultdict(list)
    for part in parts:
        by_status[_status_on_release(part, others=parts)].append(part)
    # Together, or each would take the others for newcomers to be compared with.
    for status, group in by_status.items():
        lifecycle.move(group, moves.RELEASE, actor, to=status, merged_into=None)


def release_from_erased(part: Memory, whole: Memory, successor: Memory | None) -> None:
    """Nobody asked for this part back, so what was last decided about the whole holds for it."""
    history.save(
        part,
        "took over limits",
        None,
        local_only=part.local_only or whole.local_only,
        in_profile=profile_choice.stricter(part, whole),
        scope=whole.scope or part.scope,
        expires_at=earliest_end([part, whole]),
    )
    status = _status_on_release(part)
    if whole.status in (Status.TRASHED, Status.REPLACED, Status.EXPIRED):
        status = whole.status
    elif whole.status == Status.PAUSED and status == Status.ACTIVE:
        status = Status.PAUSED
    lifecycle.move(
        [part], moves.RELEASE, None, to=status, merged_into=None, held_until=whole.held_until
    )
    if successor:
        ancestry.record(successor, part, Descent.SUPERSEDED, automatic=True)


def _status_on_release(part: Memory, others: Sequence[Memory] = ()) -> str:
    """One whose words have been said again meanwhile stays in the past."""
    first_with_its_words = next(
        other for other in (*others, part) if other.fingerprint == part.fingerprint
    )
    if history.twin_of(part) or first_with_its_words != part:
        return Status.REPLACED
    return _latest_status(part, among=LIVE)


def _latest_status(memory: Memory, among: Collection[str]) -> str:
    statuses = memory.revisions.filter(status__in=among).values_list("status", flat=True)
    if status := statuses.first():
        return status
    # Its history came from a file, and doesn't say. Only an owner's memory needs no decision.
    if memory.namespace.is_personal:
        return Status.ACTIVE
    return Status.PENDING
