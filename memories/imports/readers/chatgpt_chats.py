"""The chats in ChatGPT's export: conversations.json, its shards, or the copy in chat.html."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from memories.errors import RefusedError
from memories.imports import encoding
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.jsonstream.values import as_id, as_keyword, as_list, as_object, as_time
from memories.imports.readers import chatgpt_traces, conversation
from memories.imports.readers.conversation import Conversation, Message
from memories.imports.readers.reader import File, Reader
from memories.models import Import

# The others are code, reasoning, a tool's output, custom instructions and ChatGPT's own memories.
SPEECH = ("text", "multimodal_text", "")
# The last marks what was copied from a shared link, which anyone may have written.
NOT_SAID = (
    "is_visually_hidden_from_conversation",
    "is_user_system_message",
    "shared_conversation_id",
)
CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
PAGE_DATA = re.compile(rb"<script[^<>]*>\s*(?:var|let|const) jsonData\s*=\s*(?=\[)")


def recognises(file: File) -> bool:
    if file.is_html:
        return "ChatGPT" in file.head and _data_start(file) > 0
    return any(_is_chat(item) for item in file.first_items)


def read(file: File, hints: Hints) -> Iterator[Entry]:
    slimmers = {"mapping": _message}
    if file.is_html:
        found = items.of_first_list(partial(_open_at_data, file), slimmers)
    else:
        found = items.slimmed(file.open, slimmers)
    for number, item in enumerate(found, 1):
        yield from conversation.entries(f"Chat {number}", _chat, item)
        yield from chatgpt_traces.in_chat(item)


def _is_chat(item: Any) -> bool:
    if not isinstance(as_object(item).get("mapping"), dict):
        return False
    has_messages = any("message" in as_object(node) for node in item["mapping"].values())
    return has_messages or "current_node" in item


def _data_start(file: File) -> int:
    with file.open() as stream:
        if found := PAGE_DATA.search(stream.read(encoding.CHUNK_BYTES)):
            return found.end()
    return 0


def _open_at_data(file: File) -> IO[bytes]:
    start = _data_start(file)
    stream = file.open()
    stream.read(start)
    return stream


def _message(value: Any) -> Message:
    node = as_object(value)
    message = as_object(node.get("message"))
    role = _role(message)
    utf8 = b""
    if role:
        utf8 = conversation.utf8_of(role, _parts(message))
    return Message(
        id=as_id(message.get("id") or node.get("id")),
        parent=as_id(node.get("parent")),
        role=role,
        utf8=utf8,
        time=as_time(message.get("create_time")),
        traces=chatgpt_traces.in_message(message),
    )


def _role(message: dict[str, Any]) -> str:
    role = as_keyword(as_object(message.get("author")).get("role"))
    metadata = as_object(message.get("metadata"))
    is_speech = as_keyword(as_object(message.get("content")).get("content_type")) in SPEECH
    is_for_a_tool = as_keyword(message.get("recipient")) not in ("all", "assistant", "")
    is_hidden = any(map(metadata.get, NOT_SAID)) or as_keyword(message.get("channel")) == "analysis"
    if role in ("user", "assistant") and is_speech and not (is_for_a_tool or is_hidden):
        return role
    return ""


def _parts(message: dict[str, Any]) -> list[str]:
    """What was typed or spoken, without pictures and sound."""
    found = []
    for part in as_list(as_object(message.get("content")).get("parts")):
        if as_keyword(as_object(part).get("content_type")) == "audio_transcription":
            found.append(part.get("text"))
        else:
            found.append(part)
    return [CITATION.sub("", part) for part in found if isinstance(part, str)]


def _chat(item: Any) -> Conversation:
    if not isinstance(as_object(item).get("mapping"), dict):
        raise RefusedError("It is not a chat.")
    if item.get("is_do_not_remember"):
        raise RefusedError('It is marked "do not remember".')
    return conversation.from_elsewhere(
        "chatgpt",
        as_id(item.get("conversation_id") or item.get("id")),
        item.get("title"),
        conversation.current_branch(item["mapping"], as_id(item.get("current_node"))),
        started=item.get("create_time") or item.get("update_time"),
    )


READER = Reader(
    "ChatGPT's chats",
    Import.Format.CHATS,
    recognises,
    read,
    found_at="Settings › Data controls › Export data. Send the zip from the email as it is.",
    names=("conversations*.json", "chat.html"),
    settle=chatgpt_traces.settled,
)
