"""Locks for long jobs.

Postgres frees them when the holder's connection ends, so a killed worker leaves none.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.db import connection

# One interruption is an ordinary restart, after which all the jobs go on side by side.
SUSPECT_AFTER = 2


@contextmanager
def if_free(name: str) -> Iterator[bool]:
    """Yields whether the lock was taken, without waiting for it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [name])
        [taken] = cursor.fetchone()
    try:
        yield taken
    finally:
        if taken:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])


def apart_if_suspect(interruptions: int) -> AbstractContextManager[bool]:
    """Yields whether a turn, a file or an import may be worked on now.

    A job that kills its worker takes those beside it along, and nothing tells which it was. So
    they are then tried one at a time, and only the guilty one goes on being interrupted.
    """
    if interruptions < SUSPECT_AFTER:
        return nullcontext(True)
    return if_free("suspect")
