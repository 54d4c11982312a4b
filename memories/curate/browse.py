"""Lists and searches memories for a person who is looking through them."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import CharField, Count, F, Func, IntegerField, Q, QuerySet, UUIDField, Value
from django.db.models.functions import Cast

from memories.access import Caller
from memories.models import Memory, Status
from memories.recall import fallback, ranking
from memories.recall.ranking import SEARCH_FLOOR
from memories.search.finding import Reach
from policies.models import Layer

SEARCH_RESULTS = 100
# Beside a good match, a much weaker one is noise.
SHARE_OF_BEST = 0.55
QUERY_CHARS = 1000
CURRENT = "current"  # In place of a status: active or paused.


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


def browse(caller: Caller, filters: Filters) -> QuerySet[Memory]:
    """Newest first or, with `q`, best match first."""
    namespace = caller.namespace(filters.layer)
    statuses = _statuses(filters.status)
    memories = caller.memories().filter(namespace=namespace, status__in=statuses)
    memories = memories.filter(**_lookups(filters))
    text = filters.q.strip()
    if not text:
        return memories.order_by("-at", "-created_at", "pk")
    best = _best_matches(Reach(namespace, statuses, unexpired=False), text)
    # The plain text match finds a word that is still being typed.
    typed = Q(content__icontains=text) | Q(title__icontains=text)
    tagged = Q(tags__contains=[text.casefold().lstrip("#")])
    starts_a_word = Q(content__iregex=rf"\m{re.escape(text)}")
    found = memories.filter(Q(pk__in=best) | typed | tagged)
    found = found.alias(plainly=tagged | (typed & starts_a_word))
    return found.order_by("-plainly", _position_in(best).asc(nulls_last=True), "-at", "pk")


def counts(memories: QuerySet[Memory], field: str) -> dict[str, int]:
    """How many memories have each value of a field, such as kind or tags. Most common first."""
    value: F | Func = F(field)
    if field == "tags":
        value = Func(value, function="unnest", output_field=CharField())
    rows = memories.annotate(value=value).values_list("value").annotate(count=Count("*"))
    return dict(rows.order_by("-count", "value"))


def _statuses(chosen: str) -> list[Status]:
    if chosen == CURRENT:
        return [Status.ACTIVE, Status.PAUSED]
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


def _best_matches(reach: Reach, text: str) -> list[UUID]:
    matches = fallback.run_query(
        reach.namespace, text, lambda query: ranking.rank(reach, query, SEARCH_RESULTS)
    )
    matches.sort(key=lambda match: match.score, reverse=True)
    best_score = max((match.score for match in matches), default=0)
    floor = max(SEARCH_FLOOR, SHARE_OF_BEST * best_score)
    return [match.memory.pk for match in matches if match.score >= floor]


def _position_in(ids: list[UUID]) -> Func:
    array = Cast(Value(ids), ArrayField(UUIDField()))
    return Func(array, F("pk"), function="array_position", output_field=IntegerField())
