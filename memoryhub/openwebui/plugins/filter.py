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

from memoryhub.openwebui.plugins.parts.answers import Answer, Asker, Emitter, answer_of, answers_of
from memoryhub.openwebui.plugins.parts.audience import (
    folders_around,
    is_a_persons_chat,
    others_can_read,
    saved_chat,
)
from memoryhub.openwebui.plugins.parts.groups import teams_of
from memoryhub.openwebui.plugins.parts.messages import user_positions
from memoryhub.openwebui.plugins.parts.shapes import Json, within
from memoryhub.openwebui.plugins.parts.telling import (
    choose,
    describe,
    news_of,
    recall_status,
    toast,
)
from memoryhub.openwebui.plugins.parts.turns import (
    conversation,
    ollama_options,
    since_anyone_else_spoke,
    turn,
    whereabouts,
    zone,
)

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
