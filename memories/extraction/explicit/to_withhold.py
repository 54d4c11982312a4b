"""Reads "don't save this", "off the record" and "never remember anything about …"."""

from collections.abc import Iterator

from memories.extraction.explicit import to_forget
from memories.extraction.explicit.asks import Ask, Form, Kind
from memories.extraction.explicit.commands import POINTERS
from memories.extraction.explicit.place import Place, is_fact, is_task
from memories.language import words


def asks(place: Place) -> Iterator[Ask]:
    command = place.command
    if _names_something(place):
        yield from _named(place)
    elif _is_about_their_words(place):
        yield Ask(Kind.WITHHOLD, command.object, command.quote)
        if command.has(*POINTERS) and not (command.object or looks_ahead(place)):
            yield from to_forget.taking_back(place)


def _names_something(place: Place) -> bool:
    command = place.command
    if command.has("private", "this", "ahead", "colon") or not words.stems(command.object):
        return False
    # As in "I am in debt, don't save that in any way".
    points_back = command.has("back", "it") and not (command.is_personal or command.is_a_clause)
    return not (points_back and any(map(is_fact, place.before)))


def looks_ahead(place: Place) -> bool:
    command = place.command
    if not command.withholds:
        return False
    is_all_they_say = not (place.before or place.after or command.object)
    is_an_announcement = is_all_they_say and command.has("private") and not command.has(*POINTERS)
    return command.has("ahead") or is_an_announcement


def _is_about_their_words(place: Place) -> bool:
    """Unlike "don't save this file", or a "don't remember" that answers a question."""
    command = place.command
    if command.has("private", "colon", "memory"):
        return True
    if words.stems(command.object):
        follows_a_fact = any(map(is_fact, place.before))
        return command.is_personal or follows_a_fact or not is_task(command.object)
    return command.has(*POINTERS, "all", "please", "save") or bool(place.before or place.after)


def _is_about_a_program(place: Place) -> bool:
    """As "never log anything about the user in this function" is."""
    command = place.command
    if command.has("remember", "memory", "said") or place.form == Form.STATEMENT:
        return False
    if command.is_personal:
        return not command.has("about") and command.has("ever") and place.is_part_of_task
    return bool(place.task) or "this" in command.inside or is_task(command.object)


def _named(place: Place) -> Iterator[Ask]:
    command = place.command
    is_broad = command.has("about") and command.has("all", "ever")
    if _is_about_a_program(place):
        return
    if not is_broad:
        is_about_them = command.is_personal or command.has("about", "memory", "said")
        is_idiom = command.has("keep") and command.has("wh")  # "Don't keep me waiting."
        if command.has("to") or is_idiom or not is_about_them:
            return
        if not command.has("about", "that", "memory") and is_task(command.object):
            return
    if (is_broad or command.has("ever")) and place.form != Form.STATEMENT:
        yield Ask(Kind.NEVER, command.object, command.quote)
        return
    yield Ask(Kind.WITHHOLD, command.object, command.quote, is_partial=True)
    if command.firm:
        # "Stop remembering that I smoke" is a request to forget it.
        sure = command.has("ever", "said")
        yield Ask(Kind.FORGET, command.object, command.quote, place.form, sure, vague=True)
