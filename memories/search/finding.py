"""Finds a namespace's memories by meaning and by keyword.

In SQL, because it runs before every chat message.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from memories import limits
from memories.language.onnx_model import Vector
from memories.language.periods import Period
from memories.models import Memory, Namespace, Status, rows
from memories.models.memory import BULKY
from memories.search import indexing, spaces

# A term weighs ln(COMMON / the memories that have it): BM25's rarity, but against a fixed size.
# So a name counts in a store of three, and a term that COMMON memories share can be dropped, which
# bounds the work in a store of any size.
COMMON = 200
KEYWORD_WEIGHT = 0.025

COLUMNS = rows.Columns(Memory, "memory", without=BULKY)

# Spelt as `vector_index` spells it, so that a large namespace's index is used.
DISTANCE = "({column}::halfvec({width}) <#> %(vector)s::halfvec({width}))"

NEAREST = f"""
    SELECT {COLUMNS}, halfvec_send({{column}}), 0 FROM memories_memory memory
    WHERE {{visible}} AND {{stamp}} = %(embedder)s ORDER BY {DISTANCE} LIMIT %(limit)s
"""

_WITH_TERM = (
    "SELECT id, {visible} AS visible FROM memories_memory "
    f"WHERE terms @> ARRAY[term] LIMIT {COMMON}"
)
_PINNED = (
    "SELECT id FROM memories_memory WHERE {visible} AND pinned "
    f"ORDER BY created_at LIMIT {limits.PINNED}"
)
_RARE_HITS = (
    f"SELECT id, ln({COMMON}.0::float / sharers) AS rarity "
    f"FROM hit WHERE visible AND sharers < {COMMON}"
)
_VECTOR_IF_CURRENT = "CASE WHEN {stamp} = %(embedder)s THEN halfvec_send({column}) END"
_DISTANCE_OR_GUESS = f"CASE WHEN {{stamp}} = %(embedder)s THEN {DISTANCE} ELSE -0.5 END"

HYBRID = f"""
    WITH hit AS (
        SELECT id, count(*) OVER (PARTITION BY term) AS sharers, visible
        FROM unnest(%(terms)s::bigint[]) term,
        LATERAL (
            {_WITH_TERM}
        ) found
    ), pin AS (
        {_PINNED}
    ), candidate AS (
        {_RARE_HITS}
        UNION ALL (
            SELECT id, 0 FROM memories_memory
            WHERE {{visible}} AND {{stamp}} = %(embedder)s ORDER BY {DISTANCE} LIMIT %(limit)s
        )
        UNION ALL SELECT id, 0 FROM pin
    )
    SELECT {COLUMNS}, {_VECTOR_IF_CURRENT}, keywords
    FROM (SELECT id, {KEYWORD_WEIGHT} * sum(rarity) AS keywords FROM candidate GROUP BY id) scored
    JOIN memories_memory memory USING (id)
    ORDER BY pinned DESC, keywords - {_DISTANCE_OR_GUESS} DESC
    LIMIT %(limit)s + (SELECT count(*) FROM pin)
"""


@dataclass(frozen=True)
class Reach:
    """The memories that a search may find."""

    namespace: Namespace
    statuses: Collection[str] = (Status.ACTIVE,)
    scopes: Collection[str] | None = None  # Besides those with no scope. None reaches every scope.
    local_only: bool = True
    unexpired: bool = True
    events_in: Period | None = None
    said_in: tuple[datetime, datetime] | None = None

    def sql(self) -> tuple[str, dict[str, Any]]:
        conditions = ["namespace_id = %(namespace)s", "status = ANY(%(statuses)s)"]
        if self.scopes is not None:
            conditions.append("scope = ANY(%(scopes)s)")
        if not self.local_only:
            conditions.append("NOT local_only")
        if self.unexpired:
            conditions.append("(expires_at IS NULL OR expires_at > statement_timestamp())")
        parameters: dict[str, Any] = {
            "namespace": self.namespace.pk,
            "statuses": [str(status) for status in self.statuses],
            "scopes": ["", *(self.scopes or ())],
        }
        if self.events_in:
            conditions.append("event_from <= %(last)s AND event_until >= %(first)s")
            parameters.update(first=self.events_in.first, last=self.events_in.last)
        if self.said_in:
            conditions.append("at >= %(since)s AND at < %(before)s")
            parameters["since"], parameters["before"] = self.said_in
        return f"({' AND '.join(conditions)})", parameters


@dataclass(frozen=True)
class Hit:
    memory: Memory
    vector: Vector | None  # None while the memory still has another embedder's.
    keywords: float


def nearest(reach: Reach, vector: Vector, limit: int) -> list[tuple[Memory, float]]:
    hits = _run(NEAREST, reach, spaces.for_comparing(), vector, limit=limit)
    return [(hit.memory, float(hit.vector @ vector)) for hit in hits if hit.vector is not None]


def hybrid(
    reach: Reach,
    vector: Vector,
    keywords: Sequence[str],
    limit: int,
    space: spaces.Space | None = None,
) -> list[Hit]:
    """The pinned memories, then the best by similarity plus keywords."""
    terms = indexing.terms(reach.namespace.pk, keywords)
    return _run(HYBRID, reach, space or spaces.for_comparing(), vector, terms=terms, limit=limit)


def _run(
    template: str, reach: Reach, space: spaces.Space, vector: Vector, **parameters: Any
) -> list[Hit]:
    visible, bounds = reach.sql()
    statement = template.format(
        visible=visible, width=len(vector), column=space.column, stamp=space.stamp
    )
    parameters.update(bounds, vector=_encode(vector), embedder=space.model.id)
    hits = []
    for row in rows.fetch(statement, parameters):
        memory = COLUMNS.take(row)
        memory.namespace = reach.namespace
        sent_vector, keywords = row
        hits.append(Hit(memory, _decode(sent_vector), keywords))
    return hits


def _encode(vector: Vector) -> str:
    """pgvector's text form. One template for all the numbers is quicker than one for each."""
    template = ",".join(["%.5f"] * len(vector))
    numbers = template % tuple(vector.tolist())
    return f"[{numbers}]"


def _decode(sent: bytes | None) -> Vector | None:
    """pgvector's binary form: four bytes of header, then big-endian halves."""
    if not sent:
        return None
    return np.frombuffer(sent, ">f2", offset=4).astype(np.float32)
