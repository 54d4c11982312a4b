"""Lists and searches memories for a person who is looking through them."""

import re
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import CharField, Count, F, Func, IntegerField, Q, QuerySet, UUIDField, Value
from django.db.models.functions import Cast

from memories.access import Caller
from memories.models import Memory, Status
from memories.recall import ranking
from memories.recall.query import Query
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
    lookups = {
        "kind": filters.kind,
        "tags__contains": filters.tag and [filters.tag.casefold()],
        "scope": filters.scope,
        "pinned": filters.pinned,
        "at__date__gte": filters.since,
        "at__date__lte": filters.until,
    }
    statuses = [Status.ACTIVE, Status.PAUSED] if filters.status == CURRENT else [Status(filters.status)]
    memories = caller.memories().filter(namespace=namespace, status__in=statuses)
    memories = memories.filter(**{lookup: value for lookup, value in lookups.items() if value not in (None, "")})
    if not (text := filters.q.strip()):
        return memories.order_by("-at", "-created_at", "pk")
    matches = ranking.rank(Reach(namespace, statuses, unexpired=False), Query.of(text), SEARCH_RESULTS)
    floor = max([SEARCH_FLOOR, *(SHARE_OF_BEST * match.score for match in matches)])
    best = [match.memory.pk for match in sorted(matches, key=lambda match: -match.score) if match.score >= floor]
    # The plain text match finds a word that is still being typed.
    typed = Q(content__icontains=text) | Q(title__icontains=text)
    tagged = Q(tags__contains=[text.casefold().lstrip("#")])
    found = memories.filter(Q(pk__in=best) | typed | tagged)
    found = found.alias(plainly=tagged | (typed & Q(content__iregex=rf"\m{re.escape(text)}")))
    return found.order_by("-plainly", _position_in(best).asc(nulls_last=True), "-at", "pk")


def counts(memories: QuerySet[Memory], field: str) -> dict[str, int]:
    """How many of the memories have each value of a field, such as kind or tags. The most common come first."""
    value = Func(F(field), function="unnest", output_field=CharField()) if field == "tags" else F(field)
    rows = memories.annotate(value=value).values_list("value").annotate(count=Count("*")).order_by("-count", "value")
    return dict(rows)


def _position_in(ids: list[UUID]) -> Func:
    array = Cast(Value(ids), ArrayField(UUIDField()))
    return Func(array, F("pk"), function="array_position", output_field=IntegerField())
