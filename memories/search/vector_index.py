"""Gives each large namespace an HNSW index of its own.

A small one is scanned exactly, which is as quick. One index over everyone would have to be filtered
by owner, and would return too few rows.
"""

from django.db import connection
from django.db.models import Count, Func, IntegerField
from psycopg import sql

from memories import locks
from memories.language import embedder
from memories.models import Memory

LARGE = 2_000
MAX_WIDTH = 4_000  # Wider vectors can't be indexed by pgvector.
PREFIX = "memory_hnsw_"

CREATE = sql.SQL(
    "CREATE INDEX CONCURRENTLY {name} ON memories_memory "
    "USING hnsw ((embedding::halfvec({width})) halfvec_ip_ops) "
    "WHERE namespace_id = {namespace} AND embedder = {embedder}"
)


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
        for name, namespace_id in wanted.items():
            if not existing.get(name):
                _create(name, namespace_id)


def _existing() -> dict[str, bool]:
    """Whether each index is valid, by its name."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, indisvalid FROM pg_index JOIN pg_class ON oid = indexrelid "
            "WHERE starts_with(relname, %s)",
            [PREFIX],
        )
        return dict(cursor.fetchall())


def _wanted(existing: dict[str, bool]) -> dict[str, int]:
    """Namespaces by the name of their index. One keeps its index until it is down to half."""
    sizes = Memory.objects.values_list("namespace").annotate(size=Count("*"))
    wanted = {}
    for namespace_id, size in sizes.filter(size__gt=LARGE // 2):
        name = _name(namespace_id)
        if name in existing or size > LARGE:
            wanted[name] = namespace_id
    return wanted


def _name(namespace_id: int) -> str:
    return f"{PREFIX}{namespace_id}_{embedder.current_id()}"


def _drop(name: str) -> None:
    statement = sql.SQL("DROP INDEX CONCURRENTLY {}").format(sql.Identifier(name))
    with connection.cursor() as cursor:
        cursor.execute(statement.as_string())


def _create(name: str, namespace_id: int) -> None:
    rows = Memory.objects.filter(namespace=namespace_id, embedder=embedder.current_id())
    dimensions = Func("embedding", function="vector_dims", output_field=IntegerField())
    width = rows.values_list(dimensions, flat=True).first()
    if not width or width > MAX_WIDTH:
        return
    statement = CREATE.format(
        name=sql.Identifier(name),
        width=width,
        namespace=namespace_id,
        embedder=embedder.current_id(),
    )
    with connection.cursor() as cursor:
        cursor.execute(statement.as_string())
        # The planner takes the index only once it knows how large the namespace is.
        cursor.execute("ANALYZE memories_memory (namespace_id, embedder, status)")
