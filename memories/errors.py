"""Why a request can't be done, in words for the person who made it.

Each door shows these in its own way.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError
from psycopg.errors import DiskFull

FULL_DISK = "The database's disk is full. Tell the admin, and try again once there is room."


class RefusedError(Exception):
    code = "invalid"
    status = 400


class NoPersonError(RefusedError):
    code = "no_person"


class ForbiddenError(RefusedError):
    code = "permission_denied"
    status = 403


class NotFoundError(RefusedError):
    """Also for what is someone else's, so that its existence stays private."""

    code = "not_found"
    status = 404


class ConflictError(RefusedError):
    code = "conflict"
    status = 409


class TooLargeError(RefusedError):
    code = "too_large"
    status = 413


class UnavailableError(RefusedError):
    code = "unavailable"
    status = 503


class OutageError(UnavailableError):
    """It may well pass without anyone's help."""


def is_full_disk(error: BaseException | None) -> bool:
    if not isinstance(error, OperationalError):
        return False
    # Postgres may then refuse new connections too, and such a refusal comes with no code.
    is_turned_away = str(error).startswith("connection") and "No space left on device" in str(error)
    return is_turned_away or isinstance(error.__cause__, DiskFull)


@contextmanager
def naming_a_full_disk() -> Iterator[None]:
    """For a job. It would otherwise pass for an interruption, and be blamed on the job."""
    try:
        yield
    except OperationalError as error:
        if is_full_disk(error):
            raise UnavailableError(FULL_DISK) from None
        raise
