"""Remembers for a while which terms are too common in a large namespace to be worth looking up.

Finding that out is the slowest part of a search there, and the answer seldom changes.
"""

import time
from collections.abc import Collection

from django.core.cache import cache

KEPT_SECONDS = 300


def of(namespace_id: int) -> set[int]:
    return cache.get(_key(namespace_id), set())


def note(namespace_id: int, terms: Collection[int]) -> None:
    cache.set(_key(namespace_id), of(namespace_id).union(terms), KEPT_SECONDS)


def _key(namespace_id: int) -> str:
    # With the time in it, since each new term would otherwise renew the old ones.
    return f"common-terms:{namespace_id}:{time.time() // KEPT_SECONDS}"
