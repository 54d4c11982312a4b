"""The date of what a memory tells of, which is seldom the day on which it was said."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from memories.language.times import mentions
from memories.language.times.days import Period
from memories.language.times.mentions import Mention

# Two dates this close are taken for the ends of one thing, such as a flight out and one back.
ONE_EVENT_DAYS = 45
# Of what holds for longer, such as a passport that is "valid until May 2031", the end is the event.
LONGEST_STAY_DAYS = 92
# Which words name a time doesn't depend on the day, so any will do.
ANY_DAY = date(2000, 1, 1)


@dataclass(frozen=True)
class Event:
    period: Period
    yearly: bool = False  # A birthday or an anniversary.


def told_of(text: str, said_on: date) -> Event | None:
    found = [_event(mention, said_on) for mention in mentions.find(text, said_on, "future")]
    return united([event for event in found if event])


def wording(text: str) -> list[str]:
    """The words that name a time."""
    return [word for mention in mentions.find(text, ANY_DAY) for word in mention.wording]


def united(events: Sequence[Event]) -> Event | None:
    """One that spans them all if they are close, and otherwise the most exact."""
    if not events:
        return None
    most_exact = min(events, key=lambda event: event.period.days)
    others = [event for event in events if not event.period.overlaps(most_exact.period)]
    periods = [event.period for event in (most_exact, *others)]
    whole = Period(min(one.first for one in periods), max(one.last for one in periods))
    if not others or most_exact.yearly or whole.days > ONE_EVENT_DAYS:
        return most_exact
    return Event(whole)


def _event(mention: Mention, said_on: date) -> Event | None:
    period = mention.periods[0]
    cues = mention.sentence.cues
    if _may_have_the_month_first(mention):
        return None  # A wrong date is worse than none.
    has_a_month = mention.has("month", "date", "short")
    if "yearly" in cues and (has_a_month or period.days == 1) and period.days <= 31:
        return Event(period, yearly=True)
    if mention.recurs:
        return None
    has_a_date = has_a_month or mention.has("day")
    is_a_working_week = mention.comes_round and mention.is_range and not has_a_date
    if is_a_working_week:
        return None
    if mention.is_an_end and 0 <= (period.last - said_on).days < LONGEST_STAY_DAYS:
        return Event(Period(said_on, period.last))
    return Event(period)


def _may_have_the_month_first(mention: Mention) -> bool:
    for phrase in mention.phrases:
        for readings in phrase.found.all("date") + phrase.found.all("short"):
            if len({month for _, month, _ in readings if month <= 12}) > 1:
                return True
    return False
