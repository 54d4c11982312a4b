"""How each namespace is best searched, as it stands."""

from collections.abc import Iterable
from dataclasses import dataclass

from memories.models import Namespace, rows
from memories.search import spaces
from memories.search.vector_index import LARGE

SURVEY = f"""
    SELECT namespace.id, least_stamp, greatest_stamp, NOT EXISTS (
        SELECT FROM memories_memory WHERE namespace_id = namespace.id
        ORDER BY recall_embedder OFFSET {LARGE}
    )
    FROM unnest(%(ids)s::bigint[]) namespace(id), LATERAL (
        SELECT min(recall_embedder) AS least_stamp, max(recall_embedder) AS greatest_stamp
        FROM memories_memory WHERE namespace_id = namespace.id
    ) stamps
    WHERE least_stamp IS NOT NULL
"""


@dataclass(frozen=True)
class Survey:
    space: spaces.Space
    is_small: bool


def of(namespaces: Iterable[Namespace]) -> dict[int, Survey]:
    """By id, for those that hold anything.

    Until all of a namespace's memories have their vector for recall, the other one serves.
    """
    best = spaces.for_recall()
    found = {}
    ids = [namespace.pk for namespace in namespaces]
    for pk, *stamps, is_small in rows.fetch_prepared(SURVEY, {"ids": ids}):
        space = best
        if set(stamps) != {best.model.id}:
            space = spaces.for_comparing()
        found[pk] = Survey(space, is_small)
    return found


def space_of(namespace: Namespace) -> spaces.Space:
    if found := of([namespace]):
        return found[namespace.pk].space
    return spaces.for_recall()
