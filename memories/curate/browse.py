"""Lists and searches memories for a person who is looking through them."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import CharField, Count, F, Func, IntegerField, Q, QuerySet, UUIDField, Value
from django.db.models.functions import Cast

from memories.access import Caller, Right
from memories.models import ACCEPTED, Memory, Status
from memories.recall import fallback, ranking
from memories.recall.match import Match
from memories.recall.query import Query
from memories.recall.ranking import SEARCH_FLOOR
from memories.search import spaces
from memories.search.finding import Reach
from policies.models import Layer

SEARCH_RESULTS = 100  # A search looks at so many first, and then further if many of them match.
WIDENING = 8
ORDERED_BY_SCORE = 1000  # Any more follow by date.
# Beside a good match, a much weaker one is noise.
SHARE_OF_BEST = 0.55
QUERY_CHARS = 1000
CURRENT = "current"  # In place of a status: active or paused.
ANY = "any"


@dataclass(frozen=True)
class Filters:
    layer: str = Layer.PERSONAL
    status: str = Status.ACTIVE
    q: str = ""
    kind: str = ""
    tag: str = ""
    scope: str = ""
    pinned: bool | None = None
    since: date | None = None
    until: date | None = None


@dataclass(frozen=True)
class Results:
    memories: QuerySet[Memory]
    keywords_only: bool = False  # The embeddings endpoint was away.


def browse(caller: Caller, filters: Filters) -> QuerySet[Memory]:
    return results_of(caller, filters).memories


def results_of(caller: Caller, filters: Filters) -> Results:
    """Newest first or, with `q`, best match first."""
    namespace = caller.namespace(filters.layer)
    statuses = _statuses(filters.status)
    memories = caller.memories().filter(namespace=namespace, status__in=statuses)
    lookups = _lookups(filters)
    memories = memories.filter(**lookups)
    text = filters.q.strip()
    if not text:
        return Results(memories.order_by("-at", "-created_at", "pk"))
    reach = Reach(namespace, statuses, unexpired=False)
    sees_only_some = statuses != [Status.ACTIVE] and not caller.may(Right.INSPECT, namespace)
    if lookups or sees_only_some:
        reach = replace(reach, among=list(memories.values_list("pk", flat=True)))
    best, space = fallback.run_query(
        namespace, text, lambda query: (_best_matches(reach, query), query.space)
    )
    # The plain text match finds a word that is still being typed.
    typed = Q(content__icontains=text) | Q(title__icontains=text)
    tagged = Q(tags__contains=[text.casefold().lstrip("#")])
    starts_a_word = Q(content__iregex=rf"\m{re.escape(text)}")
    found = memories.filter(Q(pk__in=best) | typed | tagged)
    found = found.alias(plainly=tagged | (typed & starts_a_word))
    position = _position_in(best[:ORDERED_BY_SCORE])
    found = found.order_by("-plainly", position.asc(nulls_last=True), "-at", "pk")
    return Results(found, keywords_only=space is spaces.KEYWORDS)


def counts(memories: QuerySet[Memory], field: str) -> dict[str, int]:
    """How many memories have each value of a field, such as kind or tags. Most common first."""
    value: F | Func = F(field)
    if field == "tags":
        value = Func(value, function="unnest", output_field=CharField())
    rows = memories.annotate(value=value).values_list("value").annotate(count=Count("*"))
    return dict(rows.order_by("-count", "value"))


def _statuses(chosen: str) -> list[Status]:
    if chosen == CURRENT:
        return list(ACCEPTED)
    if chosen == ANY:
        return list(Status)
    return [Status(chosen)]


def _lookups(filters: Filters) -> dict[str, Any]:
    lookups: dict[str, Any] = {
        "kind": filters.kind,
        "scope": filters.scope,
        "pinned": filters.pinned,
        "at__date__gte": filters.since,
        "at__date__lte": filters.until,
    }
    if filters.tag:
        lookups["tags__contains"] = [filters.tag.casefold()]
    return {lookup: value for lookup, value in lookups.items() if value not in (None, "")}


def _best_matches(reach: Reach, query: Query) -> list[UUID]:
    """All that are good enough, however many."""
    limit = SEARCH_RESULTS
    best = _good_enough(ranking.rank(reach, query, limit))
    # The database's order is only close to that of the scores, so it must reach well past them.
    while len(best) > limit / 2:
        limit *= WIDENING
        best = _good_enough(ranking.rank(replace(reach, is_exhaustive=True), query, limit))
    return best


def _good_enough(matches: list[Match]) -> list[UUID]:
    matches.sort(key=lambda match: match.score, reverse=True)
    best_score = max((match.score for match in matches), default=0)
    floor = max(SEARCH_FLOOR, SHARE_OF_BEST * best_score)
    return [match.memory.pk for match in matches if match.score >= floor]


def _position_in(ids: list[UUID]) -> Func:
    array = Cast(Value(ids), ArrayField(UUIDField()))
    return Func(array, F("pk"), function="array_position", output_field=IntegerField())
