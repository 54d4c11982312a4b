"""Gives each large namespace an HNSW index of its own, for each embedder.

A small one is scanned exactly, which is as quick. One index over everyone would have to be filtered
by owner, and would return too few rows.
"""

from dataclasses import dataclass

from django.db import connection
from django.db.models import Count, Func, IntegerField
from psycopg import sql

from memories import locks
from memories.language import embedder
from memories.models import Memory

LARGE = 2_000
MAX_WIDTH = 4_000  # Wider vectors can't be indexed by pgvector.
PREFIX = "memory_hnsw_"

# A change of status puts a row into every index anew, and these take most of that time. So they
# leave out the trash, which is seldom searched, and then exactly.
CREATE = sql.SQL(
    "CREATE INDEX CONCURRENTLY {name} ON memories_memory "
    "USING hnsw (({column}::halfvec({width})) halfvec_ip_ops) "
    "WHERE namespace_id = {namespace} AND {stamp} = {embedder} AND status <> 'trashed'"
)


@dataclass(frozen=True)
class _Index:
    namespace_id: int
    column: str  # As in `spaces.Space`.
    stamp: str
    embedder_id: str

    @property
    def name(self) -> str:
        if self.column == "recall_embedding":
            return f"{PREFIX}{self.namespace_id}_recall_{self.embedder_id}"
        return f"{PREFIX}{self.namespace_id}_{self.embedder_id}"


def format_of_first() -> str:
    """Its name, given a namespace's id. One that lacks it has no index, or is about to get it."""
    return f"{PREFIX}%s_{embedder.current_id()}"


def maintain() -> None:
    with locks.if_free("vector index") as taken:
        if not taken:
            return
        existing = _existing()
        wanted = _wanted(existing)
        for name, valid in existing.items():
            # An interrupted build leaves an invalid index.
            if not valid or name not in wanted:
                _drop(name)
        for name, index in wanted.items():
            if not existing.get(name):
                _create(index)


def _existing() -> dict[str, bool]:
    """Whether each index is valid, by its name. An earlier release's, with the trash, is not."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, indisvalid AND pg_get_expr(indpred, indrelid) ~ 'trashed' "
            "FROM pg_index JOIN pg_class ON oid = indexrelid WHERE starts_with(relname, %s)",
            [PREFIX],
        )
        return dict(cursor.fetchall())


def _wanted(existing: dict[str, bool]) -> dict[str, _Index]:
    """By name. A namespace keeps its indexes until it is down to half."""
    sizes = Memory.objects.values_list("namespace").annotate(size=Count("*"))
    wanted = {}
    for namespace_id, size in sizes.filter(size__gt=LARGE // 2):
        for index in _indexes_of(namespace_id):
            if index.name in existing or size > LARGE:
                wanted[index.name] = index
    return wanted


def _indexes_of(namespace_id: int) -> list[_Index]:
    current_id = embedder.current_id()
    recall_id = embedder.id_of(embedder.chosen_for_recall())
    indexes = [_Index(namespace_id, "embedding", "embedder", current_id)]
    if recall_id != current_id:
        indexes.append(_Index(namespace_id, "recall_embedding", "recall_embedder", recall_id))
    return indexes


def _drop(name: str) -> None:
    statement = sql.SQL("DROP INDEX CONCURRENTLY {}").format(sql.Identifier(name))
    with connection.cursor() as cursor:
        cursor.execute(statement.as_string())


def _create(index: _Index) -> None:
    rows = Memory.objects.filter(namespace=index.namespace_id, **{index.stamp: index.embedder_id})
    dimensions = Func(index.column, function="vector_dims", output_field=IntegerField())
    width = rows.values_list(dimensions, flat=True).first()
    if not width or width > MAX_WIDTH:
        return
    statement = CREATE.format(
        name=sql.Identifier(index.name),
        column=sql.Identifier(index.column),
        width=width,
        namespace=index.namespace_id,
        stamp=sql.Identifier(index.stamp),
        embedder=index.embedder_id,
    )
    with connection.cursor() as cursor:
        cursor.execute(statement.as_string())
        # The planner takes the index only once it knows how many rows a search may find.
        cursor.execute(
            "ANALYZE memories_memory "
            "(namespace_id, embedder, recall_embedder, status, scope, local_only, expires_at)"
        )
