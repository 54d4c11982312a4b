"""Open WebUI's chat export, down to what was said on each chat's current branch."""

from collections.abc import Iterator
from typing import Any

from memories.errors import RefusedError
from memories.imports.dates import Dates
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.jsonstream.values import as_id, as_keyword, as_list, as_object, as_time
from memories.imports.readers import conversation
from memories.imports.readers.conversation import Conversation, Message, People
from memories.imports.readers.reader import File, Reader
from memories.models import Import

INTERNAL = "internal"  # The role of a prompt that a program wrote in the person's name.


def is_chat(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    return isinstance(item.get("chat"), dict) or isinstance(item.get("history"), dict)


def recognises(file: File) -> bool:
    return any(is_chat(item) for item in file.first_items)


def read(file: File, hints: Hints) -> Iterator[Entry]:
    people = People(hints.user_id)
    for number, item in enumerate(items.slimmed(file.open, {"messages": _message}), 1):
        if is_chat(item):
            people.found |= _possible_owners(item)
            if people.wanted:
                # A guest in another's chat can name themselves, and take their own part.
                people.found |= _authors(item)
        if not people.need_choosing:
            yield from conversation.entries(f"Chat {number}", _chat, item, people)
    people.check_all()


def _message(value: Any) -> Message:
    message = as_object(value)
    role = as_keyword(message.get("role"))
    if role == "user" and as_object(message.get("meta")).get("internal"):
        role = INTERNAL
    return Message(
        id=str(message.get("id")),
        parent=str(message.get("parentId")),
        role=role,
        utf8=conversation.utf8_of(role, message.get("content")),
        time=as_time(message.get("timestamp")),
        model=str(message.get("model") or _first_model(message)),
        author=as_id(message.get("user_id") or as_object(message.get("user")).get("id")),
    )


def _chat(item: Any, people: People) -> Conversation:
    if not is_chat(item):
        raise RefusedError("It is not a chat.")
    chat = _inner(item)
    if people.wanted not in _authors(item):
        people.check(as_id(item.get("user_id")))
    if _is_a_programs(item):
        raise RefusedError("It is a sub-agent's or a timer's chat, so you said nothing in it.")
    own_part = _own_part(_branch(chat), item, people.wanted)
    said = [_completed(message, chat, item) for message in own_part]
    if not any(message.role == "user" and message.utf8 for message in said):
        raise RefusedError(conversation.NOTHING_SAID)
    return Conversation(
        id=str(item.get("id") or chat.get("id") or said[0].id),
        title=str(chat.get("title") or item.get("title") or ""),
        folder_id=str(item.get("folder_id") or ""),
        messages=[message for message in said if message.utf8],
    )


def _possible_owners(item: dict[str, Any]) -> set[str]:
    """A chat that was saved without its owner may be anyone's who wrote in it."""
    if owner := as_id(item.get("user_id")):
        return {owner}
    return _authors(item)


def _authors(item: dict[str, Any]) -> set[str]:
    chat = _inner(item)
    everything = [*_tree(chat).values(), *as_list(chat.get("messages"))]
    return {message.author for message in everything if message.role in ("user", INTERNAL)} - {""}


def _is_a_programs(item: dict[str, Any]) -> bool:
    """A note's chat is internal too, but only in that no list shows it."""
    meta = as_object(item.get("meta"))
    return bool(meta.get("internal")) and meta.get("type") != "note"


def _own_part(branch: list[Message], item: dict[str, Any], wanted: str) -> list[Message]:
    """What the person typed, and the answers to it."""
    owner = as_id(item.get("user_id"))
    person = wanted or owner
    is_automated = bool(as_object(_inner(item).get("meta")).get("automation_id"))
    kept = []
    is_own = not is_automated
    for position, message in enumerate(branch):
        if message.role in ("user", INTERNAL):
            is_anothers = bool(person) and (message.author or owner) != person
            is_automations_prompt = is_automated and position == 0
            is_own = not (is_anothers or message.role == INTERNAL or is_automations_prompt)
        if is_own and message.role in ("user", "assistant"):
            kept.append(message)
    return kept


def _branch(chat: dict[str, Any]) -> list[Message]:
    tree = {key: message._replace(id=key) for key, message in _tree(chat).items()}
    branch = conversation.branch(tree, str(as_object(chat.get("history")).get("currentId")))
    if not branch and isinstance(chat.get("messages"), list):
        return chat["messages"]
    if not branch and tree:
        raise RefusedError("Its currentId names none of its messages.")
    return branch


def _completed(message: Message, chat: dict[str, Any], item: dict[str, Any]) -> Message:
    at = Dates().read(message.time or chat.get("timestamp") or item.get("created_at"))
    lasting = message.id
    # Converted chats number their messages, each from 1.
    if not conversation.UUID.fullmatch(lasting):
        lasting = conversation.digest(item.get("id"), message.id, at, message.text)
    # As the filter names it, so that a turn is read once, live or imported.
    return message._replace(
        id=f"openwebui:{lasting}", time=at, model=message.model or _first_model(chat)
    )


def _first_model(fields: dict[str, Any]) -> str:
    return str(next(iter(as_list(fields.get("models"))), ""))


def _tree(chat: dict[str, Any]) -> dict[str, Message]:
    return as_object(as_object(chat.get("history")).get("messages"))


def _inner(item: dict[str, Any]) -> dict[str, Any]:
    return as_object(item.get("chat")) or item


READER = Reader(
    "Open WebUI chats",
    Import.Format.CHATS,
    recognises,
    read,
    found_at="Settings › Data Controls › Export Chats.",
    names=("chat-export-*.json",),
)
