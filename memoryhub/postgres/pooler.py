"""Finds out what a pooler in front of an outside Postgres, such as PgBouncer, allows."""

import select
from contextlib import ExitStack, closing

import psycopg
from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection

# A pooler lets a client in, and keeps its first statement waiting until a session is free.
PATIENCE_SECONDS = 5
ROUNDS = 3
SHARES_SESSIONS = (
    "The database's pooler is in transaction or statement mode, where MemoryHub's locks don't hold "
    "and memories could be lost. Set pool_mode = session for this database, or connect directly."
)
IS_FULL = (
    "The database's pooler has no connection left. Raise its pool_size for this database: "
    "MemoryHub takes up to 10 for each web process, and 40 for each worker."
)


def is_used() -> bool:
    """A pooler greets a client with a process id of its own making."""
    if settings.EMBEDDED_DATABASE:
        return False
    with _connect() as client:
        return _session_of(client) != client.info.backend_pid


def require_sessions() -> None:
    """Each of two clients must stay in a session of its own, from one statement to the next."""
    if not is_used():
        return
    with _connect() as first, _connect() as second:
        seen = set()
        for client in [first, first, second, second] * ROUNDS:
            session = _session_of(client)
            if not session:
                raise CommandError(IS_FULL)
            seen.add((client, session))
    sessions = {session for _, session in seen}
    if not len(seen) == len(sessions) == 2:
        raise CommandError(SHARES_SESSIONS)


def room(wanted: int) -> int:
    """How many of so many connections can be had at once."""
    with ExitStack() as held:
        for count in range(wanted):
            try:
                client = held.enter_context(_connect())
                if not _session_of(client):
                    return count
            except OperationalError:
                return count
    return wanted


def _connect() -> "closing[psycopg.Connection]":
    with connection.wrap_database_errors:
        return closing(psycopg.connect(**connection.get_connection_params()))


def _session_of(client: psycopg.Connection) -> int | None:
    """None if it is kept waiting. psycopg's own cursors can't give up."""
    wire = client.pgconn
    with connection.wrap_database_errors:
        wire.send_query(b"SELECT pg_backend_pid()")
        if not select.select([wire.socket], [], [], PATIENCE_SECONDS)[0]:
            return None
        [result, *_] = iter(wire.get_result, None)
        if result.status != psycopg.pq.ExecStatus.TUPLES_OK:
            raise psycopg.OperationalError(result.get_error_message())
    return int(result.get_value(0, 0) or 0)
