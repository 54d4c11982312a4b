"""
title: MemoryHub
description: Recalls what matters before each answer, and learns from each message after it.
version: 1.0.0
"""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal
from zoneinfo import ZoneInfo

import aiohttp
from open_webui.models.chats import Chats
from open_webui.models.folders import Folders
from pydantic import BaseModel, Field

log = logging.getLogger("memoryhub")

Json = dict[str, Any]
Emitter = Callable[[Json], Awaitable[None]] | None

TOOLS_ID = "memoryhub_tools"
BLOCK_OPENING = "<memoryhub>\n"
EXTRACTION_OPENING = '{"said_on"'
# Temporary chats, under both their names, and channels, where others read the answer.
UNSAVED_CHATS = ("temporary:", "local:", "channel:")
MESSAGES_SENT = 21
NAME_CHARS = 255
RETAIN_DELAYS = (0, 1) + (5,) * 24 + (60,) * 8
STATUS_DELAYS = (0.5,) * 6 + (2,) * 10 + (10,) * 12
UNFINISHED = ("queued", "running")


class Filter:
    class Valves(BaseModel):
        url: str = Field(default="http://127.0.0.1:8000", description="MemoryHub's address, as this server reaches it.")
        key: str = Field(default="", description="A service key.", json_schema_extra={"input": {"type": "password"}})
        enabled: bool = Field(default=True, description="Off leaves every chat as it would be without MemoryHub.")
        opt_in: bool = Field(default=False, description="Only for people who have switched memory on themselves.")
        layers: Literal["both", "personal", "public"] = Field(default="both", description="Which layers are recalled.")
        show_status: bool = Field(default=True, description="Show how many memories were recalled and saved.")
        offer_tools: bool = Field(default=True, description="Give the memory tools to models that call tools natively.")
        api_calls: bool = Field(
            default=True, description="Also recall and learn for programs that use Open WebUI's API."
        )
        all_in_system_message: bool = Field(
            default=False, description="Put all memories there. It defeats prompt caches."
        )
        max_chars: int = Field(default=2000, ge=0, le=100_000, description="The size of each block of memories.")
        timeout: float = Field(default=2, gt=0, description="Seconds to wait for recall before answering without it.")
        debug: bool = Field(default=False, description="Log counts and timings. Memory text is never logged.")
        priority: int = Field(default=0, description="Filters with a lower number run first.")

    class UserValves(BaseModel):
        memory: Literal["default", "on", "off"] = Field(
            default="default", description="By default, it follows the switch in Settings > Personalization."
        )

    def __init__(self) -> None:
        self.valves = self.Valves()
        self.tasks: set[asyncio.Task[None]] = set()  # The event loop holds its tasks only weakly.

    async def inlet(
        self,
        body: Json,
        __user__: Json | None = None,
        __metadata__: Json | None = None,
        __model__: Json | None = None,
        __event_emitter__: Emitter = None,
    ) -> Json:
        user, metadata = __user__ or {}, __metadata__ or {}
        # The key is there already if this file was installed twice.
        if not self.valves.enabled or "memoryhub" in metadata:
            return body
        try:
            await self._prepare(body, user, metadata, __model__ or {}, __event_emitter__)
        except Exception as error:  # Whatever goes wrong here, the chat goes on.
            log.warning("MemoryHub recalled nothing: %s", describe(error))
            await self._show(__event_emitter__, "Memory is unavailable")
        return body

    async def request(self, body: Json, __metadata__: Json | None = None) -> Json:
        """Runs just before the chat's own model, when the task model has seen all that it will."""
        if recalled := (__metadata__ or {}).get("memoryhub", {}).pop("held_back", None):
            self._inject(body, recalled)
        return body

    async def outlet(self, body: Json, __metadata__: Json | None = None, __event_emitter__: Emitter = None) -> Json:
        self._learn((__metadata__ or {}).get("memoryhub", {}), __event_emitter__)
        return body

    async def _prepare(self, body: Json, user: Json, metadata: Json, model: Json, emit: Emitter) -> None:
        if not self._is_wanted(body, user, metadata, model):
            return
        # Replaced, not changed: two models that answer side by side share the body's lists and dicts.
        body["features"] = (body.get("features") or {}) | {"memory": False}
        said = conversation(body, metadata)
        if not said or not is_a_persons_chat(body, metadata):
            return
        # The person names a direct connection's model, and only their browser can reach it.
        model_id = "" if metadata.get("direct") else body.get("model", "")
        places = await folders(user, metadata)
        if model_id:
            places[f"model:{model_id}"[:NAME_CHARS]] = f"Model: {model.get('name') or model_id}"[:NAME_CHARS]
        where = {"chat_id": metadata.get("chat_id") or "", "model": model_id, "places": places}
        state = metadata["memoryhub"] = {"person": user["id"], "where": where, "layers": self._layers()}
        # In a shared chat, one person can regenerate the answer to another's message.
        if (metadata.get("user_message") or {}).get("user_id") in (None, user["id"]):
            state["turn"] = where | turn(said, user, metadata)
        if answering := asyncio.current_task():
            # An answer that is stopped, or fails, never reaches outlet.
            answering.add_done_callback(lambda _: self._learn(state, emit))
        if self.valves.offer_tools and calls_tools(metadata, model):
            body["tool_ids"] = list(dict.fromkeys([*(body.get("tool_ids") or []), TOOLS_ID]))
        await self._recall(body, said, state, emit)

    def _is_wanted(self, body: Json, user: Json, metadata: Json, model: Json) -> bool:
        if not can(model, "memory"):
            return False
        if not metadata.get("session_id") and not metadata.get("chat_id"):
            declined = (body.get("features") or {}).get("memory") is False
            if declined or not self.valves.api_calls:
                return False
        if (choice := getattr(user.get("valves"), "memory", "default")) != "default":
            return choice == "on"
        # The browser's `features.memory` can't tell the person's switch from the admin's, so read their own.
        switch = ((user.get("settings") or {}).get("ui") or {}).get("memory")
        return not self.valves.opt_in if switch is None else bool(switch)

    def _layers(self) -> list[str]:
        return ["personal", "public"] if self.valves.layers == "both" else [self.valves.layers]

    async def _recall(self, body: Json, said: list[Json], state: Json, emit: Emitter) -> None:
        question = {
            "messages": said[-3:],
            "layers": state["layers"],
            "scopes": list(state["where"]["places"]),
            "model": state["where"]["model"],
            "max_chars": self.valves.max_chars,
        }
        recalled = await self._call(state["person"], "recall", question, self.valves.timeout)
        if any(memory["local_only"] for memory in recalled["memories"]):
            # Between here and the answer, messages may go to a task model, which nobody said was trusted.
            state["held_back"] = recalled
        else:
            self._inject(body, recalled)
        if count := len(recalled["memories"]):
            state["status"] = f"Recalled {count} {'memory' if count == 1 else 'memories'}"
            await self._show(emit, state["status"])

    def _inject(self, body: Json, recalled: Json) -> None:
        messages = list(body["messages"])
        stable, changing = recalled["pinned_context"], recalled["relevant_context"]
        if self.valves.all_in_system_message:
            stable, changing = recalled["context"], ""
        if changing:
            last = max(index for index, message in enumerate(messages) if message.get("role") == "user")
            messages[last] = extended(messages[last], changing)
        if stable and messages[0].get("role") == "system":
            messages[0] = extended(messages[0], stable)
        elif stable:
            messages.insert(0, {"role": "system", "content": stable})
        body["messages"] = messages

    def _learn(self, state: Json, emit: Emitter) -> None:
        """After the answer, so that extraction never competes with it for a local model."""
        if finished := state.pop("turn", None):
            task = asyncio.create_task(self._retain(finished, state, emit))
            self.tasks.add(task)
            task.add_done_callback(self.tasks.discard)

    async def _retain(self, finished: Json, state: Json, emit: Emitter) -> None:
        for delay in RETAIN_DELAYS:
            await asyncio.sleep(delay)
            try:
                source = await self._call(state["person"], "retain", finished)
                if source["status"] in UNFINISHED and emit and self.valves.show_status:
                    await self._report(source, state, emit)
                return
            except Exception as error:
                log.warning("MemoryHub did not take a turn: %s", describe(error))
                if isinstance(error, aiohttp.ClientResponseError) and error.status < 429:
                    return

    async def _report(self, source: Json, state: Json, emit: Emitter) -> None:
        route = source["status_url"].partition("/api/v1/")[2]
        for delay in STATUS_DELAYS:
            await asyncio.sleep(delay)
            if (source := await self._call(state["person"], route))["status"] not in UNFINISHED:
                break
        outcomes = [result["outcome"] for result in source["results"]]
        counts = {
            "Saved {}": outcomes.count("stored") + outcomes.count("replaced"),
            "Removed {}": outcomes.count("retired"),
            "{} to review": outcomes.count("pending"),
            "Could not learn from this message": source["status"] == "failed",
        }
        if news := [text.format(count) for text, count in counts.items() if count]:
            # The chat shows only its latest status.
            await self._show(emit, " · ".join(filter(None, [state.get("status"), *news])))

    async def _show(self, emit: Emitter, text: str) -> None:
        """A status is saved with the chat and shared with it, so it holds counts and never memory text."""
        if emit and self.valves.show_status:
            with suppress(Exception):  # No status is worth a failed chat.
                await emit({"type": "status", "data": {"description": text, "done": True}})

    async def _call(self, person: str, route: str, body: Json | None = None, seconds: float = 30) -> Json:
        url, started = f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}", time.monotonic()
        headers = {"Authorization": f"Bearer {self.valves.key.strip()}", "X-MemoryHub-User": person}
        limit = aiohttp.ClientTimeout(seconds)
        async with aiohttp.request("POST" if body else "GET", url, json=body, headers=headers, timeout=limit) as reply:
            reply.raise_for_status()
            answer = await reply.json()
        if self.valves.debug:
            outcome = answer.get("status") or f"{len(answer['memories'])} memories"
            log.info("MemoryHub %s: %s in %.0f ms", route, outcome, (time.monotonic() - started) * 1000)
        return answer


