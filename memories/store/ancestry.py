"""What came from what. Each step is a replaces link, whose `descent` says which kind it was."""

from collections.abc import Callable, Collection, Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from memories.models import Descent, Evidence, Link, Memory

# The origin of such a link holds its target's words.
HOLDS_WORDS = (Descent.MERGED, Descent.UNMERGED)
MERGES = (*HOLDS_WORDS, Descent.SEPARATE)
UNDONE_MERGES = (Descent.UNMERGED, Descent.SEPARATE)
# The origin of such a link stands in its target's place.
STANDS_FOR = (Descent.SUPERSEDED, Descent.MERGED)


def record(new: Memory, old: Memory, descent: Descent, *, automatic: bool) -> None:
    """This takes the place of any other link between the two."""
    Link.objects.between(new, old).delete()
    Link.objects.create(
        namespace=new.namespace,
        origin=new,
        target=old,
        kind=Link.Kind.REPLACES,
        descent=descent,
        automatic=automatic,
    )


def record_merge(whole: Memory, part: Memory, *, automatic: bool) -> None:
    """The part keeps its own sources, so that the merge can be undone."""
    record(whole, part, Descent.MERGED, automatic=automatic)
    whole.parts.add(part)
    Evidence.objects.bulk_create(
        Evidence(
            memory=whole,
            inherited=True,
            part_id=row.part_id or part.pk,
            source_id=row.source_id,
            channel=row.channel,
            quote=row.quote,
            fingerprint=row.fingerprint,
            at=row.at,
        )
        for row in part.evidence.all()
    )


def record_unmerge(whole: Memory) -> None:
    whole.links_out.filter(descent=Descent.MERGED).update(descent=Descent.UNMERGED)


def stand_alone(restored: Collection[Memory]) -> None:
    """Whoever restores a memory whose merge was undone wants it for its own sake."""
    undone = Link.objects.filter(origin__in=restored, descent=Descent.UNMERGED)
    undone.update(descent=Descent.SEPARATE)


def supersessions(memories: Collection[Memory | UUID]) -> QuerySet[Link]:
    """The links from what superseded these."""
    return Link.objects.filter(target__in=memories, descent=Descent.SUPERSEDED)


def successors(memory: Memory) -> QuerySet[Memory]:
    """What took its place, what took the place of that, and so on."""

    def step(ids: set[UUID]) -> Iterable[UUID]:
        links = Link.objects.filter(target__in=ids, descent__in=STANDS_FOR)
        return links.values_list("origin", flat=True)

    later = _closure({memory.pk}, step) - {memory.pk}
    return Memory.objects.filter(pk__in=later).order_by("created_at")


def heir(memory: Memory, doomed: set[UUID], besides: Memory | None = None) -> Memory | None:
    """The first of its successors that stays. The doomed are too many to send with each query."""
    for later in successors(memory):
        if later.pk not in doomed and later != besides:
            return later
    return None


def with_parts(memory_ids: set[UUID]) -> set[UUID]:
    def step(ids: set[UUID]) -> Iterable[UUID]:
        return Memory.objects.filter(merged_into__in=ids).values_list("pk", flat=True)

    return _closure(memory_ids, step)


def with_wholes(memory_ids: set[UUID]) -> set[UUID]:
    """With every memory that holds their words because it was merged from them."""

    def step(ids: set[UUID]) -> Iterable[UUID]:
        links = Link.objects.filter(target__in=ids, descent__in=HOLDS_WORDS)
        return links.values_list("origin", flat=True)

    return _closure(memory_ids, step)


def erased_with(memory_ids: set[UUID]) -> set[UUID]:
    """All that goes when these are erased, with themselves."""
    return with_wholes(with_parts(memory_ids))


def merged_from(whole_id: UUID) -> set[UUID]:
    """All that it was ever made from, whether or not those merges still stand."""

    def step(ids: set[UUID]) -> Iterable[UUID]:
        links = Link.objects.filter(origin__in=ids, descent__in=MERGES)
        return links.values_list("target", flat=True)

    return _closure({whole_id}, step) - {whole_id}


def outermost(part: Memory) -> Memory:
    """The merged memory that it is now within."""
    while part.merged_into:
        part = part.merged_into
    return part


def bridge(doomed: set[UUID]) -> None:
    """What these had superseded is still superseded, by whatever took their place."""
    succeeded = Link.objects.filter(target=OuterRef("origin"), descent__in=STANDS_FOR)
    broken = Link.objects.filter(Exists(succeeded), origin__in=doomed, descent=Descent.SUPERSEDED)
    for link in broken.exclude(target__in=doomed).with_ends():
        if later := heir(link.origin, doomed, besides=link.target):
            record(later, link.target, Descent.SUPERSEDED, automatic=link.automatic)


def _closure(ids: set[UUID], step: Callable[[set[UUID]], Iterable[UUID]]) -> set[UUID]:
    found = set(ids)
    fresh = ids
    while fresh:
        fresh = set(step(fresh)) - found
        found |= fresh
    return found
