"""Brings a database, private or outside, up to this version's schema."""

from django.core.management import CommandError, call_command
from django.db import DatabaseError, OperationalError, connection
from django.db.migrations.loader import MigrationLoader

from memories.errors import is_full_disk
from memoryhub.postgres.programs import PGVECTOR_MINIMUM

OUR_APPS = ("accounts", "memories", "policies")


def migrate() -> None:
    with connection.cursor() as cursor:
        # Several machines may start at once.
        cursor.execute("SELECT pg_advisory_lock(hashtext('memoryhub.migrate'))")
        try:
            require_pgvector()
            refuse_newer()
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('memoryhub.migrate'))")


def refuse_newer() -> None:
    """This version would fail on a later one's tables, at some write or other."""
    loader = MigrationLoader(connection)
    unknown = loader.applied_migrations.keys() - loader.graph.nodes.keys()
    if any(app in OUR_APPS for app, _ in unknown):
        raise CommandError(
            "A newer MemoryHub has upgraded this database. Run that one, or go back with "
            "`restore --replace` and a backup from before the upgrade."
        )


def require_pgvector() -> None:
    pgvector_version()
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError as error:
        raise CommandError(
            "pgvector is not enabled. As a Postgres superuser, run: CREATE EXTENSION vector"
        ) from error


def pgvector_version() -> str:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT coalesce(installed_version, default_version) "
            "FROM pg_available_extensions WHERE name = 'vector'"
        )
        row = cursor.fetchone()
    if not row or _major_and_minor(row[0]) < PGVECTOR_MINIMUM:
        raise CommandError(
            "The database server lacks pgvector 0.8 or newer. Install it there, "
            "or unset MEMORYHUB_DATABASE_URL to use the built-in database."
        )
    return row[0]


def _major_and_minor(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in version.split(".")[:2])


def explain(error: OperationalError) -> str:
    if is_full_disk(error):
        return "The database's disk is full. Make room on it, and try again."
    cause = str(error).partition("\n")[0]
    return (
        f"The database failed ({cause}). "
        "Check that it is running, and MEMORYHUB_DATABASE_URL if you set it."
    )
