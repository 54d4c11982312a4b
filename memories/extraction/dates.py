"""Pins down the relative dates that an LLM, or a quoted sentence, leaves in a memory.

A wrong date is worse than none, so a word in doubtful company is left alone.
"""

from datetime import date, timedelta
from itertools import dropwhile

import regex

from memories.language.word_lists import set_of

# "Morgen" and "mañana" also mean morning, and "hier" is German for here.
NAMED_DAYS = {
    -2: "the day before yesterday, day before yesterday, vorgestern, anteayer, antes de ayer, "
    "avant-hier, avant hier, anteontem, antes de ontem, позавчера",
    -1: "yesterday, last night, gestern, ayer, ontem, вчера",
    0: "today, tonight, heute, hoy, hoje, aujourd'hui, aujourd’hui, сегодня",
    1: "tomorrow, demain, amanhã, завтра",
    2: "the day after tomorrow, day after tomorrow, übermorgen, pasado mañana, après-demain, "
    "après demain, apres-demain, apres demain, depois de amanhã, послезавтра",
}
DAYS_AHEAD = {name: days for days, names in NAMED_DAYS.items() for name in names.split(", ")}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COUNTS = {"a": 1} | {word: count for count, word in enumerate(NUMBERS, start=1)}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
DIRECTIONS = {"from": 1, "after": 1, "before": -1, "ago": -1}
RELATIVE = regex.compile(
    # Not inside a longer word, a possessive, an address or code, and not dated already.
    r"(?<![\w'’\"“«`./#@-])"
    r"(?:(?P<count>[0-9]{1,3}|\L<counts>) (?P<unit>\L<units>)s? (?P<direction>\L<directions>) )?"
    r"(?P<day>\L<days>)(?![\w(/-]|['’.]\w| \(|,? \d{4}-)",
    regex.IGNORECASE,
    counts=list(COUNTS),
    units=list(DAYS_IN),
    directions=list(DIRECTIONS),
    days=list(DAYS_AHEAD),
)


# Beside one of these, another day is meant: "a month from today", "heute in einer Woche".
PERIODS = set_of("""
    day days week weeks fortnight month months year years
    monday tuesday wednesday thursday friday saturday sunday
    tag tage tagen woche wochen monat monate monaten jahr jahre jahren
    día días dia dias semana semanas mes mês meses año años ano anos ocho quince oito
    jour jours semaine semaines mois an ans huit quinze
    день дня дней неделя неделю недели недель месяц месяца месяцев год года лет
""")
JOINING = set_of("from and ab von a à de desde partir compter contar от с назад")
SHIFTING = set_of("in vor hace hizo hará en em a faz fez há dans il ça cela через")
# After one of these it is no single day: "the cars of tomorrow", "my last night in Rome".
BLURRING = set_of("""
    of no the a my our your his her their every after before ago than like
    von nach vor de del después antes depois apres après avant после
""")
STARTING = ("as of", "end of", "partir de")
# These make a rate or a stretch of what follows: "twice a week from today", "for ten days".
MEASURING = set_of("""
    for next first within about around or to half once twice times hours
    twenty thirty forty fifty sixty seventy eighty ninety
""")
NEARBY_CHARS = 60


def resolve(text: str, said_on: date) -> str:
    """Adds the date and keeps the word, which suits any language: "yesterday (2024-03-09)"."""

    def with_date(match: regex.Match[str]) -> str:
        before = text[max(match.start() - NEARBY_CHARS, 0) : match.start()]
        after = text[match.end() : match.end() + NEARBY_CHARS]
        if _is_a_name(match["day"], before, after) or _is_in_doubt(match, before, after):
            return match[0]
        try:
            return f"{match[0]} ({said_on + timedelta(days=_days_ahead(match))})"
        except (KeyError, ValueError, OverflowError):  # A Turkish İ, or the calendar's end.
            return match[0]

    return RELATIVE.sub(with_date, text)


def _days_ahead(match: regex.Match[str]) -> int:
    days = DAYS_AHEAD[match["day"].casefold()]
    if not match["count"]:
        return days
    count, unit, direction = map(str.casefold, match.group("count", "unit", "direction"))
    return days + int(COUNTS.get(count, count)) * DAYS_IN[unit] * DIRECTIONS[direction]


def _is_a_name(day: str, before: str, after: str) -> bool:
    """As the song Yesterday, or Tomorrow Never Dies."""
    if day.islower() or day.isupper():
        return False
    opens_a_sentence = before.rstrip(" ")[-1:] in ("", *".!?:\n")
    if not opens_a_sentence or not day[1:].islower():
        return True
    following = after.split()[:2]
    return len(following) == 2 and all(word.istitle() and len(word) > 1 for word in following)


def _is_in_doubt(match: regex.Match[str], before: str, after: str) -> bool:
    # Nearest first. A word keeps its punctuation, so none counts from beyond a comma.
    earlier = before.casefold().split()[::-1]
    later = [word.rstrip(".,;!?") for word in after.casefold().split()[:5]]
    if after.startswith(" ") and _is_shifted(later):
        return True
    if next(dropwhile(JOINING.__contains__, earlier), "") in PERIODS:
        return True
    if match["count"]:
        return _is_measured(earlier)
    is_blurred = not BLURRING.isdisjoint(earlier[:1])
    return is_blurred and " ".join(earlier[1::-1]) not in STARTING


def _is_shifted(later: list[str]) -> bool:
    """As in "tomorrow week", "demain en huit" and "hoy en día"."""
    if SHIFTING.isdisjoint(later[:1]):
        return not PERIODS.isdisjoint(later[:1])
    return not PERIODS.isdisjoint(later)


def _is_measured(earlier: list[str]) -> bool:
    has_an_amount = any(word in NUMBERS or any(map(str.isdigit, word)) for word in earlier[:2])
    return has_an_amount or not MEASURING.isdisjoint(earlier[:1])
