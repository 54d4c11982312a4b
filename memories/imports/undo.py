"""Takes an import back, following its record of arrivals."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from memories.access import Caller, Right
from memories.curate import erasure
from memories.errors import ConflictError
from memories.imports import admitting, intake
from memories.imports.documents import undoing
from memories.imports.uploads import filling
from memories.models import (
    Arrival,
    Decision,
    Descent,
    Evidence,
    Import,
    ImportRow,
    Link,
    Memory,
    Namespace,
    Outcome,
    Progress,
    Revision,
    Source,
    Status,
)
from memories.store import (
    ancestry,
    arrivals,
    conflicts,
    history,
    lifecycle,
    moves,
    returning,
    rewording,
)

REFUSED = Q(status=Import.Stage.FAILED, format="")
NOT_STARTED = Q(status__in=[Import.Stage.READING, Import.Stage.PREVIEW]) | REFUSED


@transaction.atomic
def cancel(caller: Caller, import_id: UUID) -> None:
    """Drops what has not been started, which another tab may have done meanwhile."""
    filling.lock(intake.get(caller, import_id))
    previews = intake.imports_of(caller).filter(NOT_STARTED, pk=import_id)
    if previews.select_for_update().exists():
        previews.delete()
    elif intake.get(caller, import_id).status != Import.Stage.UNDONE:
        raise ConflictError("Already imported, so nothing was cancelled. You can still undo it.")


@transaction.atomic
def undo(caller: Caller, import_id: UUID) -> Import:
    """Stops it, and erases the memories that only it brought, unless they have been changed."""
    erasure.begin_erasure(caller.personal)
    job = intake.get(caller, import_id)
    target = caller.namespace(job.target_key)
    if job.status == Import.Stage.READING:
        filling.drop_rows(job)
        filling.drop_file(job)
    if target != caller.personal and (job.sources.exists() or job.files.exists()):
        erasure.begin_erasure(target)
        if _needs_the_right_to_change(job, target):
            caller.require(Right.CHANGE, target)
    undoing.take_back(job)
    _pass_on_turns(job)
    # Unlike what is forgotten, it leaves no tombstones: the same file may be wanted again.
    source_ids = list(job.sources.exclude(status=Progress.FORGOTTEN).values_list("pk", flat=True))
    _take_back_changes(job)
    _bring_back_retired(job)
    if target == caller.personal:  # What it shared without asking.
        erasure.take_back(Memory.objects.filter(pk__in=arrivals.made_by(job.pk)))
    _take_back_memories(caller, job, target)
    _pass_on_wordings(job)
    sources = Source.objects.filter(pk__in=source_ids)
    erasure.take_back_wordings(sources)
    sources.only("pk").delete()
    job.rows.all().delete()
    job.withdrawals.all().delete()
    job.arrivals.all().delete()
    job.repeated_turns.clear()
    job.status = Import.Stage.UNDONE
    job.error = ""
    job.save(update_fields=["status", "error"])
    return job


def _needs_the_right_to_change(job: Import, target: Namespace) -> bool:
    """A team's member can always take back an import that only made suggestions."""
    if not target.is_team:
        return job.sources.exists()
    suggested = job.rows.filter(outcome=Outcome.PENDING).values("memory")
    return job.arrivals.exclude(memory__in=suggested).exists()


def _pass_on_turns(job: Import) -> None:
    """Turns that a later import held too become that one's, with what was learnt from them."""
    later = Import.objects.filter(repeated_turns__imported_by=job).order_by("created_at")
    for heir in later.distinct():
        turns = list(heir.repeated_turns.filter(imported_by=job).only("pk"))
        heir.sources.add(*turns)
        heir.repeated_turns.remove(*turns)
        learnt = job.arrivals.filter(memory__evidence__source__in=turns)
        arrivals.record(heir.pk, learnt.values_list("memory", flat=True), made=False)


def _take_back_changes(job: Import) -> None:
    """Such as the tags that it added to a memory that was here before."""
    for arrival in job.arrivals.filter(made=False).exclude(changes={}):
        memory = arrival.memory
        if later := memory.arrivals.filter(pk__gt=arrival.pk).order_by("pk").first():
            arrivals.hand_over(arrival, to=later)
        elif not _was_said_again(memory, since=job):
            _revert(memory, arrivals.values_before(arrival))


def _revert(memory: Memory, values: dict[str, Any]) -> None:
    if memory.document_id:
        undoing.revert(memory, values)
        return
    if waiting := values.pop("status", None):
        lifecycle.move([memory], moves.UNCONFIRM, None, to=waiting)
    history.save(memory, "import undone", None, **values)
    conflicts.reorder(memory)
    if memory.status == Status.EXPIRED and not memory.has_ended:
        _reinstate(memory)


