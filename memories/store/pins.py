"""The limit on pins. What comes past it is kept, but loses its pin.

The caller holds the namespace's lock.
"""

from collections.abc import Iterable

from memories import limits
from memories.models import ACCEPTED, Memory, Namespace

LIMIT = f"Up to {limits.PINNED} memories can be pinned, since each goes with every message."
CROWDED_OUT = "unpinned for lack of room"


def room(namespace: Namespace) -> int:
    """Below zero if it has too many."""
    return limits.PINNED - namespace.memories.filter(pinned=True, status__in=ACCEPTED).count()


def is_full_for(memory: Memory) -> bool:
    """One that is not in use takes no room until it is."""
    return memory.status in ACCEPTED and room(memory.namespace) <= 0


def surplus(namespace: Namespace, arrived: Iterable[Memory]) -> list[Memory]:
    """Of those that have just come into use, the ones whose pins must go: the newest."""
    pinned = [memory for memory in arrived if memory.pinned and memory.status in ACCEPTED]
    if not pinned:
        return []
    pinned.sort(key=lambda memory: memory.created_at, reverse=True)
    return pinned[: max(-room(namespace), 0)]
