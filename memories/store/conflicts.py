"""Memories that can't both be true. A link says so, and while both are live a question is open."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from itertools import pairwise
from uuid import UUID

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.language import embedder
from memories.models import ACCEPTED, LIVE, Link, Memory, Namespace, Review, Revision, Status
from memories.models.link import LinkQuerySet
from memories.search import finding
from memories.store import compare, moves, questions

NEAREST = 4  # A memory is its own nearest, which leaves three.
MAY_YET_BE_RECALLED = (*LIVE, Status.TRASHED, Status.EXPIRED)
ALWAYS = datetime.min.replace(tzinfo=UTC)


def flag(first: Memory, second: Memory, *, proposal: str = "") -> None:
    """`proposal` is what `first`, which waits, will do to `second` if it is kept."""
    older, newer = _in_order(second, first)
    if not _links().between(first, second).exists():
        link = Link(namespace=first.namespace, origin=newer, target=older, kind=Link.Kind.CONFLICTS)
        if newer is first:
            link.proposal = proposal
        link.save()
    ask(first.namespace, [first])


def ask(namespace: Namespace, memories: Collection[Memory | UUID]) -> None:
    """Opens the questions that their conflicts lack."""
    # In any other layer, what waits has its own decision to come, which no answer may stand for.
    askable: Collection[str] = ACCEPTED
    if namespace.is_personal:
        askable = LIVE
    asked = _questions_on(OuterRef("origin"), OuterRef("target")).filter(closed_at=None)
    unasked = _links().filter(
        ~Exists(asked), origin__status__in=askable, target__status__in=askable
    )
    for link in unasked.touching(memories).order_by("pk"):
        older, newer = _in_order(link.target, link.origin)
        namespace.reviews.get_or_create(
            kind=Review.Kind.CONFLICT, memory=newer, other=older, closed_at=None
        )


def drop(first: Memory, second: Memory) -> None:
    """Both may stand."""
    _links().between(first, second).delete()
    questions.close(_questions_on(first, second))


def reorder(memory: Memory) -> None:
    """After its date has moved. The question is a new one, so an open page can't answer amiss."""
    about_it = questions.about([memory]).filter(closed_at=None)
    for question in about_it.filter(kind=Review.Kind.CONFLICT):
        if question.other and question.other.last_said_at > question.memory.last_said_at:
            questions.close(about_it.filter(pk=question.pk))
            flag(question.other, question.memory)


def inherit(heir: Memory, memory: Memory) -> None:
    """What was at odds with a memory is at odds with the one that has taken its place."""
    for rival in rivals_of(memory):
        if rival != heir and rival.status in MAY_YET_BE_RECALLED:
            flag_once(heir, rival)


def hand_down(opponent: Memory, parts: Collection[Memory]) -> None:
    """It was at odds with their whole. Unless we know with which part, it may be with any."""
    if opponent.status in MAY_YET_BE_RECALLED and set(parts).isdisjoint(rivals_of(opponent)):
        for part in parts:
            flag_once(opponent, part)


def flag_once(first: Memory, second: Memory) -> None:
    """Leaves alone a pair that has been asked about, and perhaps told that both are true."""
    if not _questions_on(first, second).exists():
        flag(first, second)


def rivals_of(memory: Memory) -> list[Memory]:
    ends = _links().touching([memory]).values_list("origin", "target")
    ids = {end for pair in ends for end in pair} - {memory.pk}
    return list(Memory.objects.filter(pk__in=ids).order_by("created_at"))


def compare_rivals(leaving: Collection[UUID]) -> None:
    """Two memories that were each at odds with one that goes may be at odds with each other."""
    gone = set(leaving)
    rivals = defaultdict(list)
    for link in _links().touching(gone).order_by("pk"):
        for one, other in ((link.origin_id, link.target), (link.target_id, link.origin)):
            if other.pk not in gone and other.status in ACCEPTED:
                rivals[one].append(other)
    for group in rivals.values():
        for first, second in pairwise(_in_order(*set(group))):
            _flag_if_at_odds(first, second, similarity=1)


