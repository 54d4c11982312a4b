"""Whether a direction is given for a while only, as with "until Friday" or "for now"."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

import regex

from memories.language import examples, words
from memories.language.instructions import directions
from memories.language.times import mentions
from memories.language.times.events import ANY_DAY
from memories.language.times.mentions import Mention
from memories.language.word_lists import set_of

# These may stand between a time and the start or the end of its sentence.
PADDING = set_of("just only please pls thanks ok and but so nur bitte solo juste только , . ! :")
LASTING = set_of("for fur por para pour на")
ENDING = set_of("until till til through thru throughout during wahrend durante pendant")
STARTING = set_of("from starting beginning since after ab desde partir с")
ONWARDS = set_of("on onward onwards forward an")
# The reader of times knows "the next two weeks", but no bare length of time.
LENGTH = regex.compile(
    r"\bfor (?:(?P<one>an?|one) |(?=(?:\d+|two|three|four|five|six|seven|eight|nine|ten) ))"
    r"(?=(?:\w+ )?(?:day|week|month)s?\b)",
    regex.IGNORECASE,
)
UNDATED = (
    r"for (?:the next|the coming|an?|one|two|three|\d+) (?:\w+ ){0,2}"
    r"(?:minute|hour|day|week|month|message)s?"
    r"|for (?:a|the) (?:while|bit|moment|time being)|temporarily|until further notice"
)


@dataclass(frozen=True)
class Limit:
    last_day: date
    rest: str  # The direction's other words.


def dated(text: str, today: date) -> Limit | None:
    for mention in mentions.find(LENGTH.sub(_as_the_next, text), today, "future"):
        tokens = mention.sentence.tokens
        before = tokens[: mention.start]
        after = tokens[mention.end :]
        period = mention.periods[0]
        if period.last >= today and _is_a_limit(mention, before, after, today, text):
            rest = [word for word in (*before, *after) if word not in PADDING | LASTING | ENDING]
            return Limit(period.last, " ".join(rest))
    return None


def _as_the_next(length: regex.Match[str]) -> str:
    if length["one"]:
        return "for the next 1 "
    return "for the next "


def _is_a_limit(
    mention: Mention, before: Sequence[str], after: Sequence[str], today: date, text: str
) -> bool:
    """As against a time that it starts at, or that it speaks of: "always use today's date"."""
    if "until" in mention.modifiers or ENDING & {*before[-1:], *mention.wording}:
        return True
    is_a_start = STARTING.intersection(before[-2:]) or ONWARDS.intersection(after[:1])
    if is_a_start or directions.is_marked(text):
        return False
    period = mention.periods[0]
    if (PADDING | LASTING).issuperset(before):
        return not mention.recurs
    return PADDING.issuperset(after) and period.first <= today


def is_undated(text: str) -> bool:
    """Whether it opens or ends with a limit such as "in this chat" or "for the next hour"."""
    return bool(_undated().search(words.fold(text)))


@cache
def _undated() -> regex.Pattern[str]:
    listed = map(words.fold, examples.read("directions")["limit"])
    limit = rf"(?:\L<listed>|{UNDATED})"
    opening = rf"^(?:\L<padding>\W+)*{limit}\b"
    closing = rf"\b{limit}(?:\W+\L<padding>)*\W*$"
    return regex.compile(f"{opening}|{closing}", listed=list(listed), padding=PADDING)


def without(text: str) -> str:
    """What it asks for, for however long."""
    if limit := dated(text, ANY_DAY):
        return limit.rest
    return text
