"""The shape of a chat in an import, whichever assistant it comes from."""

from pydantic import BaseModel

from memories.imports.exports.archive import Moment, Name, Text


class Said(BaseModel):
    id: Name
    role: str
    content: Text
    at: Moment | None
    model: Name


class Chat(BaseModel):
    """A long one comes as several of these, with the same id."""

    id: Name
    title: Text
    folder_id: Name
    messages: list[Said]
