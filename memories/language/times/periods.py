"""The days that a message asks about: "next week", "in May", "yesterday"."""

from dataclasses import dataclass
from datetime import date

from memories.language import sentences
from memories.language.times import mentions
from memories.language.times.days import Period
from memories.language.times.mentions import Mention

MAX_PERIODS = 3
FEW_WORDS = 2


@dataclass(frozen=True)
class Asked:
    period: Period
    looks_back: bool  # At days that have gone by, so what was said on them may matter.
    is_all_that_is_asked: bool  # As in "what happened last week?", which names no subject.


def asked_about(text: str, today: date) -> list[Period]:
    """The likeliest first. An open "in May" gives both the last one and the coming one."""
    return [asked.period for asked in read(text, today)]


def read(text: str, today: date) -> list[Asked]:
    own_words = sentences.own_words(text)
    found: dict[Period, Asked] = {}
    for mention in mentions.find(own_words, today):
        if mention.recurs:
            continue
        is_all = mention.sentence.asks and len(mention.sentence.subject) <= FEW_WORDS
        for period in mention.periods:
            period = _stretched(period, mention, today)
            is_past_tense = mention.sentence.tense == "past" or "since" in mention.modifiers
            looks_back = period.last < today or (period.first <= today and is_past_tense)
            found.setdefault(period, Asked(period, looks_back, is_all))
    return list(found.values())[:MAX_PERIODS]


def _stretched(period: Period, mention: Mention, today: date) -> Period:
    if "since" in mention.modifiers and period.first <= today:
        return Period(period.first, today)
    if mention.is_an_end and period.last >= today:
        return Period(today, period.last)
    return period
