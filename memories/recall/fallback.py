"""Searches by meaning or, while the embeddings endpoint fails or is slow, by keywords alone."""

import logging
import time
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from memories import metrics
from memories.errors import UnavailableError
from memories.language import embedder
from memories.language.runtime import patience
from memories.models import Namespace
from memories.recall.query import Query
from memories.search import spaces, survey

logger = logging.getLogger(__name__)

Found = TypeVar("Found")


def run(search: Callable[[spaces.Space], Found]) -> Found:
    """`search` is given the best space that there is. It may be run again, so it must not write."""
    try:
        with patience.briefly():
            return _by_meaning(search)
    except UnavailableError as error:
        metrics.KEYWORD_SEARCHES.inc()
        _warn_once(str(error), minute=time.monotonic() // 60)
        return search(spaces.KEYWORDS)


def run_query(namespace: Namespace, text: str, search: Callable[[Query], Found]) -> Found:
    return run(lambda best: search(Query.of(text, space=survey.space_of(namespace, best))))


@embedder.again_if_changed
def _by_meaning(search: Callable[[spaces.Space], Found]) -> Found:
    return search(spaces.for_recall())


@lru_cache(maxsize=8)
def _warn_once(cause: str, minute: float) -> None:
    logger.warning("Searches go by keywords alone. %s", cause)
