"""What ChatGPT's chats show of its saved memories and of the person's custom instructions.

Its export seldom has a list of them. Some chats hold a copy of the whole list as it then was,
and each addition is a message to the tool "bio". So the newest copy counts, with the additions
since.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import nlargest
from operator import attrgetter
from typing import Any, NamedTuple

import regex
from django.utils import timezone
from pydantic import BaseModel

from memories import limits
from memories.errors import RefusedError
from memories.imports.entry import Entry, Hints
from memories.imports.exports.archive import Item
from memories.imports.jsonstream.values import as_keyword, as_object
from memories.imports.notes import instructions, noting, paragraphs
from memories.imports.notes.note_outline import Cutter
from memories.imports.notes.noting import Note
from memories.imports.readers.conversation import moment
from memories.language import messages, speaker, words

LIST = "list"
ADDITION = "addition"
ABOUT = "about"
MANNER = "manner"
# ChatGPT wraps custom instructions in its own words to the model.
QUOTED = regex.compile(r"The user provided (?>.*?```)(.*)```\s*", regex.DOTALL)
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
NO_STATEMENT = regex.compile(r"[a-z]*|\{.*", regex.DOTALL)  # A command to the tool.
MOST_ADDITIONS = 2000  # The latest. ChatGPT itself holds far fewer.
CHATS_WITHOUT = 10  # Some sorts of chat never have custom instructions.
TURNED_OFF = "Your latest chats were had without them, so they seem to be deleted or turned off."
FORGOTTEN_SHARE = 0.5  # Of the words of what was to be forgotten.


class Trace(NamedTuple):
    sort: str
    text: str
    at: float


class Traces(BaseModel):
    """One chat's. They go among the entries, until `settled` has seen those of every shard."""

    started: float
    found: list[Trace]


def in_message(message: dict[str, Any]) -> tuple[Trace, ...]:
    content = as_object(message.get("content"))
    at = _seconds(message.get("create_time"))
    if as_object(message.get("metadata")).get("shared_conversation_id"):
        return ()  # It was copied from a shared link, so it may be anyone's.
    if as_keyword(message.get("recipient")) == "bio":
        return (Trace(ADDITION, messages.text_of(content.get("parts")).strip(), at),)
    if content.get("model_set_context"):
        return (Trace(LIST, str(content["model_set_context"]), at),)
    if as_keyword(content.get("content_type")) == "user_editable_context":
        return (
            Trace(ABOUT, _own_words(content.get("user_profile")), at),
            Trace(MANNER, _own_words(content.get("user_instructions")), at),
        )
    return ()


def in_chat(item: Any) -> Iterator[Entry]:
    """On any branch: a memory stays saved when its message is edited."""
    chat = as_object(item)
    if chat.get("is_do_not_remember"):
        return
    started = _seconds(chat.get("create_time"))
    found = [
        trace._replace(at=trace.at or started)  # Hidden messages often have no time.
        for message in as_object(chat.get("mapping")).values()
        for trace in message.traces
    ]
    yield Entry("", Traces.model_construct(started=started, found=found))


def settled(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The other entries, and then what the traces come to."""
    saved = Saved()
    has_the_list = False
    for entry in entries:
        if isinstance(entry.value, Traces):
            saved.notice(entry.value)
        else:
            has_the_list |= isinstance(entry.value, Item)
            yield entry
    if not has_the_list:
        yield from _entries("Saved memories", saved.memories())
    yield from saved.custom_instructions()


@dataclass
class Saved:
    newest: dict[str, Trace] = field(default_factory=dict)
    additions: list[Trace] = field(default_factory=list)
    latest_chats: list[float] = field(default_factory=list)

    def notice(self, traces: Traces) -> None:
        self.latest_chats = nlargest(CHATS_WITHOUT, [*self.latest_chats, traces.started])
        for trace in traces.found:
            if trace.sort == ADDITION:
                self.additions.append(trace._replace(text=trace.text[: limits.CONTENT_CHARS]))
            elif trace.at >= self.newest.get(trace.sort, trace).at:
                self.newest[trace.sort] = trace
        if len(self.additions) > 2 * MOST_ADDITIONS:
            self.additions = nlargest(MOST_ADDITIONS, self.additions, key=attrgetter("at"))

    def memories(self) -> list[Note]:
        copy = self.newest.get(LIST)
        held = [(note, _stems(note.content)) for note in _notes(copy)]
        since = [one for one in self.additions if not copy or one.at > copy.at]
        for addition in sorted(since, key=attrgetter("at"))[-MOST_ADDITIONS:]:
            if forget := FORGET.match(addition.text):
                topic = _stems(addition.text[forget.end() :].strip())
                most = FORGOTTEN_SHARE * len(topic)
                held = [(note, stems) for note, stems in held if len(topic & stems) <= most]
            elif not NO_STATEMENT.fullmatch(addition.text):
                held += [(note, _stems(note.content)) for note in _notes(addition)]
        return [note for note, _ in held]

    def custom_instructions(self) -> list[Entry]:
        about = _notes(self.newest.get(ABOUT))
        manner = instructions.all_marked(_notes(self.newest.get(MANNER), paragraphs.packed))
        if not about and not manner:
            return []
        later = [started for started in self.latest_chats if started > self.newest[ABOUT].at]
        if len(later) == CHATS_WITHOUT:
            return [Entry("Custom instructions", problem=TURNED_OFF)]
        return _entries("About you", about) + _entries("Custom instructions", manner)


def _seconds(value: Any) -> float:
    """0 if it is unknown."""
    if found := moment(value):
        return min(found, timezone.now()).timestamp()
    return 0


def _own_words(value: Any) -> str:
    text = str(value or "")
    if quoted := QUOTED.fullmatch(text):
        text = quoted[1]
    return PREAMBLE.sub("", text)


def _notes(trace: Trace | None, cut: Cutter = paragraphs.cut) -> list[Note]:
    if not trace:
        return []
    try:
        found = noting.read(trace.text, cut=cut)
    except RefusedError as error:
        return [Note(1, "", problem=str(error))]
    return [replace(note, at=note.at or str(int(trace.at))) for note in found]


def _entries(place: str, found: list[Note]) -> list[Entry]:
    return [replace(entry, place=place) for entry in noting.entries(found, Hints("month-first"))]


def _stems(text: str) -> set[str]:
    return set(words.stems(speaker.as_i(text))) - {"user"}
