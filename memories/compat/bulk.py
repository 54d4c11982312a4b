from typing import Any

from django.db.models import Q, QuerySet

from memories.compat import history
from memories.curate import bulk
from memories.models import ACCEPTED, Memory, Status
from memories.store import moves

SWITCHES: dict[str, tuple[Q, str, dict[str, Any]]] = {
    "pin": (Q(pinned=False, status__in=ACCEPTED), "pinned", {"pinned": True}),
    "unpin": (Q(pinned=True), "unpinned", {"pinned": False}),
    "pause": (Q(status=Status.ACTIVE), "paused", {"status": Status.PAUSED}),
    "resume": (Q(status=Status.PAUSED), "resumed", {"status": Status.ACTIVE}),
    "trash": (Q(status__in=moves.TRASH.origins), "trashed", {"status": Status.TRASHED}),
}


class Batch(bulk.Batch):
    def set(self, memories: QuerySet[Memory], action: str, **changes: Any) -> None:
        for memory in self._only(memories):
            history.save(memory, action, self.caller.person, **changes)
            self.changed.append(memory.pk)
