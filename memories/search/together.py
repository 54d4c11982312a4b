"""Searches many small namespaces in one statement, as a person's teams need.

A memory scores as it would in `finding.hybrid`, whose statement this one follows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memories import limits
from memories.language.vectors import Vector
from memories.models import rows
from memories.search import finding, indexing
from memories.search.finding import (
    COLUMNS,
    DISTANCE,
    DISTANCE_OR_GUESS,
    KEYWORDS,
    RARITY,
    TELLING_HITS,
    VECTOR_IF_CURRENT,
    Hit,
    Reach,
)
from memories.search.spaces import Space

# As in `Memory.wording`. Or what twenty teams have in common would take twenty places.
_FOUND = "id, namespace_id, concat(fingerprint, section, event_from) AS wording"

_TOGETHER = f"""
    WITH quota AS (
        SELECT * FROM unnest(%(namespaces)s::bigint[], %(most)s::int[], %(least)s::float[])
        AS quota (namespace_id, most, least)
    ), hit AS ({finding.hits_with(f"{_FOUND}, {DISTANCE_OR_GUESS} AS distance")}), pin AS (
        SELECT {_FOUND} FROM memories_memory WHERE {{visible}} AND pinned
        ORDER BY row_number() OVER (PARTITION BY namespace_id ORDER BY created_at, id), namespace_id
        LIMIT {limits.PINNED}
    ), candidate AS (
        SELECT id, namespace_id, wording, distance, {RARITY} AS rarity FROM {TELLING_HITS}
        UNION ALL SELECT near.*, 0 FROM quota, LATERAL (
            SELECT {_FOUND}, {DISTANCE} AS distance FROM memories_memory
            WHERE quota.least <= 1 AND namespace_id = quota.namespace_id AND {{within}}
                AND {{stamp}} = %(embedder)s AND {DISTANCE} <= -quota.least
            ORDER BY distance LIMIT quota.most
        ) near
        UNION ALL SELECT *, '-Infinity', 0 FROM pin
    ), scored AS (
        SELECT id, namespace_id, wording, {KEYWORDS} AS keywords,
            {KEYWORDS} - min(distance) AS score
        FROM candidate GROUP BY id, namespace_id, wording
    ), placed AS (
        SELECT scored.*, most, score - quota.least AS margin, row_number() OVER (
            PARTITION BY namespace_id, score = 'Infinity' ORDER BY score DESC
        ) AS place
        FROM scored JOIN quota USING (namespace_id) WHERE score >= quota.least
    ), best AS (
        SELECT * FROM (
            SELECT DISTINCT ON (wording) id, keywords, margin FROM placed
            WHERE place <= most OR score = 'Infinity' ORDER BY wording, margin DESC, namespace_id
        ) different
        ORDER BY margin DESC LIMIT {{limit}} + (SELECT count(*) FROM pin)
    )
    SELECT {COLUMNS}, {VECTOR_IF_CURRENT}, keywords FROM best, LATERAL (
        SELECT * FROM memories_memory WHERE id = best.id LIMIT 1
    ) memory
    ORDER BY margin DESC
"""
TOGETHER = " ".join(_TOGETHER.split())  # psycopg parses one of over 4,096 bytes anew each time.


@dataclass(frozen=True)
class Quota:
    """Keeps what one namespace can't use from taking the places of another's."""

    most: int
    least: float  # Of similarity plus keywords.


def hybrid(
    reach: Reach,
    quotas: Mapping[int, Quota],
    vector: Vector,
    keywords: Sequence[str],
    limit: int,
    space: Space,
) -> list[Hit]:
    """The pinned memories, taken in turns, then those that are furthest above their `least`.

    `quotas` are by the id of a namespace's policy.
    """
    namespaces = {namespace.pk: namespace for namespace in reach.namespaces}
    each = [quotas[namespace.policy_id] for namespace in reach.namespaces]
    within, parameters = reach.conditions()
    statement = TOGETHER.format(
        visible=f"(namespace_id = ANY(%(namespaces)s) AND {within})",
        within=within,
        width=len(vector),
        column=space.column,
        stamp=space.stamp,
        limit=int(limit),
    )
    parameters.update(
        namespaces=rows.array(namespaces),
        most=rows.array(quota.most for quota in each),
        least=rows.array(quota.least for quota in each),
        terms=rows.array(term for pk in namespaces for term in indexing.terms(pk, keywords)),
        vector=finding.encode(vector),
        embedder=space.model.id,
    )
    hits = []
    for row in rows.fetch_prepared(statement, parameters):
        memory = COLUMNS.take(row)
        memory.namespace = namespaces[memory.namespace_id]
        sent_vector, shared_words = row
        hits.append(Hit(memory, finding.decode(sent_vector), shared_words))
    return hits
