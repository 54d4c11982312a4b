"""Gives the memories of a MemoryHub export their past back, once the gate has admitted them."""

from collections.abc import Mapping

from memories.imports.archive import Archived, Tie
from memories.models import (
    LIVE,
    Evidence,
    Import,
    Link,
    Memory,
    Namespace,
    Outcome,
    Revision,
    Source,
)
from memories.store import relations

OWN_FIELDS = ("created_at", "updated_at", "hand_edited", "reason")


def restore(pasts: Mapping[Memory, Archived], source: Source) -> None:
    """The file's revisions and sources take the place of those that the gate has just written."""
    revisions, evidence = [], []
    for memory, past in pasts.items():
        memory.version = max(revision.version for revision in past.revisions)
        for name in OWN_FIELDS:
            setattr(memory, name, getattr(past, name))
        for revision in past.revisions:
            actor = source.namespace.owner if revision.by_person and not memory.namespace.is_public else None
            revisions.append(Revision(memory=memory, actor=actor, **revision.model_dump(exclude={"by_person"})))
        # A moderator may read a public memory's sources, so they hold no quotes.
        hidden = {"quote"} if memory.namespace.is_public else set()
        evidence += [Evidence(memory=memory, source=source, **row.model_dump(exclude=hidden)) for row in past.sources]
    Memory.objects.bulk_update(pasts, ["version", *OWN_FIELDS])
    Link.objects.filter(origin__in=pasts).delete()
    Revision.objects.filter(memory__in=pasts).delete()
    Revision.objects.bulk_create(revisions)
    Evidence.objects.filter(memory__in={row.memory for row in evidence}).delete()
    Evidence.objects.bulk_create(evidence)


def tie_together(job: Import, target: Namespace) -> None:
    """Restores links and merges. Those between two memories that were here before are their owner's to keep or drop."""
    rows = list(job.rows.exclude(ties={}).exclude(memory=None))
    ids = {row.ties["id"]: row.memory_id for row in rows}
    new = {row.memory_id for row in rows if row.outcome != Outcome.DUPLICATE}
    links = []
    for row in rows:
        if row.memory_id in new and (whole := ids.get(row.ties["merged_into"])):
            target.memories.filter(import_rows=row).update(merged_into=whole)
        for tie in map(Tie.model_validate, row.ties["links"]):
            if (end := ids.get(tie.target)) and end != row.memory_id and {end, row.memory_id} & new:
                fields = tie.model_dump(exclude={"target"})
                links.append(Link(namespace=target, origin_id=row.memory_id, target_id=end, **fields))
    Link.objects.bulk_create(links, batch_size=1000, ignore_conflicts=True)
    for link in links:
        is_flag = link.kind == Link.Kind.CONFLICTS and link.automatic
        if is_flag and link.origin.status in LIVE and link.target.status in LIVE:
            relations.flag_conflict(link.origin, link.target)
