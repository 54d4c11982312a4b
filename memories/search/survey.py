"""How each namespace is best searched, as it stands."""

from collections.abc import Iterable
from dataclasses import dataclass

from memories.models import Namespace, rows
from memories.search import spaces, vector_index

# With a range, only the index on both columns gives the order. Given an equality, the planner may
# walk everyone's rows to learn that a namespace is empty.
_STAMP = """
    SELECT recall_embedder FROM memories_memory WHERE namespace_id BETWEEN wanted.id AND wanted.id
    ORDER BY namespace_id {way}, recall_embedder {way} LIMIT 1
"""
SURVEY = f"""
    SELECT id, lowest.*, highest.*, to_regclass(format(%(index)s, id)) IS NULL
    FROM unnest(%(ids)s::bigint[]) wanted (id),
    LATERAL ({_STAMP.format(way="ASC")}) lowest, LATERAL ({_STAMP.format(way="DESC")}) highest
"""


@dataclass(frozen=True)
class Survey:
    space: spaces.Space
    is_small: bool  # It has no vector index.


def of(namespaces: Iterable[Namespace], best: spaces.Space | None = None) -> dict[int, Survey]:
    """By id, for those that hold anything.

    Until all of a namespace's memories have their vector for recall, the other one serves.
    """
    best = best or spaces.for_recall()
    if best is spaces.KEYWORDS:
        return {namespace.pk: Survey(best, is_small=False) for namespace in namespaces}
    found = {}
    ids = rows.array(namespace.pk for namespace in namespaces)
    parameters = {"ids": ids, "index": vector_index.format_of_first()}
    for pk, *stamps, is_small in rows.fetch_prepared(SURVEY, parameters):
        space = best
        if set(stamps) != {best.model.id}:
            space = spaces.for_comparing()
        found[pk] = Survey(space, is_small)
    return found


def space_of(namespace: Namespace, best: spaces.Space | None = None) -> spaces.Space:
    best = best or spaces.for_recall()
    if found := of([namespace], best):
        return found[namespace.pk].space
    return best
