"""What the filter keeps of an answer while it is under way."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from memoryhub.openwebui.plugins.parts.messages import (
    added_to_system_message,
    added_to_user_message,
    is_missing,
    replaced,
)
from memoryhub.openwebui.plugins.parts.shapes import Json

Emitter = Callable[[Json], Awaitable[None]] | None
Asker = Callable[[Json], Awaitable[Any]] | None


@dataclass(eq=False)
class Answer:
    """One model's answer to one message.

    Open WebUI hands messages and metadata to search engines, task models and tools, and saves
    some of what comes of that. So memory text is kept here. It is in the messages only on their
    way to the chat's own model, and at other times a stand-in holds its place.
    """

    person: str
    emit: Emitter
    ask: Asker
    # Tells MemoryHub the person's groups, and gives the layers to ask for. The tools call it too.
    layers: Callable[[float], Awaitable[list[str]]]
    # Tells MemoryHub which memories the model got, for the panel. The tools call it too.
    record: Callable[[list[Json]], object] = lambda given: None
    turn: Json | None = None
    shares: asyncio.Task[Json] | None = None  # What the message asks to have shared with a team.
    status: str = ""
    stable_block: str = ""
    changing_block: str = ""
    stand_ins: dict[str, str] = field(default_factory=dict)  # By the text that each stands for.
    is_revealed: bool = False

    def withhold(self, text: str) -> str:
        """Returns the stand-in for a text. The tools call this too."""
        stand_in = f"[Memories are not saved with the chat. Search again to read them. {uuid4()}]"
        return self.stand_ins.setdefault(text, stand_in)

    def reveal(self, messages: list[Json]) -> list[Json]:
        for text, stand_in in self.stand_ins.items():
            messages = [replaced(message, stand_in, text) for message in messages]
        # Open WebUI rebuilds its prompts, without the stand-ins, when a tool returns sources.
        if is_missing(self.stable_block, messages):
            messages = added_to_system_message(messages, self.stable_block)
        if is_missing(self.changing_block, messages):
            messages = added_to_user_message(messages, self.changing_block)
        self.is_revealed = True
        return messages

    def conceal(self, messages: list[Json]) -> list[Json]:
        texts = [self.stable_block, self.changing_block, *self.stand_ins]
        for text in filter(None, texts):
            stand_in = self.withhold(text)
            messages = [replaced(message, text, stand_in) for message in messages]
        self.is_revealed = False
        return messages


def answers_of(request: Any) -> dict[str | None, Answer]:
    """By message id, since one request may ask several models."""
    if not hasattr(request.state, "memoryhub"):
        request.state.memoryhub = {}
    return request.state.memoryhub


def answer_of(request: Any, metadata: Json | None) -> Answer | None:
    if not (request and metadata and "memoryhub" in metadata):
        return None
    return answers_of(request).get(metadata.get("message_id"))
