"""What became of a suggestion that is neither waiting nor in use, so that its author is told."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import TYPE_CHECKING
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from memories.access import Caller, Right
from memories.models import ErasedSuggestion, Memory, Namespace, Revision, Seconding, Status
from memories.models.memory import bulky_of
from memories.store import ancestry, history
from policies.models import Layer

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

NOTE_DAYS = 90  # For which an erased suggestion stays listed.
# A rejected one has the moderator's own reason.
REASONS: dict[str, str] = {
    Status.PAUSED: "It is paused, so no assistant gets it for now.",
    Status.EXPIRED: "It has passed its last day.",
    Status.REPLACED: "Another entry has replaced it.",
    Status.MERGED: "It was merged with others into one entry.",
    Status.TRASHED: "It was deleted, and can be restored until the trash is emptied.",
}


def out_of_use(caller: Caller, namespace: Namespace) -> list[Memory]:
    """The caller's own. Who may not read such entries gets only the words that they sent."""
    own = namespace.memories.filter(author=caller.personal.owner_id, status__in=REASONS)
    memories = {memory.pk: memory for memory in own}
    if not caller.may(Right.INSPECT, namespace):
        firsts = Revision.objects.filter(memory__in=own).order_by("memory", "version")
        for first in firsts.distinct("memory"):
            for name, value in history.wording_of(first).items():
                setattr(memories[first.memory_id], name, value)
    return list(memories.values())


def merged_into(caller: Caller, suggestions: Iterable[Memory]) -> dict[UUID, Memory]:
    """For those that were merged, the entry that took them in, if the caller may read it."""
    merges = Revision.objects.filter(
        memory__in=[suggestion.pk for suggestion in suggestions], version=F("memory__version")
    )
    wholes = dict(merges.exclude(merged_into=None).values_list("memory", "merged_into__memory"))
    readable = caller.memories().in_bulk(set(wholes.values()) - {None})
    return {part: readable[whole] for part, whole in wholes.items() if whole in readable}


def erased(caller: Caller, layer: str = Layer.PUBLIC) -> QuerySet[ErasedSuggestion]:
    """The caller's suggestions that were erased without their say, newest first."""
    own = caller.namespace(layer).erased_suggestions.filter(author=caller.personal.owner_id)
    return own.select_related("suggested_from").defer(*bulky_of("suggested_from"))


def note_erasure(memories: QuerySet[Memory], cause: str, by: "User | None") -> None:
    """Call it just before they are erased. Whoever erases their own needn't be told."""
    shared = set(memories.exclude(namespace__layer=Layer.PERSONAL).values_list("pk", flat=True))
    if shared:
        _note(ancestry.erased_with(shared), cause, by)


def _note(doomed: Collection[UUID], cause: str, by: "User | None") -> None:
    made = Memory.objects.filter(pk__in=doomed, author__isnull=False).exclude(author=by)
    seconded = Seconding.objects.filter(memory__in=doomed).exclude(author=by)
    rows = [
        *made.values_list("namespace", "author", "suggested_from", "created_at"),
        *seconded.values_list("memory__namespace", "author", "suggested_from", "at"),
    ]
    notes = (
        ErasedSuggestion(
            namespace_id=layer,
            author_id=author,
            suggested_from_id=original,
            created_at=at,
            cause=cause,
        )
        for layer, author, original, at in rows
    )
    ErasedSuggestion.objects.bulk_create(notes, batch_size=1000)


def drop_old() -> None:
    ErasedSuggestion.objects.filter(
        erased_at__lt=timezone.now() - timedelta(days=NOTE_DAYS)
    ).delete()