def find_missed(namespace: Namespace, returned: Collection[Memory]) -> None:
    """The gate compares only with what is active, so these have yet to meet what came meanwhile."""
    away = _away_since(returned)
    comparable = _comparable(namespace)
    earliest = min(away.values())
    changed_meanwhile = Q(updated_at__gt=earliest) & ~Q(pk__in=away)
    strangers = comparable.filter(changed_meanwhile | Q(created_at__gt=earliest))
    # Either side finds the pairs, so the smaller one searches.
    searchers = comparable.filter(pk__in=away)
    if strangers.count() < len(away):
        searchers = strangers
    for memory, other, similarity in _with_neighbours(searchers):
        if _missed(memory, other, away) or _missed(other, memory, away):
            _flag_if_at_odds(memory, other, similarity)


def look_for(namespace: Namespace, memory_ids: Collection[UUID], since: datetime = ALWAYS) -> None:
    """Compares words that the gate has not compared, such as edited ones, with all the others.

    With `since`, only with those that have come or changed after that.
    """
    comparable = _comparable(namespace)
    if not comparable.exclude(pk__in=memory_ids).exists():
        return
    for memory, other, similarity in _with_neighbours(comparable.filter(pk__in=memory_ids)):
        if other.pk not in memory_ids and other.updated_at > since:
            _flag_if_at_odds(memory, other, similarity)


def _comparable(namespace: Namespace) -> QuerySet[Memory]:
    return namespace.memories.filter(status=Status.ACTIVE, embedder=embedder.current_id())


def _with_neighbours(memories: QuerySet[Memory]) -> Iterator[tuple[Memory, Memory, float]]:
    for memory in memories.defer(None).order_by("created_at"):
        reach = finding.Reach(memory.namespace, scopes=[memory.scope])
        vector = np.asarray(memory.embedding, np.float32)
        for other, similarity in finding.nearest(reach, vector, NEAREST):
            if other != memory:
                yield memory, other, similarity


def _away_since(returned: Iterable[Memory]) -> dict[UUID, datetime]:
    """When each last stopped being active."""
    away = {memory.pk: ALWAYS for memory in returned}
    previous: dict[UUID, str] = {}
    revisions = Revision.objects.filter(memory__in=away).order_by("version")
    rows = revisions.values_list("memory", "status", "action", "created_at")
    for memory_id, status, action, at in rows:
        if previous.get(memory_id) == Status.ACTIVE and status != Status.ACTIVE:
            away[memory_id] = at
            if action == moves.UNDO.action:  # It lost its conflicts, as if it had never come.
                away[memory_id] = ALWAYS
        previous[memory_id] = status
    return away


def _missed(memory: Memory, other: Memory, away: dict[UUID, datetime]) -> bool:
    """Whether `other` came, or changed, while `memory` was away."""
    if memory.pk not in away:
        return False
    if other.pk in away:
        return other.created_at > away[memory.pk]
    return other.updated_at > away[memory.pk]


def _flag_if_at_odds(first: Memory, second: Memory, similarity: float) -> None:
    if first.document_id and second.document_id:  # Only their files can settle what they say.
        return
    older, newer = _in_order(first, second)
    if compare.likely_conflict(newer, [(older, similarity)]):
        flag_once(newer, older)


def _in_order(*pair: Memory) -> list[Memory]:
    return sorted(pair, key=lambda memory: (memory.last_said_at, memory.created_at))


def _links() -> LinkQuerySet:
    return Link.objects.filter(kind=Link.Kind.CONFLICTS).with_ends()


def _questions_on(first: Memory | OuterRef, second: Memory | OuterRef) -> QuerySet[Review]:
    either_way = Q(memory=first, other=second) | Q(memory=second, other=first)
    return Review.objects.filter(either_way, kind=Review.Kind.CONFLICT)
