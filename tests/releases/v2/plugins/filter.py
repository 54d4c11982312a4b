"""
title: MemoryHub
description: Briefs the model before each answer, and learns from each message after it.
version: 2.0.0
required_open_webui_version: 0.11.2
"""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, Literal

import aiohttp
from pydantic import BaseModel, Field

"""What the filter keeps of an answer while it is under way."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

"""A request's messages. These return copies: models that answer side by side share them."""

"""Open WebUI's nested dicts."""

from typing import Any

Json = dict[str, Any]


def within(data: Json, *keys: str) -> Json:
    """A nested dict, where any level may be missing or null."""
    for key in keys:
        data = data.get(key) or {}
    return data


def messages_of(chat: Any) -> dict[str, Json]:
    """Those of a saved chat, on every branch, by their ids."""
    if not chat:
        return {}
    return within(chat.chat, "history", "messages")




def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("text"))


def user_positions(messages: list[Json]) -> list[int]:
    return [position for position, each in enumerate(messages) if each.get("role") == "user"]


def is_missing(block: str, messages: list[Json]) -> bool:
    return bool(block) and not any(block in text_of(message) for message in messages)


def added_to_system_message(messages: list[Json], block: str) -> list[Json]:
    if messages and messages[0].get("role") == "system":
        return [extended(messages[0], block), *messages[1:]]
    return [{"role": "system", "content": block}, *messages]


def added_to_user_message(messages: list[Json], block: str) -> list[Json]:
    users = user_positions(messages)
    if not users:
        # A provider that keeps the conversation itself is sent only the tools' results.
        return added_to_system_message(messages, block)
    last = users[-1]
    return [*messages[:last], extended(messages[last], block), *messages[last + 1 :]]


def extended(message: Json, block: str) -> Json:
    content = message.get("content") or ""
    if isinstance(content, str):
        return message | {"content": f"{content}\n\n{block}"}
    return message | {"content": [*content, {"type": "text", "text": block}]}


def replaced(message: Json, old: str, new: str) -> Json:
    if old not in text_of(message):
        return message
    content = message["content"]
    if isinstance(content, str):
        return message | {"content": content.replace(old, new)}
    parts = [dict(part) for part in content]
    for part in parts:
        if part.get("text"):
            part["text"] = part["text"].replace(old, new)
    return message | {"content": parts}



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


"""Whose chat it is, and who else can read it."""

from typing import Any

from open_webui.models.access_grants import AccessGrants
from open_webui.models.chats import Chats
from open_webui.models.folders import Folders
from open_webui.models.notes import Notes
from open_webui.models.shared_chats import SharedChats


BLOCK_OPENING = "<memoryhub>\n"
EXTRACTION_OPENING = '{"said_on"'
# Temporary chats, under both their names, and channels, where others read the answer.
UNSAVED_CHATS = ("temporary:", "local:", "channel:")


def is_a_persons_chat(body: Json, metadata: Json) -> bool:
    """Not a temporary chat, a sub-agent, a timer or an automation, nor MemoryHub's own request."""
    is_internal = metadata.get("internal") or is_by_a_program(within(metadata, "user_message"))
    if is_internal or metadata.get("automation_id"):
        return False
    if chat_id := metadata.get("chat_id"):
        return not chat_id.startswith(UNSAVED_CHATS)
    # A pipe may send a chat back through the API, and an admin may make that API MemoryHub's LLM.
    prompts = [text_of(each) for each in body["messages"] if each.get("role") in ("system", "user")]
    return not any(text.startswith(EXTRACTION_OPENING) or BLOCK_OPENING in text for text in prompts)


def is_by_a_program(message: Json) -> bool:
    return bool(within(message, "meta").get("internal"))


async def saved_chat(metadata: Json) -> Any:
    """None for a plain API call."""
    if not metadata.get("chat_id"):
        return None
    chat = await Chats.get_chat_by_id(metadata["chat_id"])
    if not chat:
        raise LookupError("Nothing says who can read this chat.")
    return chat


