"""The personal memories that a message would be given, but for their owner's own choices."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from functools import partial

from django.db.models import Q

from memories.language import messages
from memories.language.times import periods
from memories.models import ACCEPTED, Memory, Namespace, SiteSettings, Status
from memories.recall import fallback, ranking
from memories.recall.query import Query
from memories.search.finding import Reach
from policies.models import INSTRUCTION

MOST = 10


def find(
    namespace: Namespace, message: str, today: date, scopes: Collection[str], model: str
) -> dict[Memory, list[str]]:
    """With all that keeps each away: "paused", "scope" or "local_only"."""
    is_trusted = SiteSettings.trusts(model)
    found: dict[Memory, list[str]] = {}
    for memory in [*_matching(namespace, message, today), *_standing(namespace)]:
        obstacles = {
            "paused": memory.status == Status.PAUSED,
            "scope": memory.scope not in ("", *scopes),
            "local_only": memory.local_only and not is_trusted,
        }
        if any(obstacles.values()) and len(found) < MOST:
            found[memory] = [name for name, applies in obstacles.items() if applies]
    return found


def _matching(namespace: Namespace, message: str, today: date) -> list[Memory]:
    text = messages.text_of(message)
    if not text:
        return []
    reach = Reach(namespace, statuses=ACCEPTED)
    return fallback.run_query(namespace, text, partial(_found_by, reach, text, today))


def _found_by(reach: Reach, text: str, today: date, query: Query) -> list[Memory]:
    matches = []
    for period in periods.asked_about(text, today):
        matches += ranking.rank(replace(reach, events_in=period), query, MOST)
    matches += [match for match in ranking.rank(reach, query, MOST) if match.is_relevant]
    return [match.memory for match in matches]


def _standing(namespace: Namespace) -> list[Memory]:
    always_sent = Q(kind=INSTRUCTION) | Q(pinned=True)
    if namespace.profile:
        always_sent |= Q(in_profile=True)
    accepted = namespace.memories.filter(always_sent, status__in=ACCEPTED).order_by("created_at")
    return [memory for memory in accepted if not memory.has_ended]
