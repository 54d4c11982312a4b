"""What the readers make of a file, with no database."""

from memories.imports import files
from memories.imports.chats import Chat
from memories.imports.entry import Hints
from tests.support.importing import as_bytes


def reading(content, name="export.json", **hints):
    return files.read(name, as_bytes(content), Hints(**hints))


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
