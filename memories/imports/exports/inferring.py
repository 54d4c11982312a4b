"""Works out from an export's histories what the file does not say outright."""

from itertools import pairwise

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.imports.exports.archive import Archived
from memories.models import Descent, Evidence, Link, Memory, Status
from memories.store import ancestry


def dates(memory: Memory, past: Archived) -> None:
    # The first source is left out: `at` stands for it, and may have been corrected.
    repeats = [source.at for source in past.sources[1:]]
    in_order = sorted(past.revisions, key=lambda revision: revision.version)
    edits = [new.created_at for old, new in pairwise(in_order) if new.content != old.content]
    occasions = [at for at in (memory.at, *repeats, *edits) if at <= timezone.now()]
    memory.last_said_at = max(occasions, default=min(past.created_at, timezone.now()))
    if memory.status == Status.EXPIRED:
        memory.held_until = memory.expires_at
    elif memory.status == Status.REPLACED:
        memory.held_until = past.updated_at


def descents(memories: QuerySet[Memory]) -> None:
    touching = Q(origin__in=memories) | Q(target__in=memories)
    for link in Link.objects.filter(touching, kind=Link.Kind.REPLACES, descent="").with_ends():
        link.descent = _descent(link)
        link.save(update_fields=["descent"])


def _descent(link: Link) -> Descent:
    if link.target.merged_into_id == link.origin_id:
        return Descent.MERGED
    then = link.target.revisions.filter(created_at__lte=link.created_at).first()
    if not then or then.status != Status.MERGED:
        return Descent.SUPERSEDED
    undo = (
        link.target.revisions.filter(version__gt=then.version).exclude(status=Status.MERGED).last()
    )
    if not undo:
        return Descent.UNMERGED
    since = link.origin.revisions.filter(created_at__gt=undo.created_at)
    if since.exclude(status=Status.TRASHED).exists():
        return Descent.SEPARATE
    return Descent.UNMERGED


def parts(memories: QuerySet[Memory]) -> None:
    """An inherited source is a copy of one that a part, or a part's part, has as its own."""
    for copy in Evidence.objects.filter(memory__in=memories, inherited=True):
        originals = Evidence.objects.filter(
            memory__in=ancestry.merged_from(copy.memory_id),
            inherited=False,
            quote=copy.quote,
            at=copy.at,
        )
        copy.part_id = originals.values_list("memory", flat=True).first()
        copy.save(update_fields=["part"])
