"""
title: Show memories
description: Opens MemoryHub's panel: what an answer was given, and what its message changed.
version: 2.0.0
"""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import aiohttp
from open_webui.models.chats import Chats
from pydantic import BaseModel, Field

from memoryhub.openwebui.plugins.parts.groups import teams_of
from memoryhub.openwebui.plugins.parts.shapes import Json, messages_of

log = logging.getLogger("memoryhub")

Send = Callable[[Json], Awaitable[Any]]

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#555" '
    'stroke-width="1.5" stroke-linejoin="round"><path d="M6 3h12v18l-6-4.5L6 21z"/></svg>'
)
TEMPORARY_CHATS = ("temporary:", "local:")
OPEN_SECONDS = 20
CALL_SECONDS = 20

TEMPORARY = "Memory is off in a temporary chat: nothing is recalled, and nothing is learnt."
UNSAVED = "This answer is not saved in a chat, so there is nothing to show for it."
NOT_THEIRS = "This answer was written for someone else. Only they can see its memories."
AWAY = "MemoryHub is not answering at the moment."
KEY_REFUSED = "MemoryHub refused Open WebUI's key. Ask your admin to connect the two again."
NOT_TAKEN = "MemoryHub could not take that."
NOT_OPENED = "The memory panel could not be opened. Reload the page and try again."


class NothingToShowError(Exception):
    """Its message tells the person why."""


class Action:
    """A press draws the panel, which then calls this action again for each of its steps.

    So the browser needs neither the key nor a way to MemoryHub. Memory text goes only into the
    replies to those calls, which Open WebUI neither saves nor shows to anyone else.
    """

    icon_url = f"data:image/svg+xml,{quote(ICON)}"

    class Valves(BaseModel):
        url: str = Field(default="http://127.0.0.1:8000", description="As in the MemoryHub filter.")
        key: str = Field(
            default="",
            description="As in the filter.",
            json_schema_extra={"input": {"type": "password"}},
        )

    def __init__(self) -> None:
        self.valves = self.Valves()

    async def action(
        self,
        body: Json,
        __id__: str,
        __user__: Json,
        __model__: Json,
        __event_call__: Send,
        __event_emitter__: Send,
    ) -> Json | None:
        """It never raises: Open WebUI would save the error with the answer."""
        if "step" in body:
            return await self._step(body, __user__)
        if not await draw(__event_call__, __id__, body, __model__):
            toast = {"type": "error", "content": NOT_OPENED}
            await __event_emitter__({"type": "notification", "data": toast})
        return None

    async def _step(self, body: Json, user: Json) -> Json:
        """A `panel`, a `url` to open, a `notice`, or `trouble` that is worth another try."""
        try:
            if body["step"] == "link":
                return await self._link(user)
            return await self._panel(body, user)
        except NothingToShowError as reason:
            return {"notice": str(reason)}
        except aiohttp.ClientResponseError as error:
            log.warning("MemoryHub's panel failed: status %s", error.status)
            return {"trouble": trouble_of(error.status)}
        except Exception as error:  # Its message may quote a memory.
            log.warning("MemoryHub's panel failed: %s", type(error).__name__)
            return {"trouble": AWAY}

    async def _panel(self, body: Json, user: Json) -> Json:
        question = await ids_of(body["chat_id"], body["id"], user["id"])
        if body.get("act"):
            question["act"] = body["act"]
        await self._update_person(user)
        try:
            return {"panel": await self._call(user, "POST", "openwebui/panel", question)}
        except aiohttp.ClientResponseError as error:
            is_older_than_the_panel = error.status == 404
            if is_older_than_the_panel:
                return await self._link(user)
            raise

    async def _link(self, user: Json) -> Json:
        await self._update_person(user)
        return {"url": (await self._call(user, "POST", "signin-links", {}))["url"]}

    async def _update_person(self, user: Json) -> None:
        """Nothing may be shown of a team that they have left with no event."""
        person = {"name": user["name"], "email": user["email"], "active": True}
        try:
            await self._call(user, "PUT", "person", person | {"teams": await teams_of(user["id"])})
        except aiohttp.ClientResponseError as error:
            is_older_than_teams = error.status == 404
            if not is_older_than_teams:
                raise

    async def _call(self, user: Json, method: str, route: str, body: Json) -> Json:
        key = self.valves.key.strip()
        async with aiohttp.request(
            method,
            f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}",
            json=body,
            headers={"Authorization": f"Bearer {key}", "X-MemoryHub-User": user["id"]},
            timeout=aiohttp.ClientTimeout(CALL_SECONDS),
            raise_for_status=True,
        ) as reply:
            return await reply.json()


async def draw(call: Send, action_id: str, body: Json, model: Json) -> bool:
    """Whether the panel opened. Unlike a status, this reaches one browser and is not saved."""
    form = {name: body[name] for name in ("model", "chat_id", "id", "session_id")}
    if model.get("direct"):
        # Open WebUI knows such a model only from the request.
        form["model_item"] = {"id": body["model"], "direct": True}
    route = f"/api/chat/actions/{action_id}"
    arguments = json.dumps({"route": route, "form": form, "css": STYLE, "icon": Action.icon_url})
    event = {"type": "execute", "data": {"code": f"{SCRIPT}\nreturn openPanel({arguments});"}}
    with suppress(Exception):
        # A browser that can't run the code never replies.
        return await asyncio.wait_for(call(event), OPEN_SECONDS) is True
    return False


async def ids_of(chat_id: str | None, answer_id: str, person: str) -> Json:
    """What MemoryHub knows an answer by, if Open WebUI's own records say that it is theirs."""
    if chat_id and chat_id.startswith(TEMPORARY_CHATS):
        raise NothingToShowError(TEMPORARY)
    chat = await Chats.get_chat_by_id(chat_id or "")
    if chat and chat.user_id != person:
        raise NothingToShowError(NOT_THEIRS)
    messages = messages_of(chat)
    if messages.get(answer_id, {}).get("role") != "assistant":
        raise NothingToShowError(UNSAVED)
    asked_id = messages[answer_id].get("parentId") or ""
    author = messages.get(asked_id, {}).get("user_id") or person
    if author != person or await is_copied_from_another(chat, answer_id):
        raise NothingToShowError(NOT_THEIRS)
    return {"chat_id": chat.id, "answer_id": answer_id, "source_id": f"openwebui:{asked_id}"}


async def is_copied_from_another(chat: Any, answer_id: str) -> bool:
    """A clone keeps the messages' ids, but names its new owner as their author."""
    original = await Chats.get_chat_by_id(chat.chat.get("originalChatId") or "")
    if answer_id not in messages_of(original):
        return False
    return original.user_id != chat.user_id


def trouble_of(status: int) -> str:
    if status in (401, 403):
        return KEY_REFUSED
    if status in (400, 413):
        return NOT_TAKEN
    return AWAY


# MemoryHub puts these files' text here when it installs or serves this plugin.
SCRIPT = "include panel.js"
STYLE = "include panel.css"
