"""Makes a person's turns take effect in the order said, though some have to be tried again."""

from datetime import datetime

from django.db.models import Max, QuerySet
from django.db.models.functions import Least
from django.utils import timezone

from memories.models import (
    UNFINISHED,
    Channel,
    ForgottenChat,
    Progress,
    Source,
)

SAID_AT = Least("at", "created_at")  # As `Source.said_at`.
LIVE_CHANNELS = [channel for channel in Channel if channel != Channel.IMPORT]


def is_forgotten(turn: Source) -> bool:
    tombstones = ForgottenChat.objects.filter(namespace=turn.namespace, chat_id=turn.chat_id)
    return any(tombstone.covers(turn) for tombstone in tombstones)


def unfinished_before(turn: Source) -> QuerySet[Source]:
    others = turn.namespace.sources.filter(status__in=UNFINISHED).exclude(pk=turn.pk)
    return others.alias(said=SAID_AT).filter(said__lte=turn.said_at)


def clear_at(turn: Source) -> datetime | None:
    """When the earlier turns that back off are tried again, if there are any."""
    waiting = _queued_with(turn).filter(due_at__gt=timezone.now(), attempts__gt=0)
    earlier = waiting.alias(said=SAID_AT).filter(said__lte=turn.said_at).exclude(pk=turn.pk)
    return earlier.aggregate(last=Max("due_at"))["last"]


def hold_imported_turns(failed: Source) -> None:
    """All at once, since an import has thousands."""
    untried = _queued_with(failed).filter(attempts=0, due_at__lt=failed.due_at)
    untried.alias(said=SAID_AT).filter(said__gte=failed.said_at).update(due_at=failed.due_at)


def release_held_turns(finished: Source) -> None:
    # Only a turn that failed has held any, and an import has too many to look through each time.
    if finished.channel == Channel.IMPORT and finished.attempts == 1:
        return
    now = timezone.now()
    _queued_with(finished).filter(attempts=0, due_at__gt=now).update(due_at=now)


def _queued_with(turn: Source) -> QuerySet[Source]:
    """Live turns and imported ones queue apart, so that an import holds up no chat."""
    queued = turn.namespace.sources.filter(status=Progress.QUEUED)
    if turn.channel == Channel.IMPORT:
        return queued.filter(channel=Channel.IMPORT)
    return queued.filter(channel__in=LIVE_CHANNELS)
