"""What the readers of chats share: following a branch, and making entries of what was said."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import regex
from django.conf import settings

from memories import limits
from memories.errors import RefusedError
from memories.extraction.calling.options import MAX_TOKENS
from memories.extraction.llm.prompt import FIXED_TOKENS
from memories.imports.chats.shape import Chat, Said
from memories.imports.dates import Dates
from memories.imports.entry import Entry, require_one_owner, require_owner
from memories.language import messages

UUID = regex.compile(r"[\da-f-]{36}")
# Half of a key would no longer be known for one, and stay unmasked.
CUT_WORD = regex.compile(r"(?!(?<=[!-~])[!-~])[!-~]*+\n…\n[!-~]*")
PART_BYTES = 500_000  # A longer chat becomes several entries, so that no row is huge.
PART_MESSAGES = 1000
NOTHING_SAID = "You said nothing in it."


class Message(NamedTuple):
    """As little as is needed of one, since a chat's are all in memory at once."""

    id: str = ""
    parent: str = ""
    role: str = ""  # "user" or "assistant". Blank for what neither of them said.
    utf8: bytes = b""  # As a string, one emoji would make it take four times the room.
    time: Any = None  # As the file has it.
    model: str = ""
    author: str = ""
    traces: tuple[Any, ...] = ()  # Of what the assistant has saved about the person.

    @property
    def text(self) -> str:
        return self.utf8.decode()


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    messages: Sequence[Message]  # In order, with their lasting ids.
    folder_id: str = ""


class People:
    """`Owners`, for a file that shows whose it is only as it is read."""

    def __init__(self, wanted: str) -> None:
        self.wanted = wanted
        self.found: set[str] = set()

    @property
    def need_choosing(self) -> bool:
        return not self.wanted and len(self.found) > 1

    def check(self, user_id: str) -> None:
        require_owner(user_id, self.wanted)

    def check_all(self) -> None:
        require_one_owner(self.found, self.wanted)


def utf8_of(role: str, content: Any) -> bytes:
    """Of an answer, only the ends: about as much as the LLM is shown of it before a turn."""
    text = messages.text_of(content)
    # It gets at most half of these tokens, and a token is two or three characters.
    half = (settings.LLM_CONTEXT - MAX_TOKENS - FIXED_TOKENS) // 2
    if role == "user" or len(text) <= 2 * half:
        return text.encode()
    return CUT_WORD.sub("\n…\n", f"{text[:half]}\n…\n{text[-half:]}").encode()


def branch(by_id: Mapping[str, Message], last: str) -> list[Message]:
    """Back from the current message, which skips the branches that were abandoned."""
    found = {}
    while last in by_id and last not in found:
        found[last] = by_id[last]
        last = by_id[last].parent
    return list(reversed(found.values()))


def current_branch(by_id: Mapping[str, Message], last: str) -> list[Message]:
    """Where the file names no current message, the branch that was written in last."""
    if not any(message.parent in by_id for message in by_id.values()):
        return list(by_id.values())
    if last not in by_id:
        parents = {message.parent for message in by_id.values()}
        ends = [key for key in reversed(list(by_id)) if key not in parents]
        last = max(ends, key=lambda key: _seconds(by_id[key].time), default="")
    return branch(by_id, last)


def from_elsewhere(
    assistant: str, chat_id: str, title: Any, said: Iterable[Message], started: Any = None
) -> Conversation:
    """Another assistant's chat. It gets no model, whose name could pass for one of this site's."""
    kept: list[Message] = []
    time = moment(started)
    for message in said:
        if not (message.role and message.utf8):
            continue
        time = moment(message.time) or time
        utf8 = message.utf8
        if message.role == "assistant" and kept and kept[-1].role == "assistant":
            utf8 = utf8_of("assistant", [kept.pop().text, message.text])
        lasting = message.id
        if not UUID.fullmatch(lasting):
            lasting = digest(chat_id, message.id, message.text)
        kept.append(Message(f"{assistant}:{lasting}", role=message.role, utf8=utf8, time=time))
    if kept and kept[-1].role == "assistant":
        kept.pop()  # It is the context of no turn.
    if not kept:
        raise RefusedError(NOTHING_SAID)
    return Conversation(f"{assistant}:{chat_id or digest(kept[0].id)}", str(title or ""), kept)


def entries(
    place: str, build: Callable[..., Conversation], item: Any, *more: Any
) -> Iterator[Entry]:
    """`item` may be the refusal of one that was too large to read."""
    if isinstance(item, RefusedError):
        yield Entry(place, problem=str(item))
        return
    try:
        found = build(item, *more)
    except RefusedError as error:
        yield Entry(place, problem=str(error))
        return
    for number, part in enumerate(_parts(found.messages), 1):
        if number == 1:
            yield Entry.of(place, _chat, found, part)
        else:
            yield Entry.of(f"{place}, part {number}", _chat, found, part)


def _parts(said: Sequence[Message]) -> Iterator[list[Message]]:
    """Each ends with a turn, so that the next keeps the answer that its first turn follows."""
    last_turn = max((n for n, message in enumerate(said) if message.role == "user"), default=0)
    part = []
    size = 0
    for number, message in enumerate(said):
        part.append(message)
        size += len(message.utf8)
        is_full = size >= PART_BYTES or len(part) >= PART_MESSAGES
        if is_full and message.role == "user" and number < last_turn:
            yield part
            part = []
            size = 0
    yield part


def _chat(found: Conversation, part: Sequence[Message]) -> Chat:
    said = [
        Said(id=one.id, role=one.role, content=one.text, at=one.time, model=one.model)
        for one in part
    ]
    title = found.title[: limits.MESSAGE_CHARS]
    return Chat(id=found.id, title=title, folder_id=found.folder_id, messages=said)


def moment(value: Any) -> datetime | None:
    """None where it can't be read, since a neighbour's date will do."""
    if isinstance(value, datetime):
        return value
    with suppress(RefusedError):
        return Dates().read(value)
    return None


def _seconds(value: Any) -> float:
    if found := moment(value):
        return found.timestamp()
    return 0


def digest(*identity: Any) -> str:
    return hashlib.sha256(ascii(list(identity)).encode()).hexdigest()
