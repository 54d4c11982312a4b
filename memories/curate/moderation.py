"""How something gets into a shared layer: added, decided on, and reported.

A `layer` is the key of the public namespace or of a team's.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from memories.access import Caller, Right
from memories.curate import editing
from memories.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    RefusedError,
    UnavailableError,
)
from memories.language import embedder
from memories.language.runtime import patience
from memories.language.vectors import Vector
from memories.models import (
    ACCEPTED,
    AuditEntry,
    Channel,
    Link,
    Memory,
    Outcome,
    Review,
    Status,
)
from memories.models.memory import bulky_of
from memories.search import finding
from memories.store import gate, history, lifecycle, moves, wording
from memories.store.candidate import Candidate, Result
from policies.models import Layer

NEAREST = 3
NEAR_ENOUGH = 0.3
NOTE_CHARS = 1000
DECISIONS = (moves.APPROVE, moves.REJECT, moves.FOLD_IN)


def add(
    caller: Caller, channel: Channel = Channel.PAGE, *, layer: str = Layer.PUBLIC, **words: Any
) -> Result:
    """It is active at once if the caller may change the layer. Otherwise it waits."""
    namespace = caller.namespace(layer)
    candidate = Candidate(**words, reason="Suggested by its author.")
    if caller.may(Right.ERASE, namespace):
        candidate.reason = "Added by a moderator."
    elif caller.may(Right.CHANGE, namespace):
        candidate.reason = "Added by a member."
    [result] = gate.admit(caller, namespace, [candidate], channel=channel)
    if result.outcome == Outcome.REJECTED:
        raise RefusedError(result.reason)
    return result


def queue(caller: Caller, layer: str = Layer.PUBLIC) -> QuerySet[Memory]:
    """The candidates that wait, oldest first."""
    namespace = caller.namespace(layer)
    caller.require(Right.INSPECT, namespace)
    waiting = caller.memories().filter(namespace=namespace, status=Status.PENDING)
    return waiting.select_related("author").order_by("created_at", "pk")


def audit_trail(caller: Caller, layer: str = Layer.PUBLIC) -> QuerySet[AuditEntry]:
    namespace = caller.namespace(layer)
    caller.require(Right.INSPECT, namespace)
    entries = AuditEntry.objects.filter(team=None)
    if namespace.is_team:
        entries = AuditEntry.objects.filter(team=namespace)
    return entries.select_related("actor", "memory").defer(*bulky_of("memory"))


def nearest_approved(memory: Memory) -> list[tuple[Memory, float]]:
    try:
        vector = _vector_of(memory)
    except UnavailableError:  # No reason to hold up a moderator.
        return []
    nearest = finding.nearest(finding.Reach(memory.namespace), vector, NEAREST)
    return [(entry, similarity) for entry, similarity in nearest if similarity >= NEAR_ENOUGH]


def _vector_of(memory: Memory) -> Vector:
    """The stored one if it is current, since each decision draws the whole queue again."""
    if memory.embedder == embedder.current_id():
        return np.asarray(memory.embedding, np.float32)
    with patience.briefly():
        [vector] = embedder.current().documents([memory.content])
    return vector


def giving_way(caller: Caller, candidate: Memory) -> QuerySet[Memory]:
    """The entries that it is meant to replace, once it is approved."""
    proposed = lifecycle.proposed_to_give_way(candidate)
    return caller.memories().filter(pk__in=proposed, status__in=ACCEPTED)


@transaction.atomic
def approve(caller: Caller, memory_id: UUID, *, version: int | None = None, **edits: Any) -> Memory:
    _undecided(caller, memory_id)
    memory = editing.edit(caller, memory_id, version=version, **edits)
    lifecycle.move([memory], moves.APPROVE, caller.person, reason="Approved by a moderator.")
    return memory


@transaction.atomic
def reject(caller: Caller, memory_id: UUID, reason: str) -> Memory:
    memory = _undecided(caller, memory_id)
    lifecycle.move([memory], moves.REJECT, caller.person, reason=_note(reason, "The author"))
    return memory


def reopenable(caller: Caller, memory_ids: Iterable[UUID]) -> QuerySet[Memory]:
    """Those that the caller has decided, with nothing done to them or replaced by them since."""
    decided = caller.memories().filter(
        pk__in=memory_ids,
        revisions__version=F("version"),
        revisions__action__in=[move.action for move in DECISIONS],
        revisions__actor=caller.person,
        status__in=moves.REOPEN.origins,
    )
    return decided.exclude(links_out__kind=Link.Kind.REPLACES)


def replaced_by(caller: Caller, memory_ids: Iterable[UUID]) -> QuerySet[Memory]:
    """The entries that have given way to these."""
    links = Link.objects.filter(origin__in=memory_ids, kind=Link.Kind.REPLACES)
    return caller.memories().filter(pk__in=links.values("target"), status=Status.REPLACED)


@transaction.atomic
def reopen(caller: Caller, memory_id: UUID, seen_at: datetime | None = None) -> Memory:
    """Takes back the caller's own decision, unless it was made after `seen_at`.

    An edit that came with an approval stays.
    """
    with caller.changing(memory_id) as memory:
        if memory.status == Status.PENDING:
            raise ConflictError("This is back in the queue already.")
        is_a_later_one = seen_at and memory.updated_at > seen_at
        if is_a_later_one or not reopenable(caller, [memory_id]).exists():
            raise ConflictError("This has changed since you decided it, so that can't be undone.")
        _unfold(caller, memory)
        lifecycle.move([memory], moves.REOPEN, caller.person, reason="A decision was taken back.")
        return memory


def _unfold(caller: Caller, candidate: Memory) -> None:
    """The entry that it was merged into, if any, gets its earlier text and tags back."""
    decision = candidate.revisions.select_related("merged_into").get(version=candidate.version)
    merged = decision.merged_into
    if not merged or merged.created_at < decision.created_at:  # The merge changed nothing of it.
        return
    entry = caller.memory(merged.memory_id)
    if entry.version != merged.version:
        raise ConflictError("The entry has changed since the merge, so that can't be undone.")
    before = entry.revisions.filter(version__lt=merged.version).values("content", "tags")[0]
    editing.edit(caller, entry.pk, **before)


def decide_all(
    caller: Caller,
    memory_ids: Iterable[UUID],
    decision: str,
    reason: str = "",
    layer: str = Layer.PUBLIC,
) -> dict[UUID, str]:
    """Approves or rejects each candidate that it still can. Returns the others, with why."""
    caller.require(Right.CHANGE, caller.namespace(layer))
    if decision == "reject":
        reason = _note(reason, "The author")
    left = {}
    for memory_id in dict.fromkeys(memory_ids):
        try:
            if decision == "reject":
                reject(caller, memory_id, reason)
            else:
                approve(caller, memory_id)
        except (ConflictError, ForbiddenError, NotFoundError) as error:
            left[memory_id] = str(error)
    return left


@transaction.atomic
def merge_into(
    caller: Caller, memory_id: UUID, into: UUID, content: str = "", version: int | None = None
) -> Memory:
    """Folds a candidate into an approved entry. `content` and `version` are that entry's."""
    candidate = _undecided(caller, memory_id)
    approved = caller.memory(into)
    if approved.namespace != candidate.namespace or approved.status != Status.ACTIVE:
        raise RefusedError("A candidate can only be merged into an approved entry.")
    reason = "Merged into an existing entry."
    lifecycle.move([candidate], moves.FOLD_IN, caller.person, reason=reason)
    tags = wording.united(approved.tags, candidate.tags)
    content = content or approved.content
    entry = editing.edit(caller, into, version=version, content=content, tags=tags)
    history.note_merge(candidate, entry)
    return entry


