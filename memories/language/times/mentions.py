"""Puts a sentence's phrases together into the times that it mentions.

"Tuesday", "of" and "next week" are one mention, and so are "3 May", "to" and "2 June".
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta

from memories.language.times import days, plans, reckoning, time_words
from memories.language.times.days import Period
from memories.language.times.phrases import Found
from memories.language.times.reckoning import THIRDS, Phrase
from memories.language.times.time_words import Sentence

STRETCHES = ("since", "until")
OFFSETS = ("later", "ahead", "ago")
MAX_PHRASES = 40


@dataclass
class Mention:
    sentence: Sentence
    phrases: list[Phrase]  # Those that name a time.
    modifiers: list[str] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)  # What it may mean, the likeliest first.
    is_range: bool = False
    lengths: list[Phrase] = field(default_factory=list)  # "For two weeks", beside its first day.

    @property
    def start(self) -> int:
        return self.phrases[0].found.start

    @property
    def end(self) -> int:
        return self.phrases[-1].found.end

    @property
    def comes_round(self) -> bool:
        return all(phrase.comes_round for phrase in self.phrases)

    @property
    def recurs(self) -> bool:
        return self.comes_round and "every" in self.sentence.cues

    def has(self, *slots: str) -> bool:
        return any(phrase.has(*slots) for phrase in self.phrases)

    @property
    def wording(self) -> list[str]:
        named = self.phrases + self.lengths
        return [word for phrase in named for word in self.sentence.wording(phrase.found)]

    @property
    def is_an_end(self) -> bool:
        """As in "away until Friday", but not in "put off until Friday"."""
        return "until" in self.modifiers and not plans.is_moved_to(self.sentence, self.start)


def find(text: str, today: date, usual_tense: str = "") -> list[Mention]:
    """`usual_tense` holds for a sentence that shows none."""
    found = []
    for readings in time_words.readings(text):
        for sentence in readings:
            with suppress(OverflowError, ValueError):  # Beyond the calendar's ends.
                if mentions := _in_sentence(sentence, today, sentence.tense or usual_tense):
                    found += mentions
                    break
    return found


def _in_sentence(sentence: Sentence, today: date, tense: str) -> list[Mention]:
    mentions: list[Mention] = []
    for mention, is_joined in _groups(sentence):
        mention.periods = _periods(mention, today, tense)
        if not mention.periods:
            continue
        if mentions and _was_moved(sentence, mentions[-1].start, mention.start):
            mentions[-1] = mention
        elif is_joined and mentions:
            mentions[-1] = _range(mentions[-1], mention, today)
        else:
            mentions.append(mention)
    return [mention for mention in mentions if not _is_a_look_alike(mention)]


def _was_moved(sentence: Sentence, old: int, new: int) -> bool:
    """As in "moved from Thursday to Friday"."""
    return plans.is_moved_from(sentence, old) and plans.is_moved_to(sentence, new)


def _groups(sentence: Sentence) -> Iterator[tuple[Mention, bool]]:
    """Each run of phrases that names one time, and whether it ends a range that the last began."""
    for run in _runs(sentence):
        mention = Mention(sentence, [])
        is_joined = False
        for phrase in run:
            if phrase.role in ("to", "until", "and") and mention.phrases:
                _open_range(mention, phrase)
                yield mention, is_joined
                is_joined = phrase.role != "and" or "between" in mention.modifiers
                mention = Mention(sentence, [])
            elif phrase.role == "lasting":
                mention.lengths.append(phrase)
            elif phrase.names_a_time:
                if mention.phrases and _was_moved(sentence, mention.start, phrase.found.start):
                    mention = Mention(sentence, [])
                mention.phrases.append(phrase)
            elif phrase.role in (*THIRDS, *STRETCHES, "between", "cited"):
                mention.modifiers.append(phrase.role)
        if mention.phrases:
            yield mention, is_joined


def _open_range(start: Mention, joint: Phrase) -> None:
    """Several languages have one word for "since" and "from", and only "since" looks back."""
    if joint.role != "and" and start.has("day", "month", "short"):
        start.modifiers = [modifier for modifier in start.modifiers if modifier != "since"]


def _runs(sentence: Sentence) -> list[list[Phrase]]:
    """Phrases with no other word between them."""
    runs: list[list[Phrase]] = []
    end = -1
    for found in sentence.phrases[:MAX_PHRASES]:
        phrase = Phrase.of(found)
        if phrase.role == "none":
            continue
        between = sentence.tokens[end : found.start]
        explains_the_last = between == [","] and runs and _is_a_date_for(runs[-1][-1], phrase)
        if found.start != end and not explains_the_last:
            runs.append([])
        runs[-1] += _parts(phrase)
        end = found.end
    return runs


def _parts(phrase: Phrase) -> list[Phrase]:
    """Digits such as 27.12 are a date only with the words around them, so these come as one."""
    if phrase.role not in ("span", "deadline"):
        return [phrase]
    found = phrase.found
    *first, last = (
        Phrase.of(Found(found.start, found.end, ("named",), (value,))) for value in found.values
    )
    return [*first, Phrase("until", "", found), last]


def _is_a_date_for(first: Phrase, second: Phrase) -> bool:
    """As in "Friday, 12 March"."""
    is_a_day = first.has("weekday") or first.unit == "day"
    return is_a_day and second.has("day", "date")


def _periods(mention: Mention, today: date, tense: str) -> list[Period]:
    periods = _together(mention, today, _tense(mention, tense))
    if mention.lengths and periods and periods[0].days == 1:
        return [_lasting(mention, periods[0], today)]
    for modifier in mention.modifiers:
        if modifier in THIRDS:
            periods = [days.third_of(period, modifier) for period in periods]
    return periods


def _tense(mention: Mention, of_the_sentence: str) -> str:
    if of_the_sentence == "past" and plans.is_ahead(mention.sentence, mention.start, mention.end):
        return "arranged"
    if "since" in mention.modifiers and not mention.lengths:
        return "past"
    return of_the_sentence


def _lasting(mention: Mention, first_day: Period, today: date) -> Period:
    """One that is under way comes before next year's."""
    length = mention.lengths[0]
    starts = [first_day]
    if mention.comes_round and mention.has("month", "short"):
        starts = _together(mention, today, "past") + starts
    spans = [
        Period(day.first, days.moved(day.first, length.unit, length.count) - timedelta(days=1))
        for day in starts
    ]
    return next((span for span in spans if span.days_from(today) == 0), spans[-1])


