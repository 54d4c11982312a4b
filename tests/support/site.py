"""For the tests that go through the whole site."""

from contextlib import contextmanager

from django.db import transaction
from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix=""):
    """Each pattern of the URLconf, by its route as `resolve` gives it."""
    found = {}
    for pattern in patterns or get_resolver().url_patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        if isinstance(pattern, URLResolver):
            found |= routes(pattern.url_patterns, route)
        else:
            found[route] = pattern
    return found


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def for_a_module(blocker):
    """Rows made within it serve a module's tests, each of which still undoes its own changes."""
    with blocker.unblock(), undone():
        yield
