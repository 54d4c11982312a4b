"""Reads "forget that …", "delete the memory that …" and "forget I said that"."""

from collections.abc import Iterator

from memories.extraction.explicit.asks import Ask, Form, Kind
from memories.extraction.explicit.commands import POINTERS, Command
from memories.extraction.explicit.place import Place, are_remarks, is_fact
from memories.language import words


def asks(place: Place) -> Iterator[Ask]:
    command = place.command
    if command.has("for_now"):
        yield _aside(command)
    elif command.object:
        if not _is_mere_deleting(place):
            yield _named(place)
    elif command.has("me", "memory") and command.has("all", "about"):
        yield Ask(Kind.FORGET, "", command.quote, Form.SUBJECT, sure=False)
    elif command.has(*POINTERS):
        yield from _pointed(place)


def taking_back(place: Place) -> Iterator[Ask]:
    """Of their previous message, unless this one has something of its own to point at."""
    command = place.command
    opens_message = are_remarks(place.before)
    if not opens_message and (not command.firm or any(map(is_fact, place.before))):
        return
    is_plain = _is_plainly_about_memory(command)
    if command.has("said"):
        sure = opens_message
    elif opens_message and are_remarks(place.after):
        sure = is_plain or command.has("forget")
    elif command.has("back") and not (command.withholds and any(map(is_fact, place.after))):
        sure = False
    else:
        return
    yield Ask(Kind.TAKE_BACK, "", command.quote, sure=sure, vague=not is_plain)


def _aside(command: Command) -> Ask:
    return Ask(Kind.ASIDE, command.object, command.quote)


def _is_plainly_about_memory(command: Command) -> bool:
    return command.withholds or command.has("memory", "said")


def _pointed(place: Place) -> Iterator[Ask]:
    command = place.command
    is_plain = _is_plainly_about_memory(command)
    withhold = Ask(Kind.WITHHOLD, "", command.quote)
    means_never_mind = command.has("it") and not (is_plain or command.has("please"))
    if means_never_mind and place.task:
        yield _aside(command)
        return
    if place.before and is_fact(place.before[-1]):
        # "I live in Oslo, no, forget that, I live in Bergen" takes back only its first half.
        if is_plain or not any(map(is_fact, place.after)):
            yield withhold
        told = place.before[-1]
        sure = command.firm and (is_plain or not place.task)
        yield Ask(Kind.FORGET, told, f"{told} {command.quote}", sure=sure, vague=True)
        return
    if means_never_mind or (place.task and not is_plain):
        yield _aside(command)
        return
    if place.before or command.has("this", "ahead"):
        yield withhold
    yield from taking_back(place)


def _named(place: Place) -> Ask:
    command = place.command
    is_plain = command.has("memory") or (command.has("said") and place.form != Form.THING)
    if place.task and not _outlasts_the_task(place):
        return _aside(command)
    if not command.has("memory", "said", "stored") and _is_about_the_work(place):
        return _aside(command)
    is_loose = command.has("delete") or (place.form == Form.THING and not command.is_personal)
    task = ""
    # "Forget everything you know about my diet and plan a feast" may be for one answer too.
    if place.after and (place.is_part_of_task or not command.has("memory")):
        task = place.task
    return Ask(
        Kind.FORGET,
        command.object,
        command.quote,
        place.form,
        sure=command.firm and (is_plain or _is_sure_by_itself(place)),
        vague=not command.firm or (is_loose and not is_plain),
        task=task,
    )


def _is_mere_deleting(place: Place) -> bool:
    """Only an LLM can tell "drop the old table" from "drop the nickname"."""
    command = place.command
    is_a_thing = place.form == Form.THING and not command.is_personal
    return command.has("delete") and is_a_thing and not command.has("memory", "said", "stored")


def _is_about_the_work(place: Place) -> bool:
    """As "remove the part about my dog" is, after a draft."""
    command = place.command
    if command.has("delete"):
        return place.follows_a_task
    return place.form == Form.THING and not command.is_personal and place.is_about_last_answer


def _outlasts_the_task(place: Place) -> bool:
    """Unlike "Forget Python. Show me how to do it in Go."."""
    command = place.command
    if place.form == Form.STATEMENT:
        return True
    if place.form == Form.SUBJECT:
        return command.is_personal or not place.is_part_of_task
    if command.has("memory"):
        return True
    return command.is_personal and (command.has("please") or not place.is_part_of_task)


def _is_sure_by_itself(place: Place) -> bool:
    """With no word of our memory, or of what they told us."""
    command = place.command
    if command.has("delete"):
        # "Remove that I am married" may be about a draft.
        names_a_fact = command.has("stored") or place.form == Form.STATEMENT
        return command.is_personal and names_a_fact and place.is_alone
    if place.form != Form.THING:
        return not (place.after and place.is_part_of_task)
    if command.is_personal:
        return not place.task
    # "Forget the cashew allergy" says more than "Forget Python".
    is_specific = len(words.stems(command.object)) > 1 or (command.has("about") and place.is_alone)
    return is_specific and are_remarks([*place.before, *place.after])
