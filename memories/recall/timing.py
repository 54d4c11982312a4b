"""The memories that a message reaches only by asking about a time, or about the past."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from memories.language.times import periods
from memories.language.times.days import Period
from memories.models import Memory, Status
from memories.recall import ranking
from memories.recall.match import Match, Timely
from memories.recall.query import Query
from memories.recall.request import Request
from memories.search.finding import Reach

# What is dated no closer than this, as "in 2027" is, says little about any one week.
VAGUE_DAYS = 92
# How many come first for their date alone, when the message is about something besides the time.
LEADING = 12


def matches(reach: Reach, query: Query, request: Request, limit: int) -> list[Match]:
    """All of them are to be sent, if there is room. A memory may be listed twice."""
    # Others may not read what a shared layer no longer holds, and nobody "said" its entries.
    is_own = reach.namespace.is_personal
    found = []
    at = request.at
    times = request.times
    if not times and query.follows:
        times = periods.read(query.follows, at.date())
    for asked in times:
        found += _happening(reach, query, asked.period, limit)
        if is_own and asked.looks_back:
            found += _said(reach, query, asked, at, limit)
    if not any(asked.is_all_that_is_asked for asked in times):
        found = _leaving_room(found, limit)
    if is_own and request.is_about_the_past:
        found += _replaced(reach, query, limit)
    return found


def _leaving_room(found: list[Match], limit: int) -> list[Match]:
    """Or "what shall I get my mother this year?" would be given only the year's events."""
    places = max(min(LEADING, limit - 1), 1)
    found = sorted(found, key=lambda match: (match.timely, match.score), reverse=True)
    return found[:places] + [replace(match, timely=Timely.NO) for match in found[places:]]


def _replaced(reach: Reach, query: Query, limit: int) -> list[Match]:
    replaced = replace(reach, statuses=[Status.REPLACED], unexpired=False, once_in_use=True)
    about_them = replace(query, personal=1)
    found = [match for match in ranking.rank(replaced, about_them, limit) if match.is_relevant]
    return [replace(match, timely=Timely.HELD_BEFORE) for match in found[:1]] + found[1:]


def _happening(reach: Reach, query: Query, period: Period, limit: int) -> list[Match]:
    then = replace(reach, events_in=period)
    if reach.namespace.is_personal:
        statuses = [Status.ACTIVE, Status.EXPIRED]
        then = replace(then, statuses=statuses, unexpired=False, once_in_use=True)
    return [
        replace(match, timely=Timely.HAPPENS_THEN)
        for match in ranking.rank(then, query, limit)
        if not _is_vague(match.memory, period) and not _ended_before(match.memory, period)
    ]


def _is_vague(memory: Memory, period: Period) -> bool:
    if not memory.event_from or not memory.event_until:
        return True
    return Period(memory.event_from, memory.event_until).days > max(VAGUE_DAYS, period.days)


def _ended_before(memory: Memory, period: Period) -> bool:
    """Such as a plan that was called off by giving it an end, or an anniversary that has one."""
    if not memory.expires_at or not memory.has_ended:
        return False
    due = max(period.first, memory.event_from or period.first)
    # An end at midnight may be meant for the day that it begins, and in another zone.
    return memory.day_of(memory.expires_at + timedelta(hours=12)) < due


def _said(
    reach: Reach, query: Query, asked: periods.Asked, at: datetime, limit: int
) -> list[Match]:
    since = datetime.combine(asked.period.first, time(), at.tzinfo)
    before = datetime.combine(asked.period.last + timedelta(days=1), time(), at.tzinfo)
    found = []
    for match in ranking.rank(replace(reach, said_in=(since, before)), query, limit):
        if not match.is_relevant and not asked.is_all_that_is_asked:
            continue
        if match.memory.event_from:  # Its own date says where it belongs.
            found.append(match)
        else:
            found.append(replace(match, timely=Timely.SAID_THEN))
    return found
