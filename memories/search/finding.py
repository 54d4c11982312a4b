"""Finds a namespace's memories by meaning and by keyword.

In SQL, because it runs before every chat message.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np

from memories import limits
from memories.language.times.days import Period
from memories.language.vectors import Vector
from memories.models import Memory, Namespace, Status, rows
from memories.models.llm import TRUSTS
from memories.models.memory import BULKY
from memories.search import common_terms, indexing, spaces

# A term weighs ln(COMMON / the memories that have it): BM25's rarity, but against a fixed size.
# So a name counts in a store of three, and a term that COMMON memories share can be dropped, which
# bounds the work in a store of any size.
COMMON = 200
KEYWORD_WEIGHT = 0.025

COLUMNS = rows.Columns(Memory, "memory", without=BULKY)

# Spelt as `vector_index` spells it, so that a large namespace's index is used.
DISTANCE = "({column}::halfvec({width}) <#> %(vector)s::halfvec({width}))"

NEAREST = f"""
    SELECT {COLUMNS}, halfvec_send({{column}}), 0, NULL FROM memories_memory memory
    WHERE {{visible}} AND {{stamp}} = %(embedder)s ORDER BY {DISTANCE} LIMIT {{limit}}
"""

VECTOR_IF_CURRENT = "CASE WHEN {stamp} = %(embedder)s THEN halfvec_send({column}) END"
DISTANCE_OR_GUESS = f"CASE WHEN {{stamp}} = %(embedder)s THEN {DISTANCE} ELSE -0.5 END"

# The parts that the searches by keyword share. `hit` is the name that they give to `hits_with`.
RARITY = f"ln({COMMON}.0::float / sharers)"
TELLING_HITS = f"hit WHERE visible AND sharers < {COMMON}"
KEYWORDS = f"{KEYWORD_WEIGHT} * sum(rarity)"
PINS = f"""
    SELECT id FROM memories_memory WHERE {{visible}} AND pinned
    ORDER BY created_at LIMIT {limits.PINNED}
"""


def hits_with(columns: str) -> str:
    """A row for each term and memory that has it, with these of the memory's columns."""
    return f"""
        SELECT found.*, term, count(*) OVER (PARTITION BY term) AS sharers
        FROM unnest(%(terms)s::bigint[]) term, LATERAL (
            SELECT {columns}, {{visible}} AS visible
            FROM memories_memory WHERE terms @> ARRAY[term] LIMIT {COMMON}
        ) found
    """


# Each part gives a row's distance as it reads it, so only the best are read again, whole.
HYBRID = f"""
    WITH hit AS ({hits_with(f"id, {DISTANCE_OR_GUESS} AS distance")}), pin AS ({PINS}),
    candidate AS (
        SELECT id, distance, {RARITY} AS rarity FROM {TELLING_HITS}
        UNION ALL (
            SELECT id, {DISTANCE}, 0 FROM memories_memory
            WHERE {{visible}} AND {{stamp}} = %(embedder)s ORDER BY {DISTANCE} LIMIT {{limit}}
        )
        UNION ALL SELECT id, '-Infinity', 0 FROM pin
    ), best AS (
        SELECT id, {KEYWORDS} AS keywords, min(distance) AS distance
        FROM candidate GROUP BY id
        ORDER BY min(distance) - {KEYWORDS}
        LIMIT {{limit}} + (SELECT count(*) FROM pin)
    )
    SELECT {COLUMNS}, {VECTOR_IF_CURRENT}, keywords,
        (SELECT array_agg(DISTINCT term) FROM hit WHERE sharers = {COMMON})
    FROM best, LATERAL (
        SELECT * FROM memories_memory WHERE id = best.id LIMIT 1
    ) memory
    ORDER BY distance - keywords
"""

