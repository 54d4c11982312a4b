"""Works out which days one phrase of `time_words.toml` means."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from memories.language.times import days
from memories.language.times.days import Period
from memories.language.times.phrases import Found

SHIFTS = {
    "third_last": -3,
    "before_last": -2,
    "last": -1,
    "this": 0,
    "next": 1,
    "after_next": 2,
    "third_next": 3,
}
THIRDS = ("early", "mid", "late")
DIRECTIONS = {"ahead": 1, "later": 1, "lasting": 1, "coming": 1, "ago": -1, "recent": -1}
# Far enough to reach a 29 February.
CYCLES = range(-4, 5)
# "I signed up for it in May", said in June, is about the May that has just been.
JUST_GONE_DAYS = 60


@dataclass(frozen=True, eq=False)
class Phrase:
    role: str
    unit: str
    found: Found

    @classmethod
    def of(cls, found: Found) -> "Phrase":
        role, _, unit = found.roles[0].partition(" ")
        return cls(role, unit or "".join(found.all("unit")), found)

    def has(self, *slots: str) -> bool:
        return any(name in slots for name, _ in self.found.values)

    @property
    def names_a_time(self) -> bool:
        return self.role in ("named", *SHIFTS) or bool(self.unit)

    @property
    def comes_round(self) -> bool:
        """As "Friday" and "2 May" do, unlike "next Friday" and "2 May 2027"."""
        return self.role == "named" and not self.has("year", "date")

    @property
    def count(self) -> int:
        return DIRECTIONS[self.role] * next(iter(self.found.all("count")), 1)


def periods_of(phrase: Phrase, today: date, tense: str) -> list[Period]:
    """What it may mean, the likeliest first."""
    if phrase.role in THIRDS:
        return [days.third_of(days.around(today, phrase.unit), phrase.role)]
    if phrase.role in ("coming", "recent"):
        return [_stretch(phrase, today)]
    if phrase.role in DIRECTIONS:
        return [days.around(days.moved(today, phrase.unit, phrase.count), phrase.unit)]
    if phrase.role == "named":
        return _named(phrase, today, tense)
    if phrase.unit not in ("", "weekend") and not phrase.has("weekday"):
        return [days.around(days.moved(today, phrase.unit, SHIFTS[phrase.role]), phrase.unit)]
    return _shifted(phrase, today, tense)


def _stretch(phrase: Phrase, today: date) -> Period:
    other_end = days.moved(today, phrase.unit or "week", phrase.count)
    return Period(*sorted([today, other_end]))


def _named(phrase: Phrase, today: date, tense: str) -> list[Period]:
    if phrase.has("date"):
        return sorted(set(occurrences(phrase, today)), key=lambda period: period.days_from(today))
    if not phrase.comes_round:
        return occurrences(phrase, today)
    found = occurrences(phrase, today)
    if tense == "arranged" and phrase.has("month", "short"):
        [last] = _by_tense(found, today, "past", is_weekday=False)
        if last.days_from(today) <= JUST_GONE_DAYS:
            return [last]
    return _by_tense(found, today, tense, is_weekday=_is_weekday(phrase))


def _is_weekday(phrase: Phrase) -> bool:
    return phrase.has("weekday") and not phrase.has("day")


def _by_tense(found: list[Period], today: date, tense: str, *, is_weekday: bool) -> list[Period]:
    begun = [period for period in found if period.first <= today]
    unfinished = [period for period in found if period.last >= today]
    coming = unfinished[:1]
    if is_weekday and begun[-1].first == today:  # Whoever means today mostly says so.
        coming = [unfinished[1], begun.pop()]
    if tense == "past":
        return begun[-1:]
    if tense in ("future", "arranged"):
        return coming
    if is_weekday:
        return [*coming, *begun[-1:]]
    return sorted({*coming, *begun[-1:]}, key=lambda period: period.days_from(today))


def _shifted(phrase: Phrase, today: date, tense: str) -> list[Period]:
    """A weekday, a weekend or a month, with "this", "next" or "last"."""
    found = occurrences(phrase, today)
    shift = SHIFTS[phrase.role]
    if shift == 0 and phrase.unit != "week":
        chosen = _by_tense(found, today, tense or "future", is_weekday=False)
        of_this_year = [period for period in found if period.first.year == today.year]
        if phrase.has("month") and not tense:
            return list(dict.fromkeys(of_this_year + chosen))
        return chosen
    if shift >= 0:
        nearest = [period for period in found if period.first > today][shift - 1]
    else:
        nearest = [period for period in found if period.last < today][shift]
    if phrase.has("month"):
        return [nearest]
    # On a Wednesday, "next Friday" is in two days for some people, and in nine for others.
    week = days.around(days.moved(today, "week", shift), "week")
    [of_that_week] = filter(week.overlaps, found)
    if phrase.unit == "week":
        return [of_that_week]
    if phrase.unit == "weekend":
        return list(dict.fromkeys([of_that_week, nearest]))
    return list(dict.fromkeys([nearest, of_that_week]))


def occurrences(phrase: Phrase, near: date) -> list[Period]:
    """Every time that what it names comes round, some way before and after that day."""
    found = []
    for year, month, first, last in _dates(phrase, near):
        with suppress(ValueError):  # No such day.
            if first and last:
                found.append(Period(*sorted([date(year, month, first), date(year, month, last)])))
            else:
                found.append(days.around(date(year, month, 1), "month"))
    if phrase.has("date", "short", "month", "day"):
        return sorted(found)
    if phrase.has("year"):
        return [days.around(date(year, 1, 1), "year") for year in phrase.found.all("year")]
    monday = days.around(near, "week").first
    mondays = [monday + timedelta(weeks=cycle) for cycle in CYCLES]
    if not phrase.has("weekday"):
        return [days.around(day, "weekend") for day in mondays]
    [weekday] = phrase.found.all("weekday")
    return [days.around(day + timedelta(days=weekday), "day") for day in mondays]


def _dates(phrase: Phrase, near: date) -> Iterator[tuple[int, int, int | None, int | None]]:
    """The year, the month, and the first and last day in it."""
    years = phrase.found.all("year") or [near.year + cycle for cycle in CYCLES]
    named_days = phrase.found.all("day") or [None]
    for readings in phrase.found.all("date") + phrase.found.all("short"):
        for given_year, month, day in readings:
            if given_year:
                yield given_year, month, day, day
            elif day:
                yield from ((year, month, day, day) for year in years)
    for month in phrase.found.all("month"):
        yield from ((year, month, named_days[0], named_days[-1]) for year in years)
    if phrase.has("day") and not phrase.has("month"):
        for cycle in CYCLES:
            other = days.moved(near, "month", cycle)
            yield other.year, other.month, named_days[0], named_days[-1]
