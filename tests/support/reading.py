"""What the readers make of a file, with no database."""

import io
from dataclasses import replace

from memories.imports import recognising
from memories.imports.chats.shape import Chat
from memories.imports.entry import Hints
from tests.support.importing import as_bytes


def reading(content, name="export.json", **hints):
    found = recognising.read(name, io.BytesIO(as_bytes(content)), Hints(**hints))
    return replace(found, entries=list(found.entries))


def chats_in(content, name="export.json", **hints):
    values = [entry.value for entry in reading(content, name, **hints).entries]
    return [value for value in values if isinstance(value, Chat)]


def said_in(content, name="export.json", **hints):
    return [message for chat in chats_in(content, name, **hints) for message in chat.messages]


def turns_in(content, name="export.json", **hints):
    return [message for message in said_in(content, name, **hints) if message.role == "user"]


def texts(messages):
    return [message.content for message in messages]


def problems_in(content, name="export.json", **hints):
    entries = reading(content, name, **hints).entries
    return {entry.place: entry.problem for entry in entries if entry.problem}