async def folders_around(chat: Any, metadata: Json) -> list[Any]:
    """The chat's folder and those around it, innermost first."""
    if not chat:
        return []
    found: dict[str, Any] = {}
    folder_id = chat.folder_id or metadata.get("folder_id")
    while folder_id and folder_id not in found:
        # Unlike `get_folder_by_id`, this doesn't pass off a failure as a missing folder.
        matches = await Folders.get_folders_by_ids([folder_id])
        if not matches:
            break
        found[folder_id] = matches[0]
        folder_id = matches[0].parent_id
    return list(found.values())


async def others_can_read(person: str, chat: Any, folders: list[Any]) -> bool:
    """Whether what is written from now on reaches anyone else. A link to a snapshot doesn't."""
    if not chat:
        return False
    if chat.user_id != person:
        return True
    link = await SharedChats.get_by_chat_id(chat.id)
    if link and link.chat.get("share_mode"):
        return True
    for folder in folders:
        if await is_shared(person, "folder", folder):
            return True
    if note_id := (chat.meta or {}).get("note_id"):
        # The model of a note's chat writes into the note.
        note = await Notes.get_note_by_id(note_id)
        return not note or await is_shared(person, "note", note)
    return False


async def is_shared(person: str, kind: str, thing: Any) -> bool:
    if thing.user_id != person:
        return True
    return bool(await AccessGrants.get_grants_by_resource(kind, thing.id))


"""A person's teams."""

from inspect import signature

from open_webui.models.groups import Groups



async def teams_of(person: str) -> list[Json]:
    """Their groups, with those above them. Groups nest since Open WebUI 0.12."""
    options = {}
    if "include_inherited" in signature(Groups.get_groups_by_member_id).parameters:
        options["include_inherited"] = True
    groups = await Groups.get_groups_by_member_id(person, **options)
    return [{"id": group.id, "name": group.name} for group in groups]


"""What the person and the log are told."""

import asyncio
from contextlib import suppress

import aiohttp

"""Keeps a memory's text from being taken for markup."""

import re


def plain(text: str) -> str:
    """The dialog renders Markdown, in which a backslash before a bracket starts a formula."""
    one_line = " ".join(text.split())
    return re.sub(r"[^\w ]|_", lambda sign: f"&#{ord(sign[0])};", one_line)



CONFIRM_SECONDS = 600


async def choose(ask: Asker, question: Json) -> str:
    """The person's answer to a question of Review, or blank if there is none."""
    if not ask:
        return ""
    message = f"**{plain(question['text'])}**\n\n{plain(question['help'])}"
    dialog = {"type": "confirmation", "data": {"title": question["title"], "message": message}}
    with suppress(Exception):
        reply = await asyncio.wait_for(ask(dialog), CONFIRM_SECONDS)
        # With no browser to ask, the reply is a dict that describes the error.
        if reply is True:
            return "share"
        if reply is False:
            return "discard"
    return ""


async def toast(emit: Emitter, kind: str, text: str) -> None:
    if emit:
        with suppress(Exception):
            await emit({"type": "notification", "data": {"type": kind, "content": text}})


def recall_status(count: int) -> str:
    if count == 1:
        return "Recalled 1 memory"
    return f"Recalled {count} memories"


def news_of(source: Json) -> list[str]:
    outcomes = [result["outcome"] for result in source["results"]]
    counts = {
        "Saved {}": outcomes.count("stored") + outcomes.count("replaced"),
        "Removed {}": outcomes.count("retired"),
        "{} to review": outcomes.count("pending"),
    }
    news = [text.format(count) for text, count in counts.items() if count]
    if source["status"] == "failed":
        news.append("Could not learn from this message")
    return news


def describe(error: Exception) -> str:
    """Without its message, which may quote the chat."""
    if isinstance(error, aiohttp.ClientResponseError):
        return f"status {error.status}"
    return type(error).__name__


