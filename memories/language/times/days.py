"""Stretches of the calendar. A week runs from Monday to Sunday."""

from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

SATURDAY = 5
STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "weekend": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}


@dataclass(frozen=True, order=True)
class Period:
    """Both days belong to it."""

    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def days_from(self, day: date) -> int:
        return max((self.first - day).days, (day - self.last).days, 0)


def around(day: date, unit: str) -> Period:
    """The week, month or year that holds the day, or the weekend of its week."""
    monday = day - timedelta(days=day.weekday())
    match unit:
        case "week" | "fortnight":
            return Period(monday, monday + timedelta(days=6))
        case "weekend":
            return Period(monday + timedelta(days=SATURDAY), monday + timedelta(days=6))
        case "month":
            return Period(day.replace(day=1), day + relativedelta(day=31))
        case "year":
            return Period(date(day.year, 1, 1), date(day.year, 12, 31))
    return Period(day, day)


def moved(day: date, unit: str, count: int) -> date:
    return day + STEPS[unit] * count


def third_of(period: Period, which: str) -> Period:
    """The "early", "mid" or "late" part of a month or a year. Anything shorter stays whole."""
    if period == around(period.first, "month"):
        third = relativedelta(days=10)
    elif period == around(period.first, "year"):
        third = relativedelta(months=4)
    else:
        return period
    first = period.first + third * ("early", "mid", "late").index(which)
    if which == "late":
        return Period(first, period.last)
    return Period(first, first + third - timedelta(days=1))
