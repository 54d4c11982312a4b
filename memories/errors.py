"""Why a request can't be done, in words for the person who made it.

Each door shows these in its own way.
"""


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