"""What was said, when and where."""

import hashlib
import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

"""The options of a chat that its extraction has to repeat."""

# Ollama loads a model anew when one of its runner's options differs from the last request's.
RUNNER_OPTIONS = (
    "num_ctx",
    "num_batch",
    "num_gpu",
    "main_gpu",
    "num_thread",
    "use_mmap",
    "use_mlock",
)
CHAT_OPTIONS = (*RUNNER_OPTIONS, "keep_alive", "think")



MESSAGES_SENT = 21
NAME_CHARS = 255
OPTION_CHARS = 50


def conversation(body: Json, metadata: Json) -> list[Json]:
    """The last few messages as plain text, ending with the one that the person typed."""
    said = [
        {"role": message["role"], "content": text_of(message)}
        for message in body["messages"]
        if message.get("role") in ("user", "assistant")
    ]
    users = user_positions(said)
    if not users:
        return []
    # A guided regeneration adds a user message of its own, and an attachment adds to the person's.
    typed = text_of(metadata.get("user_message") or said[users[-1]])
    latest = {"role": "user", "content": typed}
    if not typed.strip():
        return [latest]  # The message before it would pass for the latest.
    holders = [position for position in users if typed in said[position]["content"]]
    earlier = said[: max(holders, default=users[-1])]
    return [*earlier, latest][-MESSAGES_SENT:]


def since_anyone_else_spoke(said: list[Json], person: str, chat: Any, metadata: Json) -> list[Json]:
    """A chat that was once shared, or is a copy of one, holds other people's messages."""
    stored = [message for message in branch(chat, metadata) if message.get("role") == "user"]
    own: list[Json] = []
    for start, message in zip(reversed(user_positions(said)), stored, strict=False):
        author = message.get("user_id") or person
        if author != person or is_by_a_program(message):
            return own
        own = said[start:]
    return said


def branch(chat: Any, metadata: Json) -> Iterator[Json]:
    """The saved messages, back from the one that is being answered."""
    unvisited = dict(messages_of(chat))
    message_id = metadata.get("user_message_id")
    while message_id in unvisited:
        message = unvisited.pop(message_id)
        yield message
        message_id = message.get("parentId")


def turn(said: list[Json], user: Json, metadata: Json) -> Json:
    """Its id stays the same when the answer is regenerated or continued, or two models answer."""
    at = datetime.fromtimestamp(time_said(metadata), zone(user))
    fingerprint = hashlib.sha256(f"{at:%F}{json.dumps(said)}".encode()).hexdigest()
    message_id = metadata.get("user_message_id") or fingerprint
    return {"id": f"openwebui:{message_id}", "messages": said, "at": at.isoformat()}


def time_said(metadata: Json) -> float:
    """An old message keeps its date. For a new one, this clock is better than the browser's."""
    now = time.time()
    sent = within(metadata, "user_message").get("timestamp")
    if isinstance(sent, int) and 0 < sent < now - 3600:
        return sent
    return now


def zone(user: Json) -> tzinfo:
    try:
        return ZoneInfo(user.get("timezone") or "UTC")
    except (LookupError, OSError, ValueError):
        return UTC


def whereabouts(body: Json, metadata: Json, model: Json, folders: list[Any]) -> Json:
    """The chat, its model, and the scopes that it is in, with their labels."""
    labels = {f"folder:{folder.id}": f"Folder: {folder.name}" for folder in folders}
    model_id = body.get("model", "")
    if metadata.get("direct"):
        model_id = ""  # The person names such a model, and only their browser can reach it.
    if model_id:
        labels[f"model:{model_id}"] = f"Model: {model.get('name') or model_id}"
    places = {name[:NAME_CHARS]: label[:NAME_CHARS] for name, label in labels.items()}
    return {"chat_id": metadata.get("chat_id") or "", "model": model_id, "places": places}


