"""A command with what stands around it, which tells a request from talk about the answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memories.extraction.explicit.asks import Form
from memories.extraction.explicit.commands import Command
from memories.language import cues, embedder, probe, sentences, words

LIKELY = 0.5
PLAINLY = 0.75
NEIGHBOURS = 3  # How many sentences on each side of a command are weighed.


@dataclass
class Place:
    command: Command
    earlier: Sequence[str]
    later: Sequence[str]
    exchange: Sequence[str]  # Their previous message and its answer, if there are any.

    @cached_property
    def before(self) -> list[str]:
        return list(filter(_says_something, [*self.earlier[-NEIGHBOURS:], self.command.before]))

    @cached_property
    def after(self) -> list[str]:
        return list(filter(_says_something, [self.command.after, *self.later[:NEIGHBOURS]]))

    @property
    def is_alone(self) -> bool:
        """There is no answer, given or asked for, that it could be about."""
        return not (self.exchange or self.before or self.after)

    @cached_property
    def follows_a_task(self) -> bool:
        return any(map(is_task, sentences.split("".join(self.exchange[:1]))[-NEIGHBOURS:]))

    @property
    def is_about_last_answer(self) -> bool:
        """As "Forget Excel." is, after an answer that used Excel."""
        named = set(words.stems(self.command.object))
        return bool(named & set(words.stems(" ".join(self.exchange)))) and self.follows_a_task

    @cached_property
    def task(self) -> str:
        """The task that follows the command or, if nothing does, the one before it."""
        neighbours = self.after[:1] or self.before[-1:]
        return next(filter(is_task, neighbours), "")

    @property
    def is_part_of_task(self) -> bool:
        return bool(self.task) and self.task in (self.command.before, self.command.after)

    @cached_property
    def form(self) -> Form:
        command = self.command
        if command.is_a_clause and not command.has("about", "wh"):
            return Form.STATEMENT
        if command.has("all") or (command.has("about") and command.has("said", "memory")):
            return Form.SUBJECT
        # In English, "that" also opens "that idea".
        if command.has("that") and (command.is_personal or not command.has("back")):
            return Form.STATEMENT
        return Form.THING


def _says_something(text: str) -> bool:
    return bool(words.stems(text)) and not cues.is_filler(text)


def chance(label: str, text: str) -> float:
    """That a text is a "task", a "fact" or a "remark"."""
    if sentences.is_question(text):
        return float(label == "task")
    [vector] = embedder.current().queries([text])
    return probe.load("asides").chances(vector)[label]


def is_task(text: str) -> bool:
    return chance("task", text) >= LIKELY


def is_fact(text: str) -> bool:
    return bool(words.stems(text)) and chance("fact", text) >= LIKELY


def may_be_news(text: str) -> bool:
    return bool(words.stems(text)) and not (is_task(text) or are_remarks([text]))


def are_remarks(texts: Iterable[str]) -> bool:
    return all(chance("remark", text) >= LIKELY for text in texts)
