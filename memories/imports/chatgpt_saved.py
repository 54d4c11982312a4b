"""What ChatGPT's chats show of its saved memories and of the person's custom instructions.

Its export has no list of them. Some chats hold a copy of the whole list as it then was, and each
addition is a message to the tool "bio". So the newest copy counts, with the additions since.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import regex

from memories.errors import RefusedError
from memories.imports import notes, standing
from memories.imports.dates import is_past
from memories.imports.entry import Entry, Hints
from memories.imports.notes import Note
from memories.language import messages, speaker, words

LIST = "list"
ADDITION = "addition"
ABOUT = "about"
MANNER = "manner"
# ChatGPT wraps custom instructions in its own words to the model.
QUOTED = regex.compile(r"The user provided .*?```(.*)```\s*", regex.DOTALL)
PREAMBLE = regex.compile(
    r"^(?:Follow the instructions below naturally|All the following instructions should guide).*"
    r"|^Other Information: ",
    regex.MULTILINE,
)
FORGET = regex.compile(
    r"(?:please )?(?:forget|delete|remove|vergiss|olvida|oublie|забудь)\w*"
    r"(?: (?:that|about|dass|que|что)\b)?",
    regex.IGNORECASE,
)
FORGOTTEN_SHARE = 0.5  # Of the words of what was to be forgotten.


@dataclass(frozen=True)
class Trace:
    sort: str
    text: str
    at: float


def traces(message: dict[str, Any], chat_at: Any) -> Iterator[Trace]:
    """Hidden messages often have no time of their own."""
    content = message.get("content")
    times = [at for at in (message.get("create_time"), chat_at) if isinstance(at, int | float)]
    at = next(filter(is_past, times), 0)
    if not isinstance(content, dict):
        return
    if message.get("recipient") == "bio":
        yield Trace(ADDITION, messages.text_of(content.get("parts")), at)
    elif content.get("model_set_context"):
        yield Trace(LIST, str(content["model_set_context"]), at)
    elif content.get("content_type") == "user_editable_context":
        yield Trace(ABOUT, _own_words(content.get("user_profile")), at)
        yield Trace(MANNER, _own_words(content.get("user_instructions")), at)


@dataclass
class Saved:
    newest: dict[str, Trace] = field(default_factory=dict)
    additions: list[Trace] = field(default_factory=list)

    def notice(self, trace: Trace) -> None:
        if trace.sort == ADDITION:
            self.additions.append(trace)
        elif trace.at >= self.newest.get(trace.sort, trace).at:
            self.newest[trace.sort] = trace

    def entries(self) -> Iterator[Entry]:
        yield from _entries("Saved memories", self._memories())
        yield from _entries("About you", _notes(self.newest.get(ABOUT)))
        manner = standing.all_marked(_notes(self.newest.get(MANNER)))
        yield from _entries("Custom instructions", manner)

    def _memories(self) -> list[Note]:
        copy = self.newest.get(LIST)
        held = _notes(copy)
        since = [one for one in self.additions if not copy or one.at > copy.at]
        for addition in sorted(since, key=lambda one: one.at):
            if forget := FORGET.match(addition.text.strip()):
                topic = _stems(forget.string[forget.end() :].strip())
                held = [note for note in held if not _is_about(note, topic)]
            else:
                held += _notes(addition)
        return held


def _own_words(value: Any) -> str:
    text = str(value or "")
    if quoted := QUOTED.fullmatch(text):
        text = quoted[1]
    return PREAMBLE.sub("", text)


def _notes(trace: Trace | None) -> list[Note]:
    if not trace:
        return []
    try:
        found = notes.read(trace.text)
    except RefusedError as error:
        return [Note(1, "", problem=str(error))]
    return [replace(note, at=note.at or str(trace.at)) for note in found]


def _entries(place: str, found: list[Note]) -> list[Entry]:
    return [replace(entry, place=place) for entry in notes.entries(found, Hints("month-first"))]


def _stems(text: str) -> set[str]:
    return set(words.stems(speaker.as_i(text))) - {"user"}


def _is_about(note: Note, topic: set[str]) -> bool:
    return len(topic & _stems(note.content)) > FORGOTTEN_SHARE * len(topic)