def is_a_persons_chat(body: Json, metadata: Json) -> bool:
    """Not a temporary chat, a sub-agent, a timer or an automation, nor a request that MemoryHub itself caused."""
    internal = metadata.get("internal") or ((metadata.get("user_message") or {}).get("meta") or {}).get("internal")
    if internal or metadata.get("automation_id") or (metadata.get("chat_id") or "").startswith(UNSAVED_CHATS):
        return False
    if metadata.get("chat_id"):
        return True
    # A pipe may send a chat back through the API, and an admin may make that API MemoryHub's LLM.
    texts = [text_of(message) for message in body["messages"] if message.get("role") in ("system", "user")]
    return not any(text.startswith(EXTRACTION_OPENING) or BLOCK_OPENING in text for text in texts)


def conversation(body: Json, metadata: Json) -> list[Json]:
    """The last few messages as plain text, ending with the one that the person typed."""
    said = [
        {"role": message["role"], "content": text_of(message)}
        for message in body["messages"]
        if message.get("role") in ("user", "assistant")
    ]
    users = [index for index, message in enumerate(said) if message["role"] == "user"]
    if not users:
        return []
    # A guided regeneration adds a user message of its own, and an attachment adds to the person's.
    typed = text_of(metadata["user_message"]) if metadata.get("user_message") else said[users[-1]]["content"]
    last = next((index for index in reversed(users) if typed in said[index]["content"]), users[-1])
    # With no text of its own, the message before it would pass for the latest.
    earlier = said[:last] if typed.strip() else []
    return [*earlier, {"role": "user", "content": typed}][-MESSAGES_SENT:]