def ollama_options(body: Json) -> Json:
    """The admin's, the model's, the person's and the chat's, which Open WebUI has merged by now."""
    return {
        name: value
        for name, value in within(body, "options").items()
        if name in CHAT_OPTIONS and isinstance(value, str | int)
        if len(str(value)) <= OPTION_CHARS
    }



log = logging.getLogger("memoryhub")

TOOLS_ID = "memoryhub_tools"
# "And on Sunday?" may follow "And on Saturday?", which follows the question itself.
REQUESTS_RECALLED_FOR = 3
RETAIN_SECONDS = 600
RETRY_SECONDS = 3
STATUS_DELAYS = (0.5,) * 6 + (2,) * 10 + (10,) * 12 + (30,) * 16
UNFINISHED = ("queued", "running")


class Filter:
    class Valves(BaseModel):
        url: str = Field(
            default="http://127.0.0.1:8000",
            description="MemoryHub's address, as this server reaches it.",
        )
        key: str = Field(
            default="",
            description="A service key.",
            json_schema_extra={"input": {"type": "password"}},
        )
        enabled: bool = Field(
            default=True, description="Off leaves every chat as it would be without MemoryHub."
        )
        opt_in: bool = Field(
            default=False, description="Only for people who have switched memory on themselves."
        )
        layers: Literal["both", "personal", "public"] = Field(
            default="both", description="Which layers are recalled. Teams come with 'both'."
        )
        show_status: bool = Field(
            default=True, description="Show how many memories were recalled and saved."
        )
        offer_tools: bool = Field(
            default=True, description="Give the memory tools to models that call tools natively."
        )
        api_calls: bool = Field(
            default=True,
            description="Also recall and learn for programs that use Open WebUI's API.",
        )
        all_in_system_message: bool = Field(
            default=False, description="Put all memories there. It defeats prompt caches."
        )
        max_chars: int = Field(
            default=2000, ge=0, le=100_000, description="The size of each block of memories."
        )
        timeout: float = Field(
            default=2, gt=0, description="Seconds to wait for recall before answering without it."
        )
        debug: bool = Field(
            default=False, description="Log counts and timings. Memory text is never logged."
        )
        priority: int = Field(default=0, description="Filters with a lower number run first.")

    class UserValves(BaseModel):
        memory: Literal["default", "on", "off"] = Field(
            default="default",
            description="By default, it follows the switch in Settings > Personalization.",
        )

    def __init__(self) -> None:
        self.valves = self.Valves()
        self.tasks: set[asyncio.Task[Any]] = set()  # The event loop holds its tasks only weakly.
        # By person: the answers that are under way, and the last turn that was set to be sent.
        self.under_way: dict[str, list[Answer]] = {}
        self.last_delivery: dict[str, asyncio.Task[None]] = {}

    async def inlet(
        self,
        body: Json,
        __request__: Any = None,
        __user__: Json | None = None,
        __metadata__: Json | None = None,
        __model__: Json | None = None,
        __event_emitter__: Emitter = None,
        __event_call__: Asker = None,
    ) -> Json:
        """Recalls, but adds nothing to the messages yet."""
        user = __user__ or {}
        metadata = __metadata__ or {}
        model = __model__ or {}
        is_installed_twice = "memoryhub" in metadata
        if not self.valves.enabled or is_installed_twice:
            return body
        try:
            if self._is_wanted(body, user, metadata, model):
                layers = partial(self._current_layers, user)
                answer = Answer(user["id"], __event_emitter__, __event_call__, layers)
                await self._prepare(body, __request__, user, metadata, model, answer)
        except Exception as error:  # Whatever goes wrong here, the chat goes on.
            log.warning("MemoryHub recalled nothing: %s", describe(error))
            await self._show(__event_emitter__, "Memory is unavailable")
        return body

    async def request(
        self, body: Json, __request__: Any = None, __metadata__: Json | None = None
    ) -> Json:
        """Runs just before each call to the chat's own model."""
        if answer := answer_of(__request__, __metadata__):
            body["messages"] = answer.reveal(body["messages"])
        return body

    async def stream(
        self,
        event: Json,
        __body__: Json | None = None,
        __request__: Any = None,
        __metadata__: Json | None = None,
    ) -> Json:
        """The model has its prompt now. Tools and the compacting model get these messages next."""
        answer = answer_of(__request__, __metadata__)
        if answer and answer.is_revealed and __body__:
            __body__["messages"] = answer.conceal(__body__["messages"])
        return event

    async def outlet(
        self, body: Json, __request__: Any = None, __metadata__: Json | None = None
    ) -> Json:
        if answer := answer_of(__request__, __metadata__):
            self._finish(answer)
        return body

    def _is_wanted(self, body: Json, user: Json, metadata: Json, model: Json) -> bool:
        if not can(model, "memory"):
            return False
        is_api_call = not metadata.get("session_id") and not metadata.get("chat_id")
        is_declined = within(body, "features").get("memory") is False
        if is_api_call and (is_declined or not self.valves.api_calls):
            return False
        choice = getattr(user.get("valves"), "memory", "default")
        if choice != "default":
            return choice == "on"
        # The browser's `features.memory` can't tell the person's switch from the admin's.
        own_switch = within(user, "settings", "ui").get("memory")
        if own_switch is None:
            return not self.valves.opt_in
        return bool(own_switch)

    async def _prepare(
        self, body: Json, request: Any, user: Json, metadata: Json, model: Json, answer: Answer
    ) -> None:
        # Replaced, not changed: models that answer side by side share the body's lists and dicts.
        body["features"] = within(body, "features") | {"memory": False}
        said = conversation(body, metadata)
        if not said or not is_a_persons_chat(body, metadata):
            return
        person = user["id"]
        chat = await saved_chat(metadata)
        folders = await folders_around(chat, metadata)
        other_tools = [tool for tool in body.get("tool_ids") or [] if tool != TOOLS_ID]
        if await others_can_read(person, chat, folders):
            body["tool_ids"] = other_tools
            return
        if self.valves.offer_tools and calls_tools(metadata, model):
            body["tool_ids"] = [*other_tools, TOOLS_ID]

        where = whereabouts(body, metadata, model, folders)
        # Also for an old message that is answered again, since the model is told it as today.
        now = datetime.now(zone(user)).isoformat(timespec="seconds")
        # The tools work only where they find this.
        metadata["memoryhub"] = {
            "person": person,
            "where": where,
            "layers": self._layers(),
            "at": now,
        }
        answers_of(request)[metadata.get("message_id")] = answer
        if own_words := since_anyone_else_spoke(said, person, chat, metadata):
            answer.turn = where | turn(own_words, user, metadata)
            answer.turn["model_options"] = ollama_options(body)
            self._begin(answer)
        if metadata.get("message_id") and where["chat_id"]:
            ids = {"answer_id": metadata["message_id"], "chat_id": where["chat_id"]}
            answer.record = lambda given: self._start(self._record(answer, ids, given))
        await self._brief(answer, said, where, now)

    def _layers(self) -> list[str]:
        """Without teams, so that release 1's tools never see one."""
        if self.valves.layers == "both":
            return ["personal", "public"]
        return [self.valves.layers]

    async def _current_layers(self, user: Json, seconds: float) -> list[str]:
        """Some changes to a group fire no event, so its members are looked up each time."""
        try:
            async with asyncio.timeout(seconds):
                person = {"name": user.get("name"), "email": user.get("email"), "active": True}
                person["teams"] = await teams_of(user["id"])
                await self._call(user["id"], "person", person, method="PUT")
        except Exception as error:
            log.warning("MemoryHub was not told of a person's groups: %s", describe(error))
            return self._layers()
        if self.valves.layers == "both":
            return [*self._layers(), "team"]
        return self._layers()

    async def _brief(self, answer: Answer, said: list[Json], where: Json, now: str) -> None:
        """All of it within the one time-out."""
        async with asyncio.timeout(self.valves.timeout) as limit:
            layers = await answer.layers(self.valves.timeout / 2)
            if answer.turn:
                answer.shares = self._start(self._read_shares(answer))
            recalled = await self._recall(answer, said, where, now, layers)
        if self.valves.all_in_system_message:
            answer.stable_block = recalled["context"]
        else:
            answer.stable_block = recalled["pinned_context"]
            answer.changing_block = recalled["relevant_context"]
        answer.record(recalled.get("given", []))
        if answer.shares:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(limit.when()):
                    note = (await asyncio.shield(answer.shares))["note"]
                    answer.changing_block = f"{answer.changing_block}\n{note}".strip()
        # Instructions and the profile go with every message, so they alone are no news.
        if count := recalled["count"]:
            answer.status = recall_status(count)
            await self._show(answer.emit, answer.status)

    async def _recall(
        self, answer: Answer, said: list[Json], where: Json, now: str, layers: list[str]
    ) -> Json:
        start = user_positions(said)[-REQUESTS_RECALLED_FOR:][0]
        question = {
            "messages": said[start:],
            "standing": True,
            "brief": True,
            "at": now,
            "layers": layers,
            "scopes": list(where["places"]),
            "model": where["model"],
            "max_chars": self.valves.max_chars,
        }
        return await self._call(answer.person, "recall", question, self.valves.timeout)

    async def _record(self, answer: Answer, ids: Json, given: list[Json]) -> None:
        record = ids | {"given": given, "expects_turn": bool(answer.turn)}
        try:
            await self._call(answer.person, "openwebui/briefings", record)
        except Exception as error:
            log.warning("MemoryHub has no record of an answer: %s", describe(error))

    async def _read_shares(self, answer: Answer) -> Json:
        try:
            return await self._call(answer.person, "openwebui/shares", answer.turn)
        except Exception as error:  # The turn is read again later, and then Review asks.
            log.warning("MemoryHub did not look for a request to share: %s", describe(error))
            return {"note": "", "questions": [], "refusals": []}

    async def _confirm(self, answer: Answer, shares: asyncio.Task[Json]) -> None:
        """Dialogs and toasts are private, and not saved. With no answer, it waits in Review."""
        found = await shares
        for reason in found["refusals"]:
            await toast(answer.emit, "warning", reason)
        for question in found["questions"]:
            choice = await choose(answer.ask, question)
            if not choice:
                await self._show(answer.emit, "1 to review")
                continue
            route = f"reviews/{question['id']}/answer"
            try:
                await self._call(
                    answer.person, route, {"answer": choice, "shown": question["text"]}
                )
            except Exception as error:
                log.warning("MemoryHub did not take an answer: %s", describe(error))
                await toast(answer.emit, "error", "That did not work. See Review in MemoryHub.")
            else:
                await toast(answer.emit, "info", question["outcomes"][choice])

    def _begin(self, answer: Answer) -> None:
        self.under_way.setdefault(answer.person, []).append(answer)
        if answering := asyncio.current_task():
            # An answer that is stopped, or fails, never reaches outlet.
            answering.add_done_callback(lambda _: self._finish(answer))

    def _finish(self, answer: Answer) -> None:
        """A turn waits for its answer, so that extraction doesn't compete for a local model.

        It can't wait for longer than a later turn does, which might take it back.
        """
        under_way = self.under_way.get(answer.person, [])
        while answer in under_way:
            self._queue(under_way.pop(0))
        if not under_way:
            self.under_way.pop(answer.person, None)

    def _queue(self, answer: Answer) -> None:
        previous = self.last_delivery.get(answer.person)
        self.last_delivery[answer.person] = self._start(self._deliver(answer, previous))
        if answer.shares:
            self._start(self._confirm(answer, answer.shares))

    async def _deliver(self, answer: Answer, previous: asyncio.Task[None] | None) -> None:
        deadline = time.monotonic() + RETAIN_SECONDS
        if previous:
            await asyncio.wait([previous])
        while not await self._offer(answer) and time.monotonic() < deadline:
            await asyncio.sleep(RETRY_SECONDS)
        if self.last_delivery[answer.person] is asyncio.current_task():
            del self.last_delivery[answer.person]

    async def _offer(self, answer: Answer) -> bool:
        """Whether the turn is dealt with: taken, or refused for good."""
        try:
            source = await self._call(answer.person, "retain", answer.turn)
        except Exception as error:
            log.warning("MemoryHub did not take a turn: %s", describe(error))
            return isinstance(error, aiohttp.ClientResponseError) and error.status < 429
        if answer.emit:
            self._start(self._report(answer, source))
        return True

    async def _report(self, answer: Answer, source: Json) -> None:
        """MemoryHub hands out each notice once, however many answers ask."""
        await self._give_notice(answer, source)  # For what the model's own tools have changed.
        if source["status"] not in UNFINISHED:
            return  # An earlier answer to the same message has its counts.
        source = await self._once_read(answer, source)
        if news := news_of(source):
            # The chat shows only its latest status.
            await self._show(answer.emit, " · ".join(filter(None, [answer.status, *news])))

    async def _give_notice(self, answer: Answer, source: Json) -> None:
        """A toast is private and is not saved, so it can say which memory went."""
        with suppress(aiohttp.ClientError, TimeoutError):
            found = await self._call(
                answer.person, "openwebui/notices", {"source_id": source["id"]}
            )
            for notice in found["notices"]:
                await toast(answer.emit, "info", notice)

    async def _once_read(self, answer: Answer, source: Json) -> Json:
        route = source["status_url"].partition("/api/v1/")[2]
        for delay in STATUS_DELAYS:
            await asyncio.sleep(delay)
            known = source["results"]
            with suppress(aiohttp.ClientError, TimeoutError):
                source = await self._call(answer.person, route, method="GET")
            # A request to forget is carried out at once, even while the LLM is away.
            if source["results"] != known:
                await self._give_notice(answer, source)
            if source["status"] not in UNFINISHED:
                break
        return source

    def _start(self, job: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(job)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def _show(self, emit: Emitter, text: str) -> None:
        """A status is saved and shared with the chat, so it holds counts and never memory text."""
        if emit and self.valves.show_status:
            with suppress(Exception):  # No status is worth a failed chat.
                await emit({"type": "status", "data": {"description": text, "done": True}})

    async def _call(
        self,
        person: str,
        route: str,
        body: Json | None = None,
        seconds: float = 30,
        method: str = "POST",
    ) -> Json:
        started = time.monotonic()
        key = self.valves.key.strip()
        async with aiohttp.request(
            method,
            f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}",
            json=body,
            headers={"Authorization": f"Bearer {key}", "X-MemoryHub-User": person},
            timeout=aiohttp.ClientTimeout(seconds),
            raise_for_status=True,
        ) as response:
            reply = await response.json(content_type=None) or {}  # A 204 has no body.
        if self.valves.debug:
            outcome = reply.get("status", "done")
            if "count" in reply:
                outcome = f"{reply['count']} memories"
            milliseconds = (time.monotonic() - started) * 1000
            log.info("MemoryHub %s: %s in %.0f ms", route, outcome, milliseconds)
        return reply


def calls_tools(metadata: Json, model: Json) -> bool:
    """Where Open WebUI offers its own tools. A plain API caller would be handed the tool call."""
    is_native = within(metadata, "params").get("function_calling") != "legacy"
    return bool(metadata.get("session_id")) and is_native and can(model, "builtin_tools")


def can(model: Json, capability: str) -> bool:
    return within(model, "info", "meta", "capabilities").get(capability, True)
