"""The backup file: a zip of every table's rows, with the migrations that shaped them.

Unlike pg_dump's output, it needs no client programs, and goes into an older Postgres as well as a
newer one.
"""

import json
import shutil
from typing import IO, Any
from zipfile import ZipFile

from django.apps import apps
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

MIGRATIONS = "migrations.json"
LAST_IDS = "last_ids.json"
SECRET_KEY = "secret_key"
# They are erased once they are read, and a backup would keep them beside their key.
WAITING_FILES = {"memories_waitingfile", "memories_piece"}
# A session's row is enough to sign in with.
LEFT_OUT = {"django_migrations", "django_session", *WAITING_FILES}
SEQUENCES = """
    SELECT sequencename, last_value FROM pg_sequences
    WHERE schemaname = current_schema() AND sequencename = ANY(%s) AND last_value IS NOT NULL
"""

quote = connection.ops.quote_name


def tables() -> list[str]:
    """The tables as they stand, perhaps an earlier version's. The broker's hold nothing to keep."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [name for name in connection.introspection.table_names() if name.startswith(prefixes)]


@transaction.atomic
def write(archive: ZipFile) -> None:
    """One consistent snapshot, while others go on writing."""
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        applied = MigrationRecorder(connection).applied_migrations()
        archive.writestr(MIGRATIONS, json.dumps(sorted(applied)))
        kept = sorted(set(tables()) - LEFT_OUT)
        archive.writestr(LAST_IDS, json.dumps(_last_ids(cursor, kept)))
        for table in kept:
            with (
                archive.open(f"{table}.tsv", "w", force_zip64=True) as file,
                cursor.copy(f"COPY {quote(table)} TO STDOUT WITH (HEADER)") as rows,
            ):
                file.writelines(rows)


@transaction.atomic
def load(archive: ZipFile) -> None:
    """Replaces everything with the archive's schema and rows, or fails and changes nothing."""
    migrations = [(app, name) for app, name in json.loads(archive.read(MIGRATIONS))]
    with connection.cursor() as cursor:
        for table in tables():
            cursor.execute(f"DROP TABLE {quote(table)} CASCADE")
        executor = MigrationExecutor(connection)
        if not set(migrations) <= executor.loader.graph.nodes.keys():
            raise CommandError("A newer MemoryHub made this backup. Upgrade, then restore it.")
        state = executor.migrate(_latest(migrations))
        models = state.apps.get_models(include_auto_created=True)
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for name in archive.namelist():
            if name.endswith(".tsv"):
                with archive.open(name) as file:
                    _fill(cursor, name.removesuffix(".tsv"), file)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models)):
            cursor.execute(statement)
        if LAST_IDS in archive.namelist():  # Release 1's backups have none.
            for sequence, last_id in json.loads(archive.read(LAST_IDS)).items():
                cursor.execute("SELECT setval(to_regclass(%s), %s)", [sequence, last_id])
        cursor.execute("ANALYZE " + ", ".join(map(quote, tables())))


def _last_ids(cursor: Any, of_tables: list[str]) -> dict[str, int]:
    """By sequence. Histories name erased rows by their ids, so no new row may get one of those."""
    names = [
        sequence["name"]
        for table in of_tables
        for sequence in connection.introspection.get_sequences(cursor, table)
    ]
    cursor.execute(SEQUENCES, [names])
    return dict(cursor.fetchall())


def _latest(migrations: list[tuple[str, str]]) -> list[tuple[str, str | None]]:
    return list(dict(sorted(migrations)).items())


def _fill(cursor: Any, table: str, file: IO[bytes]) -> None:
    columns = ", ".join(map(quote, file.readline().decode().split()))
    statement = f"COPY {quote(table)} ({columns}) FROM STDIN"
    with connection.wrap_database_errors, cursor.copy(statement) as rows:
        shutil.copyfileobj(file, rows)
