"""The scheduled housekeeping. It asks about live memories, and never deletes one."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from memories import locks
from memories.curate import briefings, erasure, fates, waiting_chats
from memories.language import words
from memories.models import (
    ACCEPTED,
    UNFINISHED,
    Change,
    Decision,
    ErasedSuggestion,
    Memory,
    Namespace,
    Outcome,
    Review,
    Status,
    Submission,
)
from memories.store import lifecycle
from policies.models import INSTRUCTION, Layer

TRASH_DAYS = 30
DECISION_DAYS = 30
CHANGE_DAYS = 30
SUBMISSION_DAYS = 30  # Longer than a session, with which a form expires.
SHORT_LIVED_KINDS = ("todo", "open_question")
SHORT_STALE_DAYS = 90
STALE_DAYS = 365
MERGE_SIMILARITY = 0.85
# Suggestions of a kind stop while this many are open, so that the list stays worth reading.
OPEN_SUGGESTIONS = 5


def run() -> None:
    with locks.if_free("upkeep") as taken:
        if not taken:
            return
        ended = Memory.objects.filter(status__in=ACCEPTED, expires_at__lte=timezone.now())
        _in_each_namespace(ended, _expire)
        old_trash = Memory.objects.filter(status=Status.TRASHED, updated_at__lt=_ago(TRASH_DAYS))
        _in_each_namespace(old_trash, _erase)
        Decision.objects.filter(created_at__lt=_ago(DECISION_DAYS)).delete()
        Submission.objects.filter(created_at__lt=_ago(SUBMISSION_DAYS)).delete()
        briefings.drop_old()
        fates.drop_old()
        waiting_chats.drop_spent()
        _in_each_namespace(_old_changes(), _prune)
        _in_each_namespace(_close_calls(), _suggest_merges)
        short_lived = _untouched(SHORT_STALE_DAYS).filter(kind__in=SHORT_LIVED_KINDS)
        _in_each_namespace(short_lived, _suggest_stale)
        _in_each_namespace(_untouched(STALE_DAYS), _suggest_stale)


def _in_each_namespace(
    rows: QuerySet[Any], work: Callable[[Namespace, QuerySet[Any]], None]
) -> None:
    """Calls `work` with one namespace's share of the rows at a time, under its lock."""
    for namespace in Namespace.objects.filter(pk__in=rows.values("namespace")):
        with transaction.atomic():
            namespace.lock()
            work(namespace, rows.filter(namespace=namespace))


def _expire(namespace: Namespace, ended: QuerySet[Memory]) -> None:
    lifecycle.expire(namespace)


def _erase(namespace: Namespace, trashed: QuerySet[Memory]) -> None:
    erasure.begin_erasure(namespace)
    fates.note_erasure(trashed, ErasedSuggestion.Cause.EMPTIED, by=None)
    erasure.erase(trashed)


def _old_changes() -> QuerySet[Change]:
    """But for an undone one whose turn may yet be tried again, and must not bring it back."""
    old = Change.objects.filter(created_at__lt=_ago(CHANGE_DAYS))
    return old.exclude(undone_at__isnull=False, source__status__in=UNFINISHED)


def _prune(namespace: Namespace, changes: QuerySet[Change]) -> None:
    changes.only("pk").delete()


def _close_calls() -> QuerySet[Decision]:
    """Pairs that the gate found very alike but could not call the same."""
    asked = Review.objects.filter(kind=Review.Kind.DUPLICATE, memory=OuterRef("memory"))
    at_odds = Review.objects.filter(
        kind=Review.Kind.CONFLICT, memory=OuterRef("memory"), other=OuterRef("nearest")
    )
    return Decision.objects.filter(
        ~Exists(asked),
        ~Exists(at_odds),
        outcome=Outcome.STORED,
        scores__similarity__gte=MERGE_SIMILARITY,
        memory__status=Status.ACTIVE,
        nearest__status=Status.ACTIVE,
        nearest__scope=F("memory__scope"),
        memory__document=None,
        nearest__document=None,
    )


def _suggest_merges(namespace: Namespace, close_calls: QuerySet[Decision]) -> None:
    room = _room(namespace, Review.Kind.DUPLICATE)
    rows = close_calls.values_list(
        "memory", "nearest", "scores__corrects", "memory__content", "nearest__content"
    )
    mergeable = (
        (newer, older)
        for newer, older, may_correct, *texts in rows
        if not may_correct or _one_only_adds(*texts)
    )
    for newer, older in islice(mergeable, room):
        namespace.reviews.create(kind=Review.Kind.DUPLICATE, memory_id=newer, other_id=older)


def _one_only_adds(first: str, second: str) -> bool:
    """The gate takes an added detail for a possible correction, but a merge loses nothing by it."""
    shorter, longer = sorted((set(words.stems(text)) for text in (first, second)), key=len)
    return shorter < longer


def _untouched(days: int) -> QuerySet[Memory]:
    """People's memories that nothing has changed, repeated, recalled or questioned for so long."""
    cutoff = _ago(days)
    recent = Q(closed_at=None) | Q(closed_at__gte=cutoff)
    asked = Review.objects.filter(recent, memory=OuterRef("pk"))
    return (
        Memory.objects.filter(namespace__layer=Layer.PERSONAL, namespace__owner__is_agent=False)
        .filter(status=Status.ACTIVE, pinned=False, expires_at=None)
        .filter(~Exists(asked), updated_at__lt=cutoff)
        .exclude(Q(in_profile=True) | Q(kind=INSTRUCTION))  # Like pinned ones, always sent.
        .exclude(usage__recalled_at__gte=cutoff)
        .exclude(evidence__at__gte=cutoff)
    )


def _suggest_stale(namespace: Namespace, untouched: QuerySet[Memory]) -> None:
    for memory in untouched.order_by("at")[: _room(namespace, Review.Kind.STALE)]:
        namespace.reviews.create(kind=Review.Kind.STALE, memory=memory)


def _room(namespace: Namespace, kind: str) -> int:
    already_open = namespace.reviews.filter(kind=kind, closed_at=None).count()
    return max(OPEN_SUGGESTIONS - already_open, 0)


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)
