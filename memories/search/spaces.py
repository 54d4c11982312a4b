"""An embedder, with the columns that hold its vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

from memories.language import embedder
from memories.language.embedder import Embedder
from memories.models import Namespace, rows

STAMPS = """
    SELECT namespace.id, least_stamp, greatest_stamp FROM unnest(%(ids)s::bigint[]) namespace(id),
    LATERAL (
        SELECT min(recall_embedder) AS least_stamp, max(recall_embedder) AS greatest_stamp
        FROM memories_memory WHERE namespace_id = namespace.id
    ) stamps
    WHERE least_stamp IS NOT NULL
"""


@dataclass(frozen=True)
class Space:
    model: Embedder
    column: str
    stamp: str  # The column that says whose vector that is.


def for_comparing() -> Space:
    return Space(embedder.current(), "embedding", "embedder")


def for_recall() -> Space:
    model = embedder.for_recall()
    if model.id == embedder.current_id():
        return for_comparing()
    return Space(model, "recall_embedding", "recall_embedder")


def to_search(namespaces: Iterable[Namespace]) -> dict[int, Space]:
    """By id, for those that hold anything.

    Until all of a namespace's memories have their vector for recall, the other one serves.
    """
    best = for_recall()
    found = {}
    for pk, *stamps in rows.fetch(STAMPS, {"ids": [namespace.pk for namespace in namespaces]}):
        found[pk] = best
        if set(stamps) != {best.model.id}:
            found[pk] = for_comparing()
    return found


def of(namespace: Namespace) -> Space:
    return to_search([namespace]).get(namespace.pk) or for_recall()
