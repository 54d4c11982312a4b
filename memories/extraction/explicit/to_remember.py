"""Reads "remember that …", "save this", "keep in mind …" and "don't forget …"."""

from collections.abc import Iterator
from math import inf

from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.explicit.commands import Command
from memories.extraction.explicit.place import LIKELY, PLAINLY, Place, chance, is_fact, is_task
from memories.language import sentences, words

SHORTEST_STATEMENT = 3  # In content words, where nothing else shows that it is one.


def asks(place: Place) -> Iterator[Ask]:
    command = place.command
    recalls = command.has("wh") and not command.has("colon")
    if recalls or (command.has("save", "keep") and not _saves_a_memory(command)):
        return
    if _is_a_premise(command):
        return
    if not command.object:
        yield from _pointed(place)
        return
    statement = command.statement.rstrip("?？")
    if command.task and not is_task(command.task):
        statement = command.statement_and_task
    quote = command.opening + statement
    limit = _most_task_like(place)
    task = chance("task", statement)
    if task >= max(limit, PLAINLY):
        yield Ask(Kind.ASIDE, statement, quote)
    elif task < limit and _says_something(command, statement):
        yield Ask(Kind.REMEMBER, statement, quote)


def _is_a_premise(command: Command) -> bool:
    """As in "Remember that x is even, so what is y?"."""
    is_ours = command.is_personal or command.has("please", "memory", "colon")
    return (
        bool(command.object) and command.sentence.endswith(sentences.QUESTION_MARKS) and not is_ours
    )


def _saves_a_memory(command: Command) -> bool:
    """As against a file."""
    if command.has("memory"):
        return True
    if not command.object:
        return command.has("this", "back", "it")
    return command.has("that", "colon", "this") and (command.is_personal or command.has("colon"))


def _is_light(command: Command) -> bool:
    """Whether its verb is as often about the answer, as "keep in mind" is."""
    return not command.has("remember", "memory")


def _most_task_like(place: Place) -> float:
    """How much a statement may read like a task, and still be kept."""
    command = place.command
    if command.has("memory") or command.is_lasting:
        return inf
    if command.has("to") or not (command.has("that", "colon") or command.is_personal):
        return LIKELY
    if _is_light(command):
        return LIKELY
    if place.is_alone or sentences.is_first_person(command.statement):
        return inf
    if place.task:
        return LIKELY
    return PLAINLY


def _says_something(command: Command, statement: str) -> bool:
    """Unlike "my name" in "can you remember my name"."""
    if command.has("that", "colon", "memory", "to") or command.is_a_clause:
        return True
    has_number = any(character.isdigit() for character in statement)
    return has_number or len(words.stems(statement)) >= SHORTEST_STATEMENT


def _pointed(place: Place) -> Iterator[Ask]:
    """A "Remember this:" points forwards, and a "Remember that." backwards."""
    command = place.command
    if not (command.firm or command.has("this", "back", "it", "not")):
        return
    pointed = ""
    quote = command.quote
    if command.after and (is_fact(command.after) or not (place.before or is_task(command.after))):
        pointed = command.after
        quote = command.opening + pointed
    elif place.before and not command.has("colon"):
        pointed = place.before[-1]
        quote = f"{pointed} {command.quote}"
    elif place.task and not command.has("colon", "this"):
        return
    if pointed and sentences.is_question(pointed):
        return
    if not _is_light(command) or is_fact(pointed or " ".join(place.after)):
        yield Ask(Kind.REMEMBER, pointed, quote)
