"""Recent changes, as their owner reads and undoes them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories.access import Caller
from memories.errors import NotFoundError
from memories.models import Change, Channel, Revision
from memories.models.memory import bulky_of
from memories.store import changes, obstacles, undoing


@dataclass(frozen=True)
class Entry:
    change: Change
    obstacle: str  # Why it can't be undone. Blank if it can.

    @property
    def can_undo(self) -> bool:
        return not self.obstacle

    @property
    def after(self) -> Revision | None:
        """The memory as the change left it."""
        for effect in self.change.effects.all():
            if effect.memory_id == self.change.memory_id:
                return effect.after
        return None

    @property
    def before(self) -> list[Revision]:
        """What it reworded, replaced or removed, but for what has been erased since."""
        return [
            effect.before
            for effect in self.change.effects.all()
            if effect.before and effect.after and _is_displaced(effect.before, effect.after)
        ]


def _is_displaced(before: Revision, after: Revision) -> bool:
    return before.content != after.content or after.status in changes.PUT_AWAY


def recent(caller: Caller, action: str = "") -> QuerySet[Change]:
    """Newest first."""
    listed = caller.personal.changes.select_related("memory__namespace", "source")
    if action:
        listed = listed.filter(action=action)
    unread = [*bulky_of("memory"), "source__messages", "source__results"]
    return obstacles.with_effects(listed.defer(*unread))


def entries(listed: Iterable[Change]) -> list[Entry]:
    """Of a page of `recent`."""
    return [Entry(*found) for found in obstacles.find(list(listed)).items()]


def count_new(caller: Caller) -> int:
    return caller.personal.changes.filter(is_new=True).count()


@transaction.atomic
def mark_seen(caller: Caller, up_to: Change, action: str = "") -> None:
    """What has come since `up_to` was read is still new."""
    seen = recent(caller, action).filter(is_new=True, pk__lte=up_to.pk)
    # An erasure may hold some of these rows, and a page doesn't wait for it.
    free = seen.select_for_update(of=["self"], no_key=True, skip_locked=True)
    Change.objects.filter(pk__in=free.values("pk")).update(is_new=False)


@transaction.atomic
def undo(caller: Caller, change_id: int) -> Entry:
    caller.personal.lock()
    wanted = recent(caller).filter(pk=change_id)
    change = wanted.first()
    if not change:
        raise NotFoundError("There is no such change. Its memory may have been erased.")
    undoing.undo(change, caller.person)
    return entries(wanted)[0]


@contextmanager
def listed(caller: Caller, memory_id: UUID) -> Iterator[None]:
    """Around an edit or deletion that is made with a key, which an assistant may hold."""
    cause = changes.Cause(Channel.API)
    with (
        caller.changing(memory_id) as memory,
        changes.recording(memory.namespace, [memory.pk], cause),
    ):
        yield