def _together(mention: Mention, today: date, tense: str) -> list[Period]:
    meanings = {
        phrase: reckoning.periods_of(phrase, today, tense)
        for phrase in mention.phrases
        if phrase.role != "later"
    }
    if not meanings or not all(meanings.values()):
        return []
    # A date says more than a weekday beside it, and than the "tomorrow" that it explains.
    narrow, *wider = sorted(meanings, key=lambda one: (meanings[one][0].days, _vagueness(one)))
    periods = meanings[narrow]
    if narrow.comes_round:
        frames = [meanings[phrase][0] for phrase in wider if not phrase.comes_round]
        if frames and any(phrase.comes_round and phrase.has("weekday") for phrase in wider):
            return frames[:1]  # "Wed, Thu or Fri next week"
        if frames and (inside := _inside(narrow, frames[0])):
            return inside
        weekdays = [day for phrase in wider for day in phrase.found.all("weekday")]
        if fitting := [period for period in periods if period.first.weekday() in weekdays]:
            return fitting
    offsets = [one for one in mention.phrases if one.role in OFFSETS and one != narrow]
    if offsets and periods[0].days == 1 and not narrow.has("date"):  # "A week from tomorrow"
        day = days.moved(periods[0].first, offsets[0].unit, offsets[0].count)
        return [Period(day, day)]
    return periods


def _vagueness(phrase: Phrase) -> tuple[bool, bool]:
    return not phrase.has("date", "year"), not phrase.has("day", "short")


def _inside(phrase: Phrase, frame: Period) -> list[Period]:
    """As "May" is in "next year". There are too many Fridays in a month to choose one."""
    inside = list(filter(frame.overlaps, reckoning.occurrences(phrase, frame.first)))
    if len(inside) > 1:
        return [frame]
    return inside


def _range(start: Mention, end: Mention, today: date) -> Mention:
    """The end that says less is read from the other."""
    first = start.periods[0]
    last = end.periods[0]
    if start.comes_round and end.comes_round and start.has("month", "short"):
        first = _under_way(start, end, today) or first
    lacks_the_month = start.has("day") and not start.has("month") and end.has("month", "short")
    if end.comes_round and not lacks_the_month:
        later = reckoning.occurrences(end.phrases[-1], first.first)
        last = next((period for period in later if period.last >= first.last), last)
    elif start.comes_round:
        earlier = reckoning.occurrences(start.phrases[-1], last.first)
        first = next((period for period in earlier[::-1] if period.first <= last.first), first)
    whole = Period(min(first.first, last.first), max(first.last, last.last))
    return Mention(start.sentence, start.phrases + end.phrases, periods=[whole], is_range=True)


def _under_way(start: Mention, end: Mention, today: date) -> Period | None:
    """The start of a range that has begun and is not over."""
    starts = reckoning.occurrences(start.phrases[-1], today)
    latest = max((period for period in starts if period.first <= today), default=None)
    if not latest:
        return None
    ends = reckoning.occurrences(end.phrases[-1], today)
    if any(latest.first <= period.last < today for period in ends):
        return None
    return latest


def _is_a_look_alike(mention: Mention) -> bool:
    if mention.has("day", "year", "date", "short") or mention.is_range:
        return False
    is_a_duration = mention.phrases[0].role == "ahead" and "takes" in mention.sentence.cues
    if is_a_duration:
        return True
    return "cited" in mention.modifiers or _is_doubtful(mention) or _is_a_name(mention)


def _is_a_name(mention: Mention) -> bool:
    """As the song Yesterday, the Sunday Times and Plácido Domingo are."""
    sentence = mention.sentence
    start = mention.start
    end = mention.end
    if end - 1 not in sentence.capitalised:
        return False
    if not mention.has("month", "weekday"):
        return True
    is_bare = end - start == 1
    if sentence.language.capitalises_months:
        return is_bare and end in sentence.capitalised
    is_a_first_name = (sentence.tokens[end - 1],) in sentence.language.doubtful
    is_for_them = is_a_first_name and sentence.tokens[start] in ("para", "pra", "pour")
    return is_for_them or (is_bare and not sentence.capitalised.isdisjoint({start - 1, end}))


def _is_doubtful(mention: Mention) -> bool:
    """A "may" or an "April" with nothing to show that it is a month."""
    is_alone = not mention.modifiers and not plans.is_moved_to(mention.sentence, mention.start)
    return is_alone and tuple(mention.wording) in mention.sentence.language.doubtful
