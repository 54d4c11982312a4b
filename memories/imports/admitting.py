"""Gives a batch of rows to the gate, but for those that have come in before."""

from collections.abc import Sequence
from uuid import UUID

from memories.access import Caller
from memories.imports import restoring
from memories.imports.archive import Archived, Item, fields_of
from memories.models import Channel, Import, ImportRow, Namespace, Outcome, Progress, Source, Status
from memories.store import gate
from memories.store.candidate import Candidate


def admit(caller: Caller, job: Import, rows: Sequence[ImportRow]) -> None:
    """Sets each row's outcome, reason and memory."""
    target = caller.namespace(job.layer)
    items = {row: Archived(**row.data, **row.ties) if row.ties else Item(**row.data) for row in rows}
    for row, memory_id in _known(job, target, items).items():
        row.outcome, row.reason, row.memory_id = Outcome.DUPLICATE, "It has been brought in before.", memory_id
        del items[row]
    source = _source(job)
    candidates = [_candidate(item) for item in items.values()]
    results = gate.admit(caller, target, candidates, channel=Channel.IMPORT, source=source)
    for row, result in zip(items, results, strict=True):
        row.outcome, row.reason, row.memory = result.outcome, result.reason, result.memory
    new = {row.memory: item for row, item in items.items() if row.outcome in (Outcome.STORED, Outcome.PENDING)}
    restoring.restore({memory: item for memory, item in new.items() if memory and isinstance(item, Archived)}, source)


def _candidate(item: Item) -> Candidate:
    # What an export held apart was judged once already, or kept apart by its owner.
    return Candidate(**fields_of(item, Item), verbatim=isinstance(item, Archived), reason="Imported from a file.")


def _known(job: Import, target: Namespace, items: dict[ImportRow, Item]) -> dict[ImportRow, UUID]:
    """The memories that rows have already become, however they were corrected since."""
    earlier = ImportRow.objects.filter(key__in=[row.key for row in items], memory__namespace=target).exclude(job=job)
    by_words = {
        (key, scope): memory_id
        for key, scope, memory_id in earlier.exclude(memory__status=Status.TRASHED).values_list(
            "key", "memory__scope", "memory"
        )
    }
    archived = [item.created_at for item in items.values() if isinstance(item, Archived)]
    by_birth = {
        (created_at, content): memory_id
        for created_at, content, memory_id in target.memories.filter(created_at__in=archived).values_list(
            "created_at", "revisions__content", "pk"
        )
    }
    found = {
        row: by_birth.get((item.created_at, item.content))
        if isinstance(item, Archived)
        else by_words.get((row.key, item.scope))
        for row, item in items.items()
    }
    return {row: memory_id for row, memory_id in found.items() if memory_id}


def _source(job: Import) -> Source:
    """Every memory of the file names it, which is how undo finds them."""
    fields = {"channel": Channel.IMPORT, "status": Progress.DONE, "imported_by": job}
    return job.namespace.sources.get_or_create(external_id=f"import:{job.pk}", defaults=fields)[0]
