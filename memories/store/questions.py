"""Keeps the questions in Review in step with the memories that they are about."""

from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.models import ACCEPTED, LIVE, Memory, Review, Status
from policies.models import Layer

ABOUT_WAITING: dict[str, str] = {
    Status.PENDING: Review.Kind.UNSURE,
    Status.DRAFT: Review.Kind.SHARE,
}
# These follow from a status or a link, so they are asked afresh when a memory comes back.
ASKED_AFRESH = (*ABOUT_WAITING.values(), Review.Kind.CONFLICT)
# What puts a memory in doubt does the same to one that is merged from it.
DOUBTS = (Review.Kind.RETIRE, Review.Kind.REPORT)


def ask_owner(memories: Collection[Memory]) -> None:
    """Asks about the personal ones that wait for their owner's answer."""
    Review.objects.bulk_create(
        Review(namespace=memory.namespace, kind=ABOUT_WAITING[memory.status], memory=memory)
        for memory in memories
        if memory.status in ABOUT_WAITING and memory.namespace.is_personal
    )


def stop_asking_owner(memories: Collection[Memory]) -> None:
    close(about(memories).filter(kind__in=ABOUT_WAITING.values()))


def close(questions: QuerySet[Review]) -> None:
    questions.filter(closed_at=None).update(closed_at=timezone.now())


def set_aside(memories: Collection[Memory]) -> None:
    """Closes the questions about memories that are out of use, until they come back."""
    unanswered = about(memories).filter(closed_at=None)
    unanswered.exclude(kind__in=ASKED_AFRESH).update(set_aside=True)
    close(unanswered)


def set_aside_undecided(memories: Collection[Memory]) -> None:
    """Of those that are back in a shared layer's queue."""
    queued = [one for one in memories if one.status == Status.PENDING and one.namespace.is_shared]
    set_aside(queued)


def reopen(memories: Collection[Memory]) -> None:
    both_are_back = _is_askable("memory") & (Q(other=None) | _is_askable("other"))
    about(memories).filter(both_are_back, set_aside=True).update(closed_at=None, set_aside=False)


def _is_askable(end: str) -> Q:
    """What waits in a shared layer has its own decision to come, which no answer may stand for."""
    is_their_own = Q(namespace__layer=Layer.PERSONAL, **{f"{end}__status__in": LIVE})
    return is_their_own | Q(**{f"{end}__status__in": ACCEPTED})


def inherit(whole: Memory, part: Memory) -> None:
    for doubt in part.reviews.filter(kind__in=DOUBTS, set_aside=True):
        whole.reviews.get_or_create(
            namespace=whole.namespace,
            kind=doubt.kind,
            reporter_id=doubt.reporter_id,
            closed_at=None,
            defaults={"source_id": doubt.source_id, "note": doubt.note},
        )


def about(memories: Collection[Memory]) -> QuerySet[Review]:
    ids = [memory.pk for memory in memories]
    return Review.objects.filter(Q(memory__among=ids) | Q(other__among=ids))
