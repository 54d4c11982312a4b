"""Gives each large namespace an HNSW index of its own. A small one is scanned exactly, which is as quick.

One index over everyone would have to be filtered by owner, and would return too few rows.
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
    "CREATE INDEX CONCURRENTLY {name} ON memories_memory USING hnsw ((embedding::halfvec({width})) halfvec_ip_ops) "
    "WHERE namespace_id = {namespace} AND embedder = {embedder}"
)


def maintain() -> None:
    with locks.if_free("vector index") as taken, connection.cursor() as cursor:
        if not taken:
            return
        cursor.execute(
            "SELECT relname, indisvalid FROM pg_index JOIN pg_class ON oid = indexrelid WHERE starts_with(relname, %s)",
            [PREFIX],
        )
        existing = dict(cursor.fetchall())
        sizes = Memory.objects.values_list("namespace").annotate(size=Count("*")).filter(size__gt=LARGE // 2)
        wanted = {name: pk for pk, size in sizes if (name := _name(pk)) in existing or size > LARGE}
        # An interrupted build leaves an invalid index.
        for name in [name for name, valid in existing.items() if not valid or name not in wanted]:
            cursor.execute(sql.SQL("DROP INDEX CONCURRENTLY {}").format(sql.Identifier(name)).as_string())
        for name, namespace_id in wanted.items():
            if not existing.get(name):
                _create(name, namespace_id)


def _name(namespace_id: int) -> str:
    return f"{PREFIX}{namespace_id}_{embedder.current_id()}"


def _create(name: str, namespace_id: int) -> None:
    rows = Memory.objects.filter(namespace=namespace_id, embedder=embedder.current_id())
    widths = rows.values_list(Func("embedding", function="vector_dims", output_field=IntegerField()), flat=True)
    if (width := widths.first()) and width <= MAX_WIDTH:
        names = {"name": sql.Identifier(name), "namespace": namespace_id, "embedder": embedder.current_id()}
        with connection.cursor() as cursor:
            cursor.execute(CREATE.format(width=width, **names).as_string())
            # The planner takes the index only once it knows how large the namespace is.
            cursor.execute("ANALYZE memories_memory (namespace_id, embedder, status)")
