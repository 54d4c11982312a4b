"""Indexes again the memories that another embedder, or an earlier release, indexed."""

from collections.abc import Iterator, Sequence
from uuid import UUID

import numpy as np
from django.db.models import Max, Q, QuerySet

from memories import locks
from memories.language import embedder, loading
from memories.models import Memory
from memories.search import indexing, vector_index

BATCH = 64
# What a memory is indexed from. Not every change to these makes a new version.
READ = ("version", "content", "title", "tags", "at", "last_said_at", "utc_offset")


def outdated() -> QuerySet[Memory]:
    for_comparing = _other_than("embedder", embedder.current_id())
    for_recall = _other_than("recall_embedder", embedder.recall_id())
    if not embedder.recall_is_ready():
        # Another machine may have that model already, and its work must not be undone.
        for_recall &= _other_than("recall_embedder", embedder.id_of(embedder.chosen_for_recall()))
    return Memory.objects.filter(for_comparing | for_recall)


def _other_than(field: str, value: str) -> Q:
    # Two ranges can use the index, where "not equal" would read every row.
    return Q(**{f"{field}__lt": value}) | Q(**{f"{field}__gt": value})


def batches() -> Iterator[int]:
    """Yields the size of each batch once it is saved, so stopping at any point loses nothing."""
    if embedder.recall_can_wait():
        embedder.recall_arrival().wait()
    while namespaces := _waiting_namespaces():
        for namespace_id in namespaces:
            ids = list(outdated().filter(namespace=namespace_id).values_list("pk", flat=True))
            for start in range(0, len(ids), BATCH):
                yield _index_again(ids[start : start + BATCH])
            if len(ids) > vector_index.LARGE:
                vector_index.maintain()


def _waiting_namespaces() -> list[int]:
    """Recall moves to a new embedder a namespace at a time. Those in recent use come first."""
    waiting = outdated().values_list("namespace").annotate(latest=Max("updated_at"))
    return [namespace_id for namespace_id, _ in waiting.order_by("-latest")]


def _index_again(ids: Sequence[UUID]) -> int:
    memories = list(outdated().filter(pk__in=ids).select_related("namespace").defer(None))
    for memory in memories:
        memory.embedding = np.array(memory.embedding, np.float32)
        if memory.recall_embedding is not None:
            memory.recall_embedding = np.array(memory.recall_embedding, np.float32)
    indexing.prepare(memories, keep_vectors=True)
    return sum(map(_save_unless_edited, memories))


def _save_unless_edited(memory: Memory) -> int:
    """An edit in the meantime has indexed it, or else leaves it for the next round."""
    unedited = Memory.objects.filter(pk=memory.pk, **{name: getattr(memory, name) for name in READ})
    # Imports and erasure know a memory by the fingerprint that it has.
    fields = [name for name in indexing.FIELDS if name != "fingerprint"]
    return unedited.update(**{name: getattr(memory, name) for name in fields})


def catch_up() -> int:
    with locks.if_free("reembed") as taken:
        if not taken:
            return 0
        loading.embed_examples()
        return sum(batches())
