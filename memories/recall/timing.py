"""The memories that a message reaches only by asking about a time, or about the past."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from memories.language import past, periods
from memories.models import Status
from memories.recall import ranking
from memories.recall.query import Query
from memories.recall.ranking import Match, Timely
from memories.search.finding import Reach


def matches(reach: Reach, query: Query, text: str, at: datetime, limit: int) -> list[Match]:
    """All of them are relevant. A memory may be listed twice."""
    found = []
    for period in periods.asked_about(text, at.date()):
        found += _happening(reach, query, period, limit)
        if period.last < at.date():
            found += _said(reach, query, period, at, limit)
    if past.is_asked_about(text):
        replaced = replace(reach, statuses=[Status.REPLACED], unexpired=False)
        found += [match for match in ranking.rank(replaced, query, limit) if match.is_relevant]
    return found


def _happening(reach: Reach, query: Query, period: periods.Period, limit: int) -> list[Match]:
    statuses = [Status.ACTIVE, Status.EXPIRED]
    then = replace(reach, statuses=statuses, unexpired=False, events_in=period)
    return [
        replace(match, timely=Timely.HAPPENS_THEN) for match in ranking.rank(then, query, limit)
    ]


def _said(
    reach: Reach, query: Query, period: periods.Period, at: datetime, limit: int
) -> list[Match]:
    since = datetime.combine(period.first, time(), at.tzinfo)
    before = datetime.combine(period.last + timedelta(days=1), time(), at.tzinfo)
    found = ranking.rank(replace(reach, said_in=(since, before)), query, limit)
    return [replace(match, timely=Timely.SAID_THEN) for match in found if match.is_relevant]
