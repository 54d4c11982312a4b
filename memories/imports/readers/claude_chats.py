"""The chats in Claude's export."""

from collections.abc import Iterator
from typing import Any

from memories.errors import RefusedError
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.jsonstream.values import as_id, as_keyword, as_list, as_object, as_time
from memories.imports.readers import conversation
from memories.imports.readers.conversation import Conversation, Message, People
from memories.imports.readers.reader import File, Reader
from memories.models import Import

ROLES = {"human": "user", "assistant": "assistant"}
SPEECH = ("text", "voice_note")  # The other blocks are reasoning, tools and pictures.


def recognises(file: File) -> bool:
    return any(_is_chat(item) for item in file.first_items)


def read(file: File, hints: Hints) -> Iterator[Entry]:
    people = People(hints.user_id)  # An organisation's export holds every member's chats.
    for number, item in enumerate(items.slimmed(file.open, {"chat_messages": _message}), 1):
        people.found |= {_account(item)} - {""}
        if not people.need_choosing:
            yield from conversation.entries(f"Chat {number}", _chat, item, people)
    people.check_all()


def _is_chat(item: Any) -> bool:
    return isinstance(as_object(item).get("chat_messages"), list)


def _account(item: Any) -> str:
    return as_id(as_object(as_object(item).get("account")).get("uuid"))


def _message(value: Any) -> Message:
    message = as_object(value)
    role = ROLES.get(as_keyword(message.get("sender")), "")
    return Message(
        id=as_id(message.get("uuid")),
        parent=as_id(message.get("parent_message_uuid")),
        role=role,
        utf8=conversation.utf8_of(role, _content(message)),
        time=as_time(message.get("created_at")),
    )


def _content(message: dict[str, Any]) -> Any:
    """Never its attachments. `text` runs all the blocks together, so it is the second choice."""
    blocks = [as_object(block) for block in as_list(message.get("content"))]
    speech = [block for block in blocks if as_keyword(block.get("type")) in SPEECH]
    spoken = [block["text"] for block in speech if block.get("text")]
    if spoken or len(speech) < len(blocks):
        return spoken
    return message.get("text")


def _chat(item: Any, people: People) -> Conversation:
    if not _is_chat(item):
        raise RefusedError("It is not a chat.")
    people.check(_account(item))
    if item.get("is_temporary"):
        raise RefusedError("It is an incognito chat.")
    last = as_id(item.get("current_leaf_message_uuid"))
    return conversation.from_elsewhere(
        "claude",
        as_id(item.get("uuid")),
        item.get("name"),
        conversation.current_branch(_tree(item["chat_messages"]), last),
        started=item.get("created_at"),
    )


def _tree(said: list[Message]) -> dict[str, Message]:
    """In older exports no message names its parent, and each follows the one before it."""
    tree = {}
    before = ""
    for number, message in enumerate(said):
        key = message.id or str(number)
        tree[key] = message._replace(id=key, parent=message.parent or before)
        before = key
    return tree


READER = Reader(
    "Claude's chats",
    Import.Format.CHATS,
    recognises,
    read,
    found_at="Settings › Privacy › Export data. Send the zip from the email as it is.",
    names=("conversations*.json", "conversations*.jsonl"),
)