@transaction.atomic
def report(caller: Caller, memory_id: UUID, note: str) -> Review:
    reporter = caller.personal.owner
    caller.shared_layer(memories=memory_id).lock()
    memory = caller.memory(memory_id)
    if not memory.namespace.is_shared or memory.status != Status.ACTIVE:
        raise RefusedError("Only approved public memories, and a team's, can be reported.")
    history.audit(memory, "reported", reporter)
    question, _ = Review.objects.update_or_create(
        namespace=memory.namespace,
        kind=Review.Kind.REPORT,
        memory=memory,
        reporter=reporter,
        closed_at=None,
        defaults={"note": _note(note, "A moderator"), "created_at": timezone.now()},
    )
    return question


def _undecided(caller: Caller, memory_id: UUID) -> Memory:
    namespace = caller.shared_layer(memories=memory_id)
    caller.require(Right.CHANGE, namespace)
    namespace.lock()
    memory = caller.memory(memory_id)
    if memory.namespace != namespace:
        raise NotFoundError("There is no such candidate.")
    if memory.status != Status.PENDING:
        raise ConflictError(f"This has already been decided: it was {_decision_on(memory)}.")
    return memory


def _decision_on(memory: Memory) -> str:
    decisions = [move.action for move in (*DECISIONS, moves.TRASH)]
    latest = memory.revisions.filter(action__in=decisions).first()
    if not latest:
        return "added by someone who needs no approval"
    return latest.action


def _note(text: str, reader: str) -> str:
    if len(text) > NOTE_CHARS:
        raise RefusedError(f"A reason holds up to {NOTE_CHARS:,} characters.")
    note = wording.clean_text(text)
    if not note:
        raise RefusedError(f"Give a reason. {reader} will read it.")
    return note
