"""Reads a time as Takeout's HTML writes it: in the account's language, and a zone by its name."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache

from babel.dates import format_date, get_month_names
from django.utils.timezone import get_default_timezone

# Those of Google's languages whose dates name the month. The others number it.
LANGUAGES = (
    *("en", "en_GB", "fr", "fr_CA", "es", "es_419", "pt", "it", "nl", "sv", "da", "nb", "pl", "sl"),
    *("hr", "hu", "ro", "ru", "uk", "el", "tr", "he", "fa", "hi", "bn", "ta", "te", "mr", "gu"),
    *("kn", "ml", "ur", "th", "id", "ms", "et", "lv", "ca", "sw", "fil", "de"),
)
# Hours ahead of UTC. Of the zones that share a name, the one that most accounts are in.
ZONES = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT HNP",
    -7: "MST PDT HAP",
    -6: "CST MDT",
    -5: "EST CDT HNE COT PET",
    -4: "EDT AST HAE CLT VET",
    -3: "BRT ART ADT CLST",
    0: "UTC GMT WET WEZ Z",
    1: "CET MEZ BST WEST WESZ WAT SEČ",
    2: "CEST MESZ EET OEZ SAST CAT SELČ",
    3: "EEST OESZ MSK EAT IDT TRT",
    4: "GST",
    5: "PKT",
    5.5: "IST",
    7: "WIB ICT",
    8: "SGT HKT PHT MYT AWST WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
HOURS_AHEAD = {name: hours for hours, names in ZONES.items() for name in names.split()}
MAX_CHARS = 70
THAI_YEARS_AHEAD = 543
CLOCK = re.compile(r"(?<![\d.:])(\d\d?)(?:[:.]|\sh\s)(\d\d)(?:[:.]|\smin\s)(\d\d)(?!\d)(?:\ss\b)?")
YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
OFFSET = re.compile(r"(?:GMT|UTC|غرينتش|Гринуич)?\s?([+−-])(\d\d?)(?:[:.]?(\d\d))?")
ZONE_NAME = re.compile(r"\b(?![AP]M\b|PTG\b|PG\b)[A-ZČ]{1,5}\b")
AFTERNOON = re.compile(r"\b(?:p\.?\s?m|μ\.μ|ptg|م)\b|오후|下午|中午|傍晚|晚上|午後", re.IGNORECASE)
MORNING = re.compile(r"\b(?:a\.?\s?m|π\.μ|pg|ص)\b|오전|上午|清晨|凌晨|午夜|午前", re.IGNORECASE)


def looks_like_one(text: str) -> bool:
    return len(text) <= MAX_CHARS and bool(CLOCK.search(text) and YEAR.search(text))


def read(text: str) -> datetime | None:
    clock = CLOCK.search(text)
    if not clock:
        return None
    before, after = text[: clock.start()], text[clock.end() :]
    hour, minute, second = map(int, clock.groups())
    if AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif MORNING.search(text):
        hour %= 12
    written = before
    if not YEAR.search(before):  # In Vietnamese, the day comes last.
        written = OFFSET.sub("", after)
    with suppress(ValueError):
        day = _day(written)
        local = datetime(day.year, day.month, day.day, hour, minute, second)  # noqa: DTZ001
        return local.replace(tzinfo=_zone(before, after, local))
    return None


@lru_cache(maxsize=100)
def _day(text: str) -> date:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    year = max(numbers, default=0)
    others = [number for number in numbers if number != year]
    is_year_first = numbers[:1] == [year]
    if year > 2400:
        year -= THAI_YEARS_AHEAD
    if not 2000 <= year < 2400 or len(others) not in (1, 2):
        raise ValueError
    if len(others) == 1:
        return _with_named_month(text, year, others[0])
    if is_year_first:
        return date(year, others[0], others[1])
    return date(year, others[1], others[0])  # No language of Google's numbers the month first.


def _with_named_month(text: str, year: int, day: int) -> date:
    """Languages share names: "lip" is July in Polish and June in Croatian. Their dots differ."""
    found = []
    for language in LANGUAGES:
        for name, month in _months(language).items():
            if name in _plain(text):
                with suppress(ValueError):
                    candidate = date(year, month, day)
                    if text.startswith(format_date(candidate, locale=language)):
                        return candidate
                    found.append((len(name), candidate))
    return max(found, key=lambda pair: pair[0])[1]


@cache
def _months(language: str) -> dict[str, int]:
    names = get_month_names("abbreviated", locale=language)
    return {_plain(name): month for month, name in names.items()}


def _plain(text: str) -> str:
    return text.casefold().replace(".", "")


def _zone(before: str, after: str, local: datetime) -> tzinfo:
    """The site's own settles a name such as IST, and stands in for one that is not known."""
    if offset := OFFSET.search(after):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if offset[1] != "+":
            ahead = -ahead
        return timezone(ahead)
    site = get_default_timezone()
    name = "".join(ZONE_NAME.findall(after)[-1:])
    if name == "CST" and "年" in before:
        return timezone(timedelta(hours=8))
    if name in HOURS_AHEAD and name != site.tzname(local):
        return timezone(timedelta(hours=HOURS_AHEAD[name]))
    return site
