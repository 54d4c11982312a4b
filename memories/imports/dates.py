"""Reads dates as programs and people write them, without guessing between day and month."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

import regex
from dateutil import parser
from django.utils import timezone

from memories.errors import RefusedError

NO_DATE = regex.compile(r"|-+|–|—|\?|0|#?n/?a|null|none|never|(?:date )?unknown(?: date)?|no date|undated", regex.I)
NUMBER = regex.compile(r"[0-9]+(?:\.[0-9]+)?(?:e\+?[0-9]+)?", regex.IGNORECASE)
YEAR_LAST = regex.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
ZONE_OFFSET = regex.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
# Noon is on the same day in nearly every time zone. This year gets a date that names none refused.
UNSTATED = datetime(4, 1, 1, 12)  # noqa: DTZ001
MAX_CHARS = 80


class Dates:
    def __init__(self, values: Iterable[tuple[str, Any]] = (), order: str = "") -> None:
        """`values` are all of one file's dates, by place. A 31/01 among them settles how 01/02 is meant."""
        found = [(place, match) for place, value in values if (match := YEAR_LAST.search(str(value)[:MAX_CHARS]))]
        shown = {"day-first" for _, match in found if int(match[1]) > 12 >= int(match[3])}
        shown |= {"month-first" for _, match in found if int(match[3]) > 12 >= int(match[1])}
        if not order and len(shown) == 1:
            [order] = shown
        for place, match in found:
            first, second = int(match[1]), int(match[3])
            # Nobody writes the month first with dots.
            if not order and match[2] != "." and first != second and max(first, second) <= 12:
                raise RefusedError(
                    f"{place}: {match[0]} could have the day or the month first. "
                    "Choose the date order (day-first or month-first), or write dates as 2024-03-10."
                )
        self.day_first = order != "month-first"

    def read(self, value: Any) -> datetime | None:
        text = "" if value is None else " ".join(str(value).split())
        if NO_DATE.fullmatch(text):
            return None
        try:
            moment = self._parse(text)
            moment.utcoffset()  # Raises for one of a day or more.
            if 1900 < moment.year < 9000:
                return moment if moment.tzinfo else timezone.make_aware(moment)
        except (ValueError, ArithmeticError, OSError):
            pass
        raise RefusedError("Its date can't be read. Write it as 2024-03-10 or 2024-03-10 14:30.")

    def said_at(self, value: Any) -> datetime | None:
        """Today's noon may not have come yet, and a memory from the future would outrank its own correction."""
        moment, now = self.read(value), timezone.now()
        return now if moment and now < moment < now + timedelta(days=1) else moment

    def _parse(self, text: str) -> datetime:
        if len(text) > MAX_CHARS:
            raise ValueError
        if (NUMBER.fullmatch(text) and len(text) not in (4, 8)) or regex.fullmatch(r"\d{5}\.\d+", text):
            return _from_number(text)
        text = ZONE_OFFSET.sub(r"\1", regex.sub(r"^(\d{4})[年년] ?(\d+)[月월] ?(\d+)[日일]", r"\1-\2-\3", text))
        day_first = self.day_first and bool(YEAR_LAST.search(text))
        return parser.parse(text, default=UNSTATED, dayfirst=day_first, tzinfos=_offset)


def _from_number(text: str) -> datetime:
    number = float(text)
    if 20_000 < number < 80_000:
        return SPREADSHEET_EPOCH + timedelta(seconds=round((number if number % 1 else number + 0.5) * 24 * 3600))
    # A spreadsheet's 1.71E+09 has lost months.
    if not 1e8 < number < 1e20 or regex.fullmatch(r"[\d.]{1,9}[eE].*", text):
        raise ValueError
    while number > 1e11:  # Milliseconds, microseconds or nanoseconds.
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError  # Such as CST, which names several zones.
    return seconds
