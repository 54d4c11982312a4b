"""
title: Open MemoryHub
description: Opens your MemoryHub page, already signed in.
version: 1.5.0
"""

import json
from collections.abc import Awaitable, Callable
from inspect import signature
from typing import Any
from urllib.parse import quote

import aiohttp
from open_webui.models.groups import Groups
from pydantic import BaseModel, Field

Json = dict[str, Any]
Send = Callable[[Json], Awaitable[Any]]

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#555" '
    'stroke-width="1.5" stroke-linejoin="round"><path d="M6 3h12v18l-6-4.5L6 21z"/></svg>'
)
OPEN_TAB = """
    const link = new URL(%s);
    // A container's name for its host means nothing to a browser, which knows it as Open WebUI's.
    const inContainer = /^host\\.(docker|containers)\\.internal$/.test(link.hostname);
    if (inContainer) link.hostname = location.hostname;
    const tab = window.open(link);
    if (tab) tab.opener = null; else location.assign(link);
    return true;
"""


class Action:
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
        self, body: Json, __user__: Json, __event_call__: Send, __event_emitter__: Send
    ) -> None:
        try:
            link = await self._sign_in_link(__user__)
        except (aiohttp.ClientError, TimeoutError):
            toast = {"type": "error", "content": "Your memories can't be opened at the moment."}
            await __event_emitter__({"type": "notification", "data": toast})
            return
        # Unlike a message or a status, this reaches one browser and is not saved with the chat.
        await __event_call__({"type": "execute", "data": {"code": OPEN_TAB % json.dumps(link)}})

    async def _sign_in_link(self, user: Json) -> str:
        # The page must not open on a team that they have left with no event.
        person = {"name": user["name"], "email": user["email"], "active": True}
        await self._call(user, "PUT", "person", person | {"teams": await teams_of(user["id"])})
        return (await self._call(user, "POST", "signin-links", {}))["url"]

    async def _call(self, user: Json, method: str, route: str, body: Json) -> Json:
        key = self.valves.key.strip()
        async with aiohttp.request(
            method,
            f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}",
            json=body,
            headers={"Authorization": f"Bearer {key}", "X-MemoryHub-User": user["id"]},
            timeout=aiohttp.ClientTimeout(10),
            raise_for_status=True,
        ) as reply:
            return await reply.json()


async def teams_of(person: str) -> list[Json]:
    """Their groups, with those above them. Groups nest since Open WebUI 0.12."""
    options = {}
    if "include_inherited" in signature(Groups.get_groups_by_member_id).parameters:
        options["include_inherited"] = True
    groups = await Groups.get_groups_by_member_id(person, **options)
    return [{"id": group.id, "name": group.name} for group in groups]
