"""Whether a request to forget names a given statement."""

from enum import Enum, auto

from memories.extraction.explicit.asks import Ask, Form
from memories.language import cues, entailment, people, sentences, speaker, words
from memories.language.comparing import details, tense

ENTAILED = 0.8
SAME_START = 5  # Letters that "allergy" and "allergic" must share.
ENDING = 2
MOST_EXTRA_WORDS = 3


class Match(Enum):
    CLEAR = auto()
    WORDS = auto()  # It has the request's words, but says more, or something else with them.
    OTHER_PERSON = auto()
    NONE = auto()


def match(ask: Ask, text: str, *, in_any_tense: bool = False) -> Match:
    text = speaker.as_i(text)
    if _is_about_another(ask, text):
        return Match.OTHER_PERSON
    missing = lacking(ask.statement, text)
    if not words.stems(ask.statement) or (missing and not _is_rewording(ask, text, missing)):
        return Match.NONE
    if _says_more(ask.statement, text):
        return Match.WORDS
    if ask.form == Form.STATEMENT and not _says_the_same(ask.statement, text, in_any_tense):
        return Match.WORDS
    if ask.form == Form.THING and not _is_that_thing(ask.statement, text):
        return Match.WORDS
    return Match.CLEAR


def lacking(statement: str, text: str) -> list[str]:
    """The statement's content words that the text has in no form."""
    theirs = {*words.stems(text), *words.ideographs(text)}
    return [stem for stem in words.stems(statement) if not _is_among(stem, theirs)]


def _is_among(stem: str, others: set[str]) -> bool:
    if stem in others:
        return True
    return stem.isalpha() and any(_start_alike(stem, other) for other in others)


def _start_alike(first: str, second: str) -> bool:
    length = max(SAME_START, len(first) - ENDING, len(second) - ENDING)
    return first[:length] == second[:length]


def _is_about_another(ask: Ask, text: str) -> bool:
    statement = ask.statement
    wanted = people.subject_of(statement)
    theirs = people.subject_of(text)
    if wanted:
        has_a_subject = bool(theirs) or people.opens_with_speaker(text)
        return has_a_subject and wanted.isdisjoint(theirs or people.mentioned(text))
    if not sentences.is_first_person(statement):
        return False
    if theirs:
        return theirs.isdisjoint(people.mentioned(statement))
    # "Anna is allergic to peanuts" has all the words, after a subject of its own.
    has_own_subject = bool(lacking(" ".join(text.split()[:1]), statement))
    is_theirs = has_own_subject and not sentences.is_first_person(text)
    return is_theirs and not lacking(statement, text) and sentences.look_english(statement, text)


def _is_rewording(ask: Ask, text: str, missing: list[str]) -> bool:
    """As "I work at Bosch" and "I am an engineer at Bosch". The last word is what it is about."""
    stems = words.stems(ask.statement)
    return (
        ask.form == Form.STATEMENT
        and len(missing) * 2 <= len(stems)
        and stems[-1] not in missing
        and not details.missing_numbers(ask.statement, text)
        and sentences.look_english(ask.statement, text)
        and _entails(text, ask.statement)
    )


def _says_more(statement: str, text: str) -> bool:
    """Whether something else would be lost with it."""
    if not lacking(text, statement):
        return False
    has_more_people = bool(people.mentioned(text) - people.mentioned(statement))
    return has_more_people or "joins" in cues.roles_in(text) or len(sentences.split(text)) > 1


def _says_the_same(statement: str, text: str, in_any_tense: bool) -> bool:
    if _is_negative(statement) != _is_negative(text):
        return False
    if not in_any_tense and tense.differs(statement, text):
        return False
    extra = lacking(text, statement)
    if not extra:
        return True
    can_judge = sentences.look_english(statement, text)
    return can_judge and len(extra) <= MOST_EXTRA_WORDS and _entails(text, statement)


def _is_that_thing(thing: str, text: str) -> bool:
    """Their address is not "My email address is …", nor their work "I work out"."""
    if len(words.stems(thing)) > 1 or not sentences.is_first_person(thing):
        return True
    [stem] = words.stems(thing)
    if not _is_among(stem, set(words.stems(text)[:1])):
        return False
    # As in "I have asthma".
    is_all_of_it = not lacking(text, thing) and not lacking(thing, text.split()[-1])
    return is_all_of_it or not people.opens_with_speaker(text)


def _is_negative(text: str) -> bool:
    return "negation" in cues.roles_in(text)


def _entails(text: str, statement: str) -> bool:
    # The model takes "Bosch" and "bosch" for two firms.
    spelling = {word.casefold(): word for word in text.rstrip(".").split()[1:]}
    respelt = " ".join(spelling.get(word.casefold(), word) for word in statement.split())
    return entailment.can_read(text) and entailment.judge(text, respelt).entailment >= ENTAILED