# A yearly event is moved into each year that the period touches.
_HAPPENS = """
    event_from IS NOT NULL AND (
        NOT event_yearly AND event_until >= %(first)s AND event_from <= %(last)s
        OR event_yearly AND EXISTS (
            SELECT FROM generate_series(%(first_year)s::int, %(last_year)s::int) year,
            make_interval(years => year - extract(year FROM event_from)::int) shift
            WHERE event_until + shift >= %(first)s AND event_from + shift <= %(last)s
        )
    )
"""
_SAID = "tstzrange(%(since)s, %(before)s) @> ANY(ARRAY[at, last_said_at])"
# It was active when it was replaced or ended, and the same words are not here in another state.
# Nor was it turned down, which in an earlier release's history shows only by an older successor.
_ONCE_IN_USE = """
    (status = 'active' OR coalesce((
        SELECT status = 'active' FROM memories_revision
        WHERE memory_id = memories_memory.id
            AND (status NOT IN ('replaced', 'expired', 'trashed') OR action = 'turned down')
        ORDER BY version DESC LIMIT 1
    ), true) AND NOT EXISTS (
        SELECT FROM memories_link link JOIN memories_memory kept ON kept.id = link.origin_id
        WHERE link.target_id = memories_memory.id AND link.descent = 'superseded'
            AND NOT link.automatic AND kept.last_said_at < memories_memory.last_said_at
    ) AND fingerprint NOT IN (
        SELECT fingerprint FROM memories_memory
        WHERE namespace_id = %(namespace)s AND status NOT IN ('replaced', 'expired')
    ))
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
    once_in_use: bool = False
    is_small: bool = False  # Known to have no vector index.
    model: str = ""  # If it is a trusted one, it reaches the local-only memories in any case.
    # More teams, for `ranking.rank` to search in the same statement. All must be small.
    beside: Sequence[Namespace] = ()
    by_policy: bool = False  # None of those teams may give more than its own `recall_k`.
    among: Collection[UUID] | None = None  # None reaches every memory.
    is_exhaustive: bool = False  # It wants more rows than a vector index gives.

    @property
    def namespaces(self) -> list[Namespace]:
        return [self.namespace, *self.beside]

    @property
    def is_narrow(self) -> bool:
        """A vector index filters what it has found, so it would miss most of so few."""
        return bool(self.events_in or self.said_in or self.once_in_use or self.among)

    def sql(self) -> tuple[str, dict[str, Any]]:
        conditions, parameters = self.conditions()
        return f"(namespace_id = %(namespace)s AND {conditions})", parameters

    def conditions(self) -> tuple[str, dict[str, Any]]:
        """All but the namespace."""
        # In the text, where a prepared statement's plan can take them into account.
        statuses = ", ".join(f"'{Status(status)}'" for status in self.statuses) or "NULL"
        conditions = [f"status IN ({statuses})"]
        if self.scopes is not None:
            conditions.append("(scope = '' OR scope = ANY(%(scopes)s))")
        if not self.local_only and self.model:
            conditions.append(f"(NOT local_only OR EXISTS ({TRUSTS}))")
        elif not self.local_only:
            conditions.append("NOT local_only")
        if self.unexpired:
            conditions.append("(expires_at IS NULL OR expires_at > statement_timestamp())")
        parameters: dict[str, Any] = {
            "namespace": self.namespace.pk,
            "scopes": list(self.scopes or ()),
            "model": self.model,
        }
        if self.events_in:
            conditions.append(_HAPPENS)
            first, last = self.events_in.first, self.events_in.last
            parameters.update(first=first, last=last, first_year=first.year, last_year=last.year)
        if self.said_in:
            conditions.append(_SAID)
            parameters["since"], parameters["before"] = self.said_in
        if self.once_in_use:
            conditions.append(_ONCE_IN_USE)
        if self.among is not None:
            # A subquery is hashed once, where `= ANY` would walk the array for each row.
            conditions.append("id IN (SELECT unnest(%(among)s::uuid[]))")
            parameters["among"] = rows.array(self.among)
        return " AND ".join(conditions), parameters


@dataclass(frozen=True)
class Hit:
    memory: Memory
    vector: Vector | None  # None while the memory still has another embedder's.
    keywords: float


def nearest(reach: Reach, vector: Vector, limit: int) -> list[tuple[Memory, float]]:
    hits = _run(NEAREST, reach, spaces.for_comparing(), vector, limit)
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
    if not reach.is_small:
        common = common_terms.of(reach.namespace.pk)
        terms = [term for term in terms if term not in common]
    return _run(HYBRID, reach, space or spaces.for_comparing(), vector, limit, terms=terms)


def _run(
    template: str, reach: Reach, space: spaces.Space, vector: Vector, limit: int, **parameters: Any
) -> list[Hit]:
    visible, bounds = reach.sql()
    if reach.is_narrow or reach.is_exhaustive:
        template = template.replace(f"ORDER BY {DISTANCE}", f"ORDER BY {DISTANCE} + 0")
    statement = template.format(
        visible=visible, width=len(vector), column=space.column, stamp=space.stamp, limit=int(limit)
    )
    if not reach.is_small:
        # A plan for any namespace can't use the vector index of one.
        statement = statement.replace("%(namespace)s", str(reach.namespace.pk))
        statement = statement.replace("%(embedder)s", f"'{space.model.id}'")
    parameters.update(bounds, vector=encode(vector), embedder=space.model.id)
    hits = []
    common = None  # Each row repeats them.
    for row in rows.fetch_prepared(statement, parameters):
        memory = COLUMNS.take(row)
        memory.namespace = reach.namespace
        sent_vector, keywords, common = row
        hits.append(Hit(memory, decode(sent_vector), keywords))
    if common and not reach.is_small:
        common_terms.note(reach.namespace.pk, common)
    return hits


def encode(vector: Vector) -> str:
    """pgvector's text form. One template for all the numbers is quicker than one for each."""
    template = ",".join(["%.5f"] * len(vector))
    numbers = template % tuple(vector.tolist())
    return f"[{numbers}]"


def decode(sent: bytes | None) -> Vector | None:
    """pgvector's binary form: four bytes of header, then big-endian halves."""
    if not sent:
        return None
    return np.frombuffer(sent, ">f2", offset=4).astype(np.float32)
