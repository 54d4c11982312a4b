"""Reads dates as programs and people write them, without guessing between day and month."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import regex
from dateutil import parser
from django.utils import timezone

from memories.errors import RefusedError

NO_DATE = regex.compile(
    r"|-+|–|—|\?|0|#?n/?a|null|none|never|(?:date )?unknown(?: date)?|no date|undated", regex.I
)
NUMBER = regex.compile(r"[0-9]+(?:\.[0-9]+)?(?:e\+?[0-9]+)?", regex.IGNORECASE)
YEAR_LAST = regex.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
ZONE_OFFSET = regex.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?")
EAST_ASIAN = regex.compile(r"^(\d{4})[年년] ?(\d+)[月월] ?(\d+)[日일]")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
# Noon is on the same day in nearly every time zone. This year gets a date that names none refused.
UNSTATED = datetime(4, 1, 1, 12)  # noqa: DTZ001
MAX_CHARS = 80


class Dates:
    def __init__(self, values: Iterable[tuple[str, Any]] = (), order: str = "") -> None:
        """`values` are all of one file's dates, by place.

        A 31/01 among them settles how 01/02 is meant.
        """
        found = []
        for place, value in values:
            if match := YEAR_LAST.search(str(value)[:MAX_CHARS]):
                found.append((place, match))
        order = order or _order_shown(match for _, match in found)
        for place, match in found:
            if not order and _is_ambiguous(match):
                raise RefusedError(
                    f"{place}: {match[0]} could have the day or the month first. "
                    "Choose the date order (day-first or month-first), "
                    "or write dates as 2024-03-10."
                )
        self.day_first = order != "month-first"

    def read(self, value: Any) -> datetime | None:
        if value is None:
            return None
        text = " ".join(str(value).split())
        if NO_DATE.fullmatch(text):
            return None
        with suppress(ValueError, ArithmeticError, OSError):
            moment = self._parse(text)
            moment.utcoffset()  # Raises for one of a day or more.
            if 1900 < moment.year < 9000:
                return _aware(moment)
        raise RefusedError("Its date can't be read. Write it as 2024-03-10 or 2024-03-10 14:30.")

    def said_at(self, value: Any) -> datetime | None:
        """Today's noon may not have come yet, and a future memory would outrank its correction."""
        moment = self.read(value)
        now = timezone.now()
        if moment and now < moment < now + timedelta(days=1):
            return now
        return moment

    def _parse(self, text: str) -> datetime:
        if len(text) > MAX_CHARS:
            raise ValueError
        if _is_serial_number(text):
            return _from_number(text)
        text = EAST_ASIAN.sub(r"\1-\2-\3", text)
        text = ZONE_OFFSET.sub(r"\1", text)
        day_first = self.day_first and bool(YEAR_LAST.search(text))
        return parser.parse(text, default=UNSTATED, dayfirst=day_first, tzinfos=_offset)


def is_past(value: Any) -> bool:
    """False for what is no date at all."""
    with suppress(RefusedError):
        moment = Dates([("", value)]).said_at(value)
        return bool(moment and moment <= timezone.now())
    return False


def _order_shown(dates: Iterable[regex.Match[str]]) -> str:
    """Blank if no date settles it, or if they disagree."""
    shown = set()
    for match in dates:
        first = int(match[1])
        second = int(match[3])
        if second <= 12 < first:
            shown.add("day-first")
        elif first <= 12 < second:
            shown.add("month-first")
    if len(shown) != 1:
        return ""
    return shown.pop()


def _is_ambiguous(match: regex.Match[str]) -> bool:
    first, separator, second = match.groups()
    if separator == ".":
        return False  # Nobody writes the month first with dots.
    numbers = {int(first), int(second)}
    return len(numbers) == 2 and max(numbers) <= 12


def _aware(moment: datetime) -> datetime:
    if moment.tzinfo:
        return moment
    return timezone.make_aware(moment)


def _is_serial_number(text: str) -> bool:
    """A count of days or seconds, where 2024 and 20240310 are dates as written."""
    if regex.fullmatch(r"\d{5}\.\d+", text):
        return True
    return bool(NUMBER.fullmatch(text)) and len(text) not in (4, 8)


def _from_number(text: str) -> datetime:
    number = float(text)
    counts_days = 20_000 < number < 80_000
    if counts_days:
        if number.is_integer():
            number += 0.5  # Noon.
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 24 * 3600))
    # A spreadsheet's 1.71E+09 has lost months.
    is_rounded = regex.fullmatch(r"[\d.]{1,9}[eE].*", text)
    if is_rounded or not 1e8 < number < 1e20:
        raise ValueError
    while number > 1e11:  # Milliseconds, microseconds or nanoseconds.
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError  # Such as CST, which names several zones.
    return seconds
