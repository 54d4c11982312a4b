"""Tells a day that something was arranged for from the day on which that was done.

"I moved it to Friday" is in the past tense, and Friday is still to come.
"""

from memories.language.times.time_words import Sentence


def is_ahead(sentence: Sentence, at: int, end: int) -> bool:
    """Of the time whose words lie between those places."""
    if _follows(sentence, at, "falls") or is_moved_to(sentence, at):
        return True
    if any("begins" in one.roles and one.start == end for one in sentence.plans):
        return True
    if _has(sentence, "over"):
        return False
    if _is_governed(sentence, at, "gets") and _follows(sentence, at, "onto", "starting"):
        return True
    leads = [one for one in sentence.plans if {"onto", "towards"} & {*one.roles}]
    return _has(sentence, "arranges") and any(lead.start <= at for lead in leads)


def is_moved_to(sentence: Sentence, at: int) -> bool:
    return _is_governed(sentence, at, "moves") and _follows(sentence, at, "onto", "till")


def is_moved_from(sentence: Sentence, at: int) -> bool:
    return _has(sentence, "moves") and _follows(sentence, at, "off")


def _is_governed(sentence: Sentence, at: int, role: str) -> bool:
    """The verb of "I was there from May to June, and then moved" comes too late."""
    if sentence.language.puts_verbs_last:
        return _has(sentence, role)
    return any(role in one.roles and one.start < at for one in sentence.plans)


def _has(sentence: Sentence, role: str) -> bool:
    return any(role in one.roles for one in sentence.plans)


def _follows(sentence: Sentence, at: int, *roles: str) -> bool:
    """A time's own words may include the one that leads to it, as "for May" does."""
    beside = [one for one in sentence.plans if one.start <= at <= one.end]
    return any(role in one.roles for one in beside for role in roles)
