"""Replaces the vectors of another embedder. Until then, only keywords find those memories."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from memories import locks
from memories.language import embedder
from memories.models import Memory

BATCH = 64


def outdated() -> QuerySet[Memory]:
    current = embedder.current_id()
    # Two ranges can use the index, where "not equal" would read every row.
    return Memory.objects.filter(Q(embedder__lt=current) | Q(embedder__gt=current))


def batches() -> Iterator[int]:
    """Yields the size of each batch once it is saved, so stopping at any point loses nothing."""
    while rows := list(outdated().values_list("pk", "content")[:BATCH]):
        vectors = embedder.current().documents([content for _, content in rows])
        for (pk, content), vector in zip(rows, vectors, strict=True):
            # An edit in the meantime has brought its own vector.
            unedited = Memory.objects.filter(pk=pk, content=content)
            unedited.update(embedding=vector, embedder=embedder.current_id())
        yield len(rows)


def catch_up() -> int:
    with locks.if_free("reembed") as taken:
        if not taken:
            return 0
        return sum(batches())
