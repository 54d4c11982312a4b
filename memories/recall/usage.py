"""Notes when memories were recalled, a few seconds later, so that recall itself writes nothing."""

import logging
import threading
from collections.abc import Iterable
from uuid import UUID

from django.db import DatabaseError, connection

from memories.models import Memory

logger = logging.getLogger(__name__)

DELAY_SECONDS = 5
# From the table of memories, since some may have been forgotten meanwhile.
NOTE = """
    INSERT INTO memories_usage (memory_id, recalled_at)
    SELECT id, now() FROM memories_memory WHERE id = ANY(%s) ORDER BY id FOR KEY SHARE SKIP LOCKED
    ON CONFLICT (memory_id) DO UPDATE SET recalled_at = excluded.recalled_at
"""

_lock = threading.Lock()
_recalled: set[UUID] = set()


def note(memories: Iterable[Memory]) -> None:
    with _lock:
        idle = not _recalled
        _recalled.update(memory.pk for memory in memories)
        if idle and _recalled:
            timer = threading.Timer(DELAY_SECONDS, _flush_in_thread)
            timer.daemon = True
            timer.start()


def flush() -> None:
    with _lock:
        ids = list(_recalled)
        _recalled.clear()
    if not ids:
        return
    with connection.cursor() as cursor:
        cursor.execute(NOTE, [ids])


def _flush_in_thread() -> None:
    try:
        flush()
    except DatabaseError:
        logger.exception("Could not note when memories were recalled")
    finally:
        connection.close()