def _was_said_again(memory: Memory, since: Import) -> bool:
    """If so, perhaps with the very settings that the file gave."""
    brought = memory.evidence.filter(source__imported_by=since).order_by("pk").last()
    return brought is not None and memory.evidence.filter(pk__gt=brought.pk).exists()


def _bring_back_retired(job: Import) -> None:
    """What one of its chats sent to the trash, unless the person has deleted it again since."""
    decisions = Decision.objects.filter(source__imported_by=job, outcome=Outcome.RETIRED)
    retired = Memory.objects.filter(pk__in=decisions.values("memory"), status=Status.TRASHED)
    for memory in retired.filter(revisions__version=F("version"), revisions__actor=None):
        with suppress(ConflictError):
            returning.untrash(memory, None)


def _reinstate(memory: Memory) -> None:
    with suppress(ConflictError):  # Its words have been said again since.
        returning.reinstate(memory)


def _take_back_memories(caller: Caller, job: Import, target: Namespace) -> None:
    """Of the memories that it made, erases those that nobody has a claim to."""
    made = target.memories.filter(pk__in=arrivals.made_by(job.pk))
    changed = _changed_by_hand(job, made)
    passed_on = _pass_on_memories(job, made.exclude(pk__in=changed))
    unclaimed = _said_nowhere_else(job, made) - changed - passed_on
    # A merged memory that stays needs its parts, or its merge could not be undone.
    wholes = set(made.filter(pk__in=unclaimed).values_list("merged_into", flat=True))
    needed = ancestry.with_parts(wholes - unclaimed - {None})
    kept = Evidence.objects.filter(memory__in=changed | needed, source__imported_by=job)
    kept.update(source=None)  # Or it would go with the import's sources.
    _erase(caller, target.memories.filter(pk__in=unclaimed - needed))


def _changed_by_hand(job: Import, made: QuerySet[Memory]) -> set[UUID]:
    # Deleting it or preferring another is no claim, and being repeated counts through its source.
    given_up = [moves.TRASH.action, moves.REPLACE.action, moves.TURN_DOWN.action]
    changes = Revision.objects.filter(
        memory=OuterRef("pk"), actor__isnull=False, created_at__gt=job.created_at
    ).exclude(action__in=["created", "confirmed", rewording.ACTION, *undoing.ACTIONS, *given_up])
    changes = changes.exclude(action=moves.UNDO.action, status=Status.TRASHED)
    return _ids(made.filter(Exists(changes)))


def _said_nowhere_else(job: Import, made: QuerySet[Memory]) -> set[UUID]:
    said = Evidence.objects.filter(memory=OuterRef("pk"), inherited=False)
    return _ids(made.filter(~Exists(said.exclude(source__imported_by=job))))


def _pass_on_memories(job: Import, made: QuerySet[Memory]) -> set[UUID]:
    """Those that another import held too count as made by that one, and go if it is undone."""
    others = Arrival.objects.filter(memory__in=_ids(made)).exclude(job=job).select_related("job")
    heirs = list(others.order_by("memory", "pk").distinct("memory"))
    for heir in heirs:
        evidence = Evidence.objects.filter(memory=heir.memory_id)
        if not evidence.filter(source__imported_by=heir.job).exists():
            evidence.filter(source__imported_by=job).update(source=admitting.source_of(heir.job))
    Arrival.objects.filter(pk__in=[heir.pk for heir in heirs]).update(made=True, changes={})
    return {heir.memory_id for heir in heirs}


def _pass_on_wordings(job: Import) -> None:
    """Words that another import held too stay, as that one's."""
    brought = rewording.reworded(Memory.objects.filter(arrivals__job=job))
    rows = ImportRow.objects.filter(memory__in=brought).exclude(job=job)
    for row in rows.select_related("job"):
        said = Evidence.objects.filter(memory=row.memory_id, fingerprint=row.key)
        if not said.filter(source__imported_by=row.job).exists():
            said.filter(source__imported_by=job).update(source=admitting.source_of(row.job))


def _erase(caller: Caller, unwanted: QuerySet[Memory]) -> None:
    """What they had superseded comes back, unless something else has taken its place since."""
    superseding = Link.objects.filter(origin__in=unwanted, descent=Descent.SUPERSEDED)
    displaced = list(superseding.values_list("target", flat=True))
    history.audit_all(list(unwanted), "import undone", caller.person)
    undoing.unlist(unwanted)
    erasure.erase(unwanted, with_parts=False)
    for memory in Memory.objects.filter(pk__in=displaced, status=Status.REPLACED):
        if not ancestry.supersessions([memory]).exists():
            _reinstate(memory)


def _ids(memories: QuerySet[Memory]) -> set[UUID]:
    return set(memories.values_list("pk", flat=True))
