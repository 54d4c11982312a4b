"""How something gets into the public layer, and out again."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories.access import Caller
from memories.curate import editing, forget
from memories.errors import ConflictError, NotFoundError, RefusedError
from memories.language import embedder
from memories.models import AuditEntry, Channel, Memory, Outcome, Review, Status
from memories.search import finding
from memories.store import gate, history, wording
from memories.store.candidate import Candidate, Result

NEAREST = 3
NEAR_ENOUGH = 0.3
NOTE_CHARS = 1000


def suggestions(caller: Caller) -> QuerySet[Memory]:
    """What the caller has suggested, newest first. A rejected one has the moderator's `reason`."""
    decided_or_not = [Status.PENDING, Status.ACTIVE, Status.REJECTED]
    own = caller.memories().filter(namespace=caller.public, author=caller.personal.owner_id, status__in=decided_or_not)
    return own.order_by("-created_at", "pk")


def withdraw(caller: Caller, memory_id: UUID) -> None:
    """Erases one's own suggestion, unless it has been approved."""
    with transaction.atomic():
        caller.personal.lock()
        caller.public.lock()
        if not (suggestion := suggestions(caller).filter(pk=memory_id).first()):
            raise NotFoundError("There is no such suggestion.")
        if suggestion.status == Status.ACTIVE:
            raise ConflictError("This has been approved. Report it to have it changed or removed.")
        forget.forget(caller, memory_ids=[memory_id])


def add(caller: Caller, channel: Channel = Channel.PAGE, **words: Any) -> Result:
    """A moderator's entry is approved at once. Anyone else's waits."""
    reason = "Added by a moderator." if caller.is_moderator else "Suggested by its author."
    [result] = gate.admit(caller, caller.public, [Candidate(**words, reason=reason)], channel=channel)
    if result.outcome == Outcome.REJECTED:
        raise RefusedError(result.reason)
    return result


def queue(caller: Caller) -> QuerySet[Memory]:
    """The candidates that wait, oldest first."""
    caller.require_moderator()
    waiting = caller.memories().filter(namespace=caller.public, status=Status.PENDING)
    return waiting.select_related("author").order_by("created_at", "pk")


def audit_trail(caller: Caller) -> QuerySet[AuditEntry]:
    caller.require_moderator()
    return AuditEntry.objects.select_related("actor", "memory").defer("memory__embedding", "memory__terms")


def nearest_approved(memory: Memory) -> list[tuple[Memory, float]]:
    [vector] = embedder.current().documents([memory.content])
    nearest = finding.nearest(finding.Reach(memory.namespace), vector, NEAREST)
    return [(entry, similarity) for entry, similarity in nearest if similarity >= NEAR_ENOUGH]


@transaction.atomic
def approve(caller: Caller, memory_id: UUID, *, version: int | None = None, **edits: Any) -> Memory:
    _undecided(caller, memory_id)
    memory = editing.edit(caller, memory_id, version=version, **edits)
    return history.save(memory, "approved", caller.person, status=Status.ACTIVE, reason="Approved by a moderator.")


@transaction.atomic
def reject(caller: Caller, memory_id: UUID, reason: str) -> Memory:
    memory = _undecided(caller, memory_id)
    return history.save(memory, "rejected", caller.person, status=Status.REJECTED, reason=_note(reason, "The author"))


def decide_all(caller: Caller, memory_ids: Iterable[UUID], decision: str, reason: str = "") -> dict[UUID, str]:
    """Approves or rejects each candidate that it still can. Returns the others, with why."""
    caller.require_moderator()
    if decision == "reject":
        reason = _note(reason, "The author")
    left = {}
    for memory_id in dict.fromkeys(memory_ids):
        try:
            if decision == "reject":
                reject(caller, memory_id, reason)
            else:
                approve(caller, memory_id)
        except (ConflictError, NotFoundError) as error:
            left[memory_id] = str(error)
    return left


@transaction.atomic
def merge_into(caller: Caller, memory_id: UUID, into: UUID, content: str = "", version: int | None = None) -> Memory:
    """Folds a candidate into an approved entry, whose text may change with it. `version` is that entry's."""
    candidate, approved = _undecided(caller, memory_id), caller.memory(into)
    if not approved.namespace.is_public or approved.status != Status.ACTIVE:
        raise RefusedError("A candidate can only be merged into an approved entry.")
    history.save(candidate, "merged", caller.person, status=Status.REJECTED, reason="Merged into an existing entry.")
    tags = wording.united(approved.tags, candidate.tags)
    return editing.edit(caller, into, version=version, content=content or approved.content, tags=tags)


@transaction.atomic
def report(caller: Caller, memory_id: UUID, note: str) -> Review:
    reporter = caller.personal.owner
    caller.public.lock()
    memory = caller.memory(memory_id)
    if not memory.namespace.is_public or memory.status != Status.ACTIVE:
        raise RefusedError("Only approved public memories can be reported.")
    history.audit(memory, "reported", reporter)
    return Review.objects.update_or_create(
        namespace=memory.namespace,
        kind=Review.Kind.REPORT,
        memory=memory,
        reporter=reporter,
        closed_at=None,
        defaults={"note": _note(note, "A moderator")},
    )[0]


def _undecided(caller: Caller, memory_id: UUID) -> Memory:
    caller.require_moderator()
    caller.public.lock()
    memory = caller.memory(memory_id)
    if not memory.namespace.is_public:
        raise NotFoundError("There is no such candidate.")
    if memory.status != Status.PENDING:
        raise ConflictError("This has already been decided.")
    return memory


def _note(text: str, reader: str) -> str:
    if len(text) > NOTE_CHARS:
        raise RefusedError(f"A reason holds up to {NOTE_CHARS:,} characters.")
    if not (note := wording.clean_text(text)):
        raise RefusedError(f"Give a reason. {reader} will read it.")
    return note
