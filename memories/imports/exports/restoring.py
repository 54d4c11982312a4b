"""Gives the memories of a MemoryHub export their past back, once the gate has admitted them."""

from collections.abc import Mapping
from uuid import UUID

from memories.imports.exports import inferring
from memories.imports.exports.archive import Archived, PastSource, Tie
from memories.models import (
    Channel,
    Evidence,
    Import,
    Link,
    Memory,
    Namespace,
    Outcome,
    Revision,
    Source,
    Status,
)
from memories.search import dating, indexing
from memories.store import arrivals, changes, conflicts, instructions, lifecycle
from policies.models import INSTRUCTION

OWN_FIELDS = ("created_at", "updated_at", "hand_edited", "reason", "held_until")


def restore(pasts: Mapping[Memory, Archived], source: Source) -> None:
    """The file's revisions and sources take the place of those that the gate has just written."""
    revisions, evidence = [], []
    for memory, past in pasts.items():
        memory.version = max(revision.version for revision in past.revisions)
        for name in (*OWN_FIELDS, *dating.FIELDS):
            setattr(memory, name, getattr(past, name))
        if not past.last_said_at:
            inferring.dates(memory, past)
        revisions += _revisions(memory, past)
        evidence += [_evidence(memory, row, source) for row in past.sources]
    Link.objects.filter(origin__in=pasts).delete()
    Revision.objects.filter(memory__in=pasts).delete()
    Revision.objects.bulk_create(revisions)
    for memory in pasts:
        dating.fill(memory)  # An earlier release's file has no dates of events.
    Memory.objects.bulk_update(pasts, ["version", "last_said_at", *OWN_FIELDS, *dating.FIELDS])
    Evidence.objects.filter(memory__in={row.memory for row in evidence}).delete()
    Evidence.objects.bulk_create(evidence)


def _revisions(memory: Memory, past: Archived) -> list[Revision]:
    revisions = []
    for row in past.revisions:
        revision = Revision(memory=memory, **row.model_dump(exclude={"by_person"}))
        # The file doesn't say which person, and only a personal layer has just the one.
        if row.by_person and memory.namespace.is_personal:
            revision.actor = memory.namespace.owner
        revisions.append(revision)
    return revisions


def _evidence(memory: Memory, row: PastSource, source: Source) -> Evidence:
    evidence = Evidence(memory=memory, source=source, **row.model_dump(exclude={"quote"}))
    # Others read a shared memory's sources, so those hold no quotes.
    if row.quote and memory.namespace.is_personal:
        evidence.quote = row.quote
        # It may be a repeat's own words.
        fingerprint = indexing.fingerprint(row.quote)
        if fingerprint != memory.fingerprint:
            evidence.fingerprint = fingerprint
    return evidence


def tie_together(job: Import, target: Namespace) -> None:
    """Restores links and merges, except between two memories that were here before."""
    rows = list(job.rows.exclude(ties={}).exclude(memory=None))
    ids: dict[str, UUID] = {row.ties["id"]: row.memory_id for row in rows if row.memory_id}
    new = {row.memory_id for row in rows if row.outcome != Outcome.DUPLICATE}
    links = []
    for row in rows:
        whole = ids.get(row.ties["merged_into"])
        if whole and row.memory_id in new:
            target.memories.filter(import_rows=row).update(merged_into=whole)
        for tie in map(Tie.model_validate, row.ties["links"]):
            end = ids.get(tie.target)
            if end and end != row.memory_id and {end, row.memory_id} & new:
                fields = tie.model_dump(exclude={"target"})
                links.append(
                    Link(namespace=target, origin_id=row.memory_id, target_id=end, **fields)
                )
    Link.objects.bulk_create(links, batch_size=1000, ignore_conflicts=True)
    brought = target.memories.filter(pk__in=arrivals.made_by(job.pk))
    inferring.descents(brought)
    inferring.parts(brought)
    conflicts.ask(target, [link.origin_id for link in links if link.kind == Link.Kind.CONFLICTS])
    # Among themselves they were compared before they were exported.
    _settle_instructions(job, target, {memory_id for memory_id in new if memory_id})
    conflicts.look_for(target, {memory_id for memory_id in ids.values() if memory_id in new})


def _settle_instructions(job: Import, target: Namespace, new: set[UUID]) -> None:
    cause = changes.Cause(Channel.IMPORT, job.sources.first())
    for memory in target.memories.filter(kind=INSTRUCTION, status=Status.ACTIVE):
        if memory.pk not in new or not memory.is_instruction:
            continue
        if rivals := instructions.contradicted(memory, spared=new):
            with changes.recording(target, [memory.pk, *(rival.pk for rival in rivals)], cause):
                lifecycle.keep_the_latest(memory, rivals, None)
