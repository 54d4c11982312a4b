"""
title: MemoryHub events
description: Tells MemoryHub of deleted people and chats, and lends it each person's models to read their messages.
version: 1.0.0
"""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import aiohttp
from fastapi import Depends, HTTPException, Request
from fastapi.routing import APIRoute
from open_webui.models.chats import Chats
from open_webui.models.functions import Functions
from open_webui.models.memories import Memories
from open_webui.models.users import Users
from open_webui.utils.auth import get_admin_user
from open_webui.utils.chat import generate_chat_completion
from open_webui.utils.models import get_all_models
from pydantic import BaseModel, Field

log = logging.getLogger("memoryhub")

Json = dict[str, Any]

PREFIX = "/api/memoryhub"
PASSED_ON = ("model", "messages", "response_format", "temperature", "max_completion_tokens")
DELAYS = (0, 2, 10, 60, 300, 900, 3600)
CHATS_AT_ONCE = 500
SECRET: Json = {"input": {"type": "password"}}


class Event:
    class Valves(BaseModel):
        url: str = Field(default="http://127.0.0.1:8000", description="Where this server finds MemoryHub.")
        key: str = Field(default="", description="The key that the filter has.", json_schema_extra=SECRET)
        llm_key: str = Field(
            default="",
            description="What MemoryHub must show to use people's models. Blank: never.",
            json_schema_extra=SECRET,
        )

    def __init__(self) -> None:
        self.valves = self.Valves()
        self.id = ""
        self.tasks: set[asyncio.Task[None]] = set()

    async def event(self, event: Json, __event_name__: str, __id__: str, __app__: Any) -> None:
        if not self.id:
            # The first event is the server's start, or the one that announces this code.
            self.id = __id__
            self._add_routes(__app__)
        subject, actor = ((event.get(role) or {}).get("id", "") for role in ("subject", "actor"))
        if __event_name__ == "user.deleted":
            self._keep_trying(partial(self._call, "DELETE", "openwebui/person", subject))
        elif __event_name__ == "chat.deleted":
            self._keep_trying(partial(self._report_chats, event["data"]["owner_id"], [subject]))
        elif __event_name__ in ("chat.deleted_all", "folder.deleted"):
            self._keep_trying(partial(self._report_chats, actor, []))

    async def _report_chats(self, person: str, deleted: list[str]) -> None:
        """No event names the chats that go with a folder, so this looks for the ones that are missing."""
        known = (await self._call("GET", "openwebui/chats", person))["chat_ids"]
        for start in range(0, max(len(known), 1), CHATS_AT_ONCE):
            batch = known[start : start + CHATS_AT_ONCE]
            if gone := {*batch, *deleted}.difference(await Chats.get_owner_ids_by_chat_ids(batch)):
                await self._call("POST", "openwebui/chats/deleted", person, {"chat_ids": list(gone)})

    def _keep_trying(self, job: Callable[[], Awaitable[Any]]) -> None:
        """Open WebUI sends each event once."""

        async def run() -> None:
            for delay in DELAYS:
                await asyncio.sleep(delay)
                try:
                    await job()
                    return
                except (aiohttp.ClientError, TimeoutError) as error:
                    log.warning("MemoryHub has not heard of a deletion yet (%s)", type(error).__name__)

        self.tasks = {task for task in self.tasks if not task.done()} | {asyncio.create_task(run())}

    async def _call(self, method: str, route: str, person: str, body: Json | None = None, seconds: int = 120) -> Json:
        options = {
            "headers": {"X-MemoryHub-User": person, "Authorization": f"Bearer {self.valves.key.strip()}"},
            "timeout": aiohttp.ClientTimeout(seconds),
            "raise_for_status": True,
        }
        url = f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}"
        async with aiohttp.request(method, url, json=body, **options) as reply:
            return {} if reply.status == 204 else await reply.json()

    def _add_routes(self, app: Any) -> None:
        memoryhub, admin = [Depends(self._require_llm_key)], [Depends(self._require_active), Depends(get_admin_user)]
        ours = [
            APIRoute(f"{PREFIX}/chat/completions", self._complete, methods=["POST"], dependencies=memoryhub),
            APIRoute(f"{PREFIX}/check", self._check, methods=["POST"], dependencies=memoryhub),
            APIRoute(f"{PREFIX}/built-in-memories", self._built_in_memories, methods=["POST"], dependencies=admin),
        ]
        others = [route for route in app.router.routes if not getattr(route, "path", "").startswith(PREFIX)]
        # In front, since the last route serves the web app for any path.
        app.router.routes[:] = ours + others

    async def _require_active(self) -> None:
        """A route outlives its function until the server restarts."""
        function = await Functions.get_function_by_id(self.id)
        if not (function and function.is_active):
            raise HTTPException(404, "MemoryHub is not connected.")
        self.valves = self.Valves(**await Functions.get_function_valves_by_id(self.id) or {})

    async def _require_llm_key(self, request: Request) -> None:
        await self._require_active()
        key, shown = self.valves.llm_key.strip(), request.headers.get("Authorization", "")
        if not (key and hmac.compare_digest(shown.encode(), f"Bearer {key}".encode())):
            raise HTTPException(401, "This is not the llm_key valve.")

    async def _complete(self, request: Request, form: Json) -> Any:
        """One completion, with the rights of the person in `user`. No filter runs, so it can't be learnt from."""
        user = await Users.get_user_by_id(str(form.get("user")))
        if not user or user.role not in ("user", "admin"):
            raise HTTPException(403, "This person can't use any model.")
        if not request.app.state.MODELS:
            await get_all_models(request, user=user)
        payload = {name: form[name] for name in PASSED_ON if name in form} | {"stream": False}
        if request.app.state.MODELS.get(payload.get("model"), {}).get("owned_by") == "ollama":
            names = {"temperature": "temperature", "max_completion_tokens": "num_predict"}
            payload["options"] = {option: payload.pop(name) for name, option in names.items() if name in payload}
        try:
            return await generate_chat_completion(request, payload, user, bypass_system_prompt=True)
        except Exception as error:
            if str(error) == "Model not found":
                raise HTTPException(404, "There is no such model for this person.") from None
            raise

    async def _check(self) -> Json:
        """A round trip to MemoryHub, and whether a filter is set to make the same one."""
        try:
            await self._call("POST", "recall", "", {"query": "Is this MemoryHub?", "k": 0}, seconds=15)
        except aiohttp.ClientResponseError as error:
            problem = "its key was refused" if error.status == 401 else f"the answer had status {error.status}"
        except (aiohttp.ClientError, TimeoutError) as error:
            problem = str(error) or "no answer came"
        else:
            problem = ""
        filters = await Functions.get_functions_by_type("filter", active_only=True)
        valves = [await Functions.get_function_valves_by_id(function.id) or {} for function in filters]
        ours = [each for each in valves if (each.get("url"), each.get("key")) == (self.valves.url, self.valves.key)]
        return {"address": self.valves.url, "problem": problem, "filter": any(v.get("enabled", True) for v in ours)}

    async def _built_in_memories(self) -> list[Json]:
        """Those of people who still have an account."""
        memories = await Memories.get_memories()
        people = {id_: await Users.get_user_by_id(id_) for id_ in {memory.user_id for memory in memories}}
        return [
            memory.model_dump() | {"user_name": user.name} for memory in memories if (user := people[memory.user_id])
        ]
