"""Gives a batch of rows to the gate, but for those that have come in before."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from memories.access import Caller, Right
from memories.curate import documents
from memories.imports import faq
from memories.imports.documents import exported
from memories.imports.exports import restoring
from memories.imports.exports.archive import Archived, Item, fields_of
from memories.imports.readers import json_list, sheet, text
from memories.models import (
    LIVE,
    Channel,
    Document,
    Import,
    ImportRow,
    Memory,
    Namespace,
    Outcome,
    Progress,
    Source,
    Status,
)
from memories.retain import unsaying
from memories.store import arrivals, gate
from memories.store.candidate import Candidate
from policies.models import INSTRUCTION

DELETED = "You deleted it after you sent the file."
# What a person writes for the occasion is said today. Another assistant's notes may be years old.
OWN_LISTS = ("", json_list.READER.origin, sheet.READER.origin, text.READER.origin)


def admit(caller: Caller, job: Import, rows: Sequence[ImportRow]) -> None:
    """Sets each row's outcome, reason and memory."""
    target = caller.namespace(job.target_key)
    items = {row: _item(row) for row in rows}
    for row in _deleted_meanwhile(job, target, items):
        row.outcome = Outcome.REJECTED
        row.reason = DELETED
        del items[row]
    known = _without_news(target, _known(job, target, items), items)
    if caller.may(Right.CHANGE, target):  # A suggestion lays no claim to what is there.
        arrivals.record(job.pk, known.values(), made=False)
    for row, memory_id in known.items():
        row.outcome = Outcome.DUPLICATE
        row.reason = "It has been brought in before."
        row.memory_id = memory_id
        del items[row]
    homes = _homes(caller, job, target, items)
    source = source_of(job)
    candidates = [_candidate(job, item, homes.get(row)) for row, item in items.items()]
    results = gate.admit(caller, target, candidates, channel=Channel.IMPORT, source=source)
    pasts = {}
    for (row, item), result in zip(items.items(), results, strict=True):
        row.outcome = result.outcome
        row.reason = result.reason
        row.memory = result.memory
        if result.memory and result.outcome != Outcome.DUPLICATE and isinstance(item, Archived):
            pasts[result.memory] = item
        if result.memory and item.document:
            exported.put_in_outline(result.memory, item.document)
    restoring.restore(pasts, source)
    if homes:  # The gate may have taken none of a new one's passages.
        documents.erase_empty([document.pk for document in homes.values()])


def _deleted_meanwhile(
    job: Import, target: Namespace, items: dict[ImportRow, Item]
) -> list[ImportRow]:
    """Asked in a chat to forget something, MemoryHub puts it in the trash."""
    trash = target.memories.filter(status=Status.TRASHED, updated_at__gt=job.created_at)
    deleted = set(map(unsaying.gist, trash.values_list("content", flat=True)))
    if not (deleted and target.is_personal):
        return []
    live = {row: item for row, item in items.items() if item.status in LIVE}
    return [row for row, item in live.items() if unsaying.gist(item.content) in deleted]


def _homes(
    caller: Caller, job: Import, target: Namespace, items: dict[ImportRow, Item]
) -> dict[ImportRow, Document]:
    """The documents of the rows that are passages. Takes out of `items` those that fit none."""
    may_change = caller.may(Right.CHANGE, target)
    homes = {}
    for row, item in list(items.items()):
        if not item.document:
            continue
        if home := exported.home_of(job, target, item.document, may_change=may_change):
            homes[row] = home
        else:
            row.outcome = Outcome.REJECTED
            row.reason = exported.DIFFERS
            del items[row]
    return homes


def source_of(job: Import) -> Source:
    """A file of memories is one source for them all."""
    fields = {"channel": Channel.IMPORT, "status": Progress.DONE, "imported_by": job}
    source, _ = job.namespace.sources.get_or_create(external_id=f"import:{job.pk}", defaults=fields)
    return source


def _item(row: ImportRow) -> Item:
    if row.ties:
        return Archived(**row.data, **row.ties)
    return Item(**row.data)


def _candidate(job: Import, item: Item, document: Document | None) -> Candidate:
    # What an export held apart was judged once already, or kept apart by its owner.
    is_exported = isinstance(item, Archived)
    return Candidate(
        **fields_of(item, Item, document=document),
        # Two questions may well have the same answer.
        verbatim=is_exported or bool(document) or faq.is_entry(item.content),
        exported=is_exported,
        undated=job.origin not in OWN_LISTS and not (item.at or item.last_said_at),
        vouched=True,
        reason="Imported from a file.",
    )


def _without_news(
    target: Namespace, known: dict[ImportRow, UUID], items: dict[ImportRow, Item]
) -> dict[ImportRow, UUID]:
    """A row that has more to say of a memory with the same words is a repeat, for the gate."""
    memories = target.memories.filter(status__in=LIVE).in_bulk(known.values())
    return {
        row: memory_id
        for row, memory_id in known.items()
        if memory_id not in memories or not _has_news(row, items[row], memories[memory_id])
    }


def _has_news(row: ImportRow, item: Item, memory: Memory) -> bool:
    if isinstance(item, Archived) or row.key != memory.fingerprint:
        return False
    # Once the memory has been changed, an old file must not change it back.
    is_untouched = memory.version == 1
    if is_untouched and item.kind == INSTRUCTION and not memory.is_instruction:
        return True
    said_at = item.last_said_at or item.at
    if said_at and memory.last_said_at < said_at <= timezone.now():
        return True
    new_end = item.expires_at and item.expires_at != memory.expires_at
    becomes_local = item.local_only and not memory.local_only
    return is_untouched and bool(new_end or becomes_local)


def _known(job: Import, target: Namespace, items: dict[ImportRow, Item]) -> dict[ImportRow, UUID]:
    """The memories that rows have already become, however they were corrected since."""
    earlier = ImportRow.objects.filter(key__in=[row.key for row in items], memory__namespace=target)
    earlier = earlier.exclude(job=job).exclude(memory__status=Status.TRASHED)
    by_words = {
        (key, scope): memory_id
        for key, scope, memory_id in earlier.values_list("key", "memory__scope", "memory")
    }
    births = [item.created_at for item in items.values() if isinstance(item, Archived)]
    born_then = target.memories.filter(created_at__in=births)
    by_birth = {
        (birth, content): memory_id
        for birth, content, memory_id in born_then.values_list(
            "created_at", "revisions__content", "pk"
        )
    }
    found = exported.known(target, items)
    for row, item in items.items():
        memory_id = None
        if isinstance(item, Archived):
            memory_id = by_birth.get((item.created_at, item.content))
        elif not item.document:
            memory_id = by_words.get((row.key, item.scope))
        if memory_id:
            found[row] = memory_id
    return found