def turn(said: list[Json], user: Json, metadata: Json) -> Json:
    """Its id stays the same when the answer is regenerated or continued, or comes from two models."""
    now = time.time()
    sent = (metadata.get("user_message") or {}).get("timestamp")
    # An old message keeps its date. For a new one, this clock is better than the browser's.
    at = datetime.fromtimestamp(sent if isinstance(sent, int) and 0 < sent < now - 3600 else now, zone(user))
    message_id = metadata.get("user_message_id") or hashlib.sha256(f"{at:%F}{json.dumps(said)}".encode()).hexdigest()
    return {"id": f"openwebui:{message_id}", "messages": said, "at": at.isoformat()}


async def folders(user: Json, metadata: Json) -> dict[str, str]:
    """The chat's folder and those around it, innermost first, as scope names with labels."""
    if not metadata.get("chat_id"):
        return {}
    found: dict[str, str] = {}
    folder_id = await Chats.get_chat_folder_id(metadata["chat_id"], user["id"]) or metadata.get("folder_id")
    while folder_id and f"folder:{folder_id}" not in found and (folder := await Folders.get_folder_by_id(folder_id)):
        found[f"folder:{folder_id}"] = f"Folder: {folder.name}"[:NAME_CHARS]
        folder_id = folder.parent_id
    return found


def calls_tools(metadata: Json, model: Json) -> bool:
    """Where Open WebUI offers its own tools. A plain API caller would be handed the tool call."""
    native = (metadata.get("params") or {}).get("function_calling") != "legacy"
    return bool(metadata.get("session_id")) and native and can(model, "builtin_tools")


def can(model: Json, capability: str) -> bool:
    return (((model.get("info") or {}).get("meta") or {}).get("capabilities") or {}).get(capability, True)


def zone(user: Json) -> tzinfo:
    try:
        return ZoneInfo(user.get("timezone") or "UTC")
    except (LookupError, OSError, ValueError):
        return UTC


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if part.get("text"))


def extended(message: Json, block: str) -> Json:
    content = message.get("content") or ""
    longer = f"{content}\n\n{block}" if isinstance(content, str) else [*content, {"type": "text", "text": block}]
    return message | {"content": longer}


def describe(error: Exception) -> str:
    """Without its message, which may quote the chat."""
    return f"status {error.status}" if isinstance(error, aiohttp.ClientResponseError) else type(error).__name__
