"""
title: MemoryHub events
description: Tells MemoryHub of people, groups and deletions, and lends it people's models.
version: 2.0.0
required_open_webui_version: 0.11.2
"""

import asyncio
import hashlib
import hmac
import json
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

import aiohttp
from fastapi import Depends, HTTPException, Request
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from open_webui.models.chats import Chats
from open_webui.models.functions import Functions
from open_webui.models.groups import Groups
from open_webui.models.memories import Memories
from open_webui.models.tools import Tools as InstalledTools
from open_webui.models.users import Users
from open_webui.utils.auth import get_admin_user
from open_webui.utils.models import get_all_models
from pydantic import BaseModel, Field

"""Keeps a query or a request from growing with the site."""

from collections.abc import Iterator

IDS_AT_ONCE = 500
TEXTS_AT_ONCE = 50


def batches(items: list[str], size: int) -> Iterator[list[str]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]


"""What is gone from the saved chats."""

from typing import Any

from open_webui.internal.db import get_async_db_context
from open_webui.models.chats import Chat
from sqlalchemy import select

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




async def missing_chats(chat_ids: list[str]) -> list[str]:
    """Of the methods of `Chats`, some are new, and the rest pass off a failure as a deletion."""
    async with get_async_db_context() as session:
        present = await session.scalars(select(Chat.id).where(Chat.id.in_(chat_ids)))
        return list(set(chat_ids).difference(present))


def earlier_versions(chat: Any, message_id: str) -> list[str]:
    """The ids of what the chat's owner had typed before in the place of this message."""
    messages = messages_of(chat)
    parent_id = messages.get(message_id, {}).get("parentId")
    versions = [
        each
        for each, message in messages.items()
        if message.get("parentId") == parent_id and is_typed_by(chat.user_id, message)
    ]
    if message_id not in versions:
        return []
    versions.sort(key=lambda each: messages[each].get("timestamp") or 0)
    return versions[: versions.index(message_id)]


def is_typed_by(owner: str, message: Json) -> bool:
    author = message.get("user_id") or owner
    is_internal = (message.get("meta") or {}).get("internal")
    return message.get("role") == "user" and author == owner and not is_internal


"""Has one of Open WebUI's models answer MemoryHub."""

import json
import logging
from collections.abc import AsyncIterator
from copy import deepcopy
from typing import Any

from fastapi import HTTPException, Request
from fastapi.responses import Response, StreamingResponse
from open_webui.models.config import Config
from open_webui.models.models import Models
from open_webui.utils.chat import generate_chat_completion
from open_webui.utils.misc import merge_model_params
from open_webui.utils.payload import apply_params_to_form_data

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



log = logging.getLogger("memoryhub")

PASSED_ON = ("model", "messages", "response_format", "temperature", "max_completion_tokens")
OLLAMA_OPTIONS = {"temperature": "temperature", "max_completion_tokens": "num_predict"}
# These are meant for a chat's answers, and would cut ours short or change its shape.
REPLY_PARAMS = (
    "max_tokens",
    "max_completion_tokens",
    "num_predict",
    "stop",
    "format",
    "response_format",
)
# With less, Ollama would cut MemoryHub's instructions off, and say nothing.
MIN_CONTEXT = 4096
TASK = "memory_extraction"
# Kinds of model that run someone's code, or may pick a model that does.
PROGRAMS = ("pipe", "pipeline", "arena")


async def admins_params(model_id: str) -> Json:
    """The defaults and the model's own. `generate_chat_completion` knows only the latter."""
    params = deepcopy(await Config.get("models.default_params", {}) or {})
    if stored := await Models.get_model_by_id(model_id):
        params = merge_model_params(params, stored.params.model_dump())
    custom = without(REPLY_PARAMS, params.get("custom_params") or {})
    return without(REPLY_PARAMS, params) | {"custom_params": custom}


def without(names: tuple[str, ...], params: Json) -> Json:
    return {name: value for name, value in params.items() if name not in names}


def completion_payload(form: Json, model: Json, params: Json | None = None) -> Json:
    payload = {name: form[name] for name in PASSED_ON if name in form}
    payload |= {"stream": False, "metadata": {"task": TASK}}
    if model.get("owned_by") != "ollama":
        return apply_params_to_form_data(payload, model, params)
    chats = form.get("model_options") or {}
    payload["options"] = {name: chats[name] for name in CHAT_OPTIONS if name in chats} | {
        option: payload.pop(name) for name, option in OLLAMA_OPTIONS.items() if name in payload
    }
    payload = apply_params_to_form_data(payload, model, params)
    context = payload["options"].get("num_ctx")
    if isinstance(context, int) and 0 < context < MIN_CONTEXT:
        payload["options"]["num_ctx"] = MIN_CONTEXT
    return payload


def is_a_program(model: Json, models: Any) -> bool:
    base_id = (model.get("info") or {}).get("base_model_id") or ""
    return any(each.get(kind) for each in (model, models.get(base_id, {})) for kind in PROGRAMS)


async def generate(request: Request, payload: Json, user: Any) -> Any:
    try:
        return await generate_chat_completion(request, payload, user, bypass_system_prompt=True)
    except Exception as error:
        if str(error) == "Model not found":
            raise HTTPException(404, "There is no such model for this person.") from None
        raise


async def late_answer(request: Request, payload: Json, user: Any) -> AsyncIterator[bytes | str]:
    """The status has been sent by then, so a failure goes into the body."""
    yield "\n"  # Compression holds the headers back until the body begins.
    try:
        answer = await generate(request, payload, user)
    except Exception as error:
        log.warning("A model failed to read a message (%s)", type(error).__name__)
        answer = {"error": {"code": getattr(error, "status_code", 500)}}
    if isinstance(answer, StreamingResponse):
        async for chunk in answer.body_iterator:
            yield chunk
    elif isinstance(answer, Response):
        yield json.dumps({"error": {"code": answer.status_code}})
    else:
        yield json.dumps(answer, default=str)


"""How an installed plugin stands."""

import re
from typing import Any

from open_webui.models.config import Config
from open_webui.models.functions import Functions
from open_webui.models.models import Models


VERSION_LINE = re.compile(r"^version: (\S+)", re.MULTILINE)


async def valves_of(function_id: str) -> Json:
    return await Functions.get_function_valves_by_id(function_id) or {}


async def state_of(function: Any, valves: Json) -> str:
    if not function.is_active:
        return "off"
    if not valves.get("enabled", True):
        return "disabled"
    if function.type == "filter" and not (function.is_global or await is_on_a_model(function.id)):
        return "on no model"
    return "on"


async def is_on_a_model(filter_id: str) -> bool:
    metas = [model.meta.model_dump() for model in await Models.get_all_models()]
    metas.append(await Config.get("models.default_metadata", {}) or {})
    return any(filter_id in (meta.get("filterIds") or []) for meta in metas)


def version_of(plugin: Any) -> str:
    if line := VERSION_LINE.search(plugin.content):
        return line[1]
    return ""


"""What MemoryHub should know of everyone who has an account."""

from inspect import signature
from typing import Any

from open_webui.models.groups import Groups
from open_webui.models.users import Users


ROLES_LET_IN = ("user", "admin")


async def everyone() -> dict[str, Json]:
    """What MemoryHub should know of each person, by their id."""
    users = {user.id: user for user in (await Users.get_users())["users"]}
    found: dict[str, Json] = {}
    for ids in batches(list(users), IDS_AT_ONCE):
        teams = await teams_of_each(ids)
        found |= {person: details(users[person], teams[person]) for person in ids}
    return found


async def teams_of(person: str) -> list[Json]:
    return (await teams_of_each([person]))[person]


async def teams_of_each(people: list[str]) -> dict[str, list[Json]]:
    """Their groups, with those above them. Groups nest since Open WebUI 0.12."""
    options = {}
    if "include_inherited" in signature(Groups.get_groups_by_member_ids).parameters:
        options["include_inherited"] = True
    groups = await Groups.get_groups_by_member_ids(people, **options)
    return {
        person: [{"id": group.id, "name": group.name} for group in groups.get(person, [])]
        for person in people
    }


def details(user: Any, teams: list[Json]) -> Json:
    """SCIM switches someone off by making them "pending"."""
    is_active = user.role in ROLES_LET_IN
    return {"name": user.name, "email": user.email, "active": is_active, "teams": teams}


def is_outdated(known: Json, now: Json) -> bool:
    if set(known["teams"]) != {team["id"] for team in now["teams"]}:
        return True
    return any(known[field] != now[field] for field in ("name", "email", "active"))


"""Keeps an event on disk until MemoryHub has heard of it."""

import json
import time
from contextlib import suppress
from pathlib import Path

from open_webui.env import DATA_DIR


# Deletions and edits that MemoryHub has not heard of. Not in the cache folder, which is served.
UNHEARD = Path(DATA_DIR) / "memoryhub"
UNHEARD_SECONDS = 30 * 24 * 3600


def ids_of(name: str, event: Json) -> Json:
    """What its job needs of an event, which is nobody's words."""
    wanted = {"subject": ["id"], "actor": ["id", "role"], "data": ["owner_id", "chat_id", "role"]}
    found: Json = {"name": name}
    for part, fields in wanted.items():
        values = event.get(part) or {}
        found[part] = {field: values[field] for field in fields if field in values}
    return found


def write_once(file: Path, text: str) -> None:
    """Its time stays that of the first failure."""
    with suppress(OSError):  # With no room for it, there are still the tries from memory.
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with file.open("x") as stream:
            stream.write(text)


def unheard() -> list[Json]:
    events = []
    for file in UNHEARD.glob("*.json"):
        with suppress(OSError, ValueError):  # Another worker may be writing or removing it.
            if time.time() - file.stat().st_mtime > UNHEARD_SECONDS:
                file.unlink()
            else:
                events.append(json.loads(file.read_text()))
    return events



log = logging.getLogger("memoryhub")

PREFIX = "/api/memoryhub"
TOOLS_ID = "memoryhub_tools"
NAMES = {"event": "events", "filter": "filter", "action": "action"}  # By the kind of function.
ONCE_HEADER = "X-MemoryHub-Once"
DELAYS = (0, 2, 10, 60, 300, 900, 3600)
PERSON_EVENTS = ("user.created", "user.updated", "user.role_updated", "user.profile_updated")
CATCH_UP_WAIT_SECONDS = 100  # `connect` waits for 120.
SECRET: Json = {"input": {"type": "password"}}


class Event:
    class Valves(BaseModel):
        url: str = Field(
            default="http://127.0.0.1:8000", description="Where this server finds MemoryHub."
        )
        key: str = Field(
            default="", description="The key that the filter has.", json_schema_extra=SECRET
        )
        llm_key: str = Field(
            default="",
            description="What MemoryHub must show to use people's models. Blank: never.",
            json_schema_extra=SECRET,
        )
        catch_up_minutes: float = Field(
            default=5,
            ge=0.01,
            description="How often to look for changes to people and groups that fired no event.",
        )

    def __init__(self) -> None:
        self.valves = self.Valves()
        self.id = ""
        self.tasks: set[asyncio.Task[Any]] = set()  # The event loop holds its tasks only weakly.
        self.telling = asyncio.Lock()  # Or older news of a person could arrive last.
        self.catching_up = asyncio.Lock()
        self.next_catch_up: asyncio.Task[Json] | None = None  # Until it has begun.

    async def event(self, event: Json, __event_name__: str, __id__: str, __app__: Any) -> None:
        if not self.id:
            # The first event is the server's start, or the one that announces this code.
            self.id = __id__
            self._add_routes(__app__)
            if of_older_code := getattr(__app__.state, "memoryhub_timer", None):
                of_older_code.cancel()
            __app__.state.memoryhub_timer = self._start(self._keep_up())
            self._start(keep_trying(self._report_unheard))
        if job := self._people_job(__event_name__, event):
            self._start(keep_trying(job))
        elif self._job_for(__event_name__, event):
            self._start(keep_trying(partial(self._report, ids_of(__event_name__, event))))

    def _start(self, job: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(job)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def _people_job(self, name: str, event: Json) -> Callable[[], Awaitable[Any]] | None:
        subject = (event.get("subject") or {}).get("id", "")
        # Signing in by LDAP or a trusted header changes groups, with no event of its own.
        if name in PERSON_EVENTS or name == "auth.login":
            return partial(self._tell_of, subject)
        # No event names the people below a group that is moved or deleted.
        if name.startswith("group.") or name == "system.startup.completed":
            return self._catch_up_soon
        return None

    def _job_for(self, name: str, event: Json) -> Callable[[], Awaitable[Any]] | None:
        subject = (event.get("subject") or {}).get("id", "")
        actor = event.get("actor") or {}
        data = event.get("data") or {}
        if name == "user.deleted":
            return partial(self._delete_person, subject)
        if name == "chat.deleted":
            return partial(self._report_chats, data["owner_id"], [subject])
        if name == "folder.deleted" and actor.get("role") == "admin":
            # An admin can delete anyone's folder, and the event doesn't say whose it was.
            return self._report_everyones_chats
        if name in ("folder.deleted", "chat.deleted_all"):
            return partial(self._report_chats, actor["id"], [])
        if name == "chat.updated":
            return partial(self._report_messages, subject, [])
        if "chat_id" not in data:
            return None  # A channel's messages have the same events as a chat's.
        if name == "message.updated":
            return partial(self._report_messages, data["chat_id"], [])
        if name == "message.deleted":
            return partial(self._report_messages, data["chat_id"], [subject])
        if name == "message.created" and data.get("role") == "user":
            return partial(self._report_earlier_versions, data["chat_id"], subject)
        return None

    async def _report(self, event: Json) -> None:
        """If that fails, the event is put on disk, where it outlives this process."""
        written = json.dumps(event)
        file = UNHEARD / f"{hashlib.sha256(written.encode()).hexdigest()}.json"
        try:
            if job := self._job_for(event["name"], event):
                await job()
        except Exception:
            await asyncio.to_thread(write_once, file, written)
            raise
        await asyncio.to_thread(file.unlink, missing_ok=True)

    async def _report_unheard(self) -> None:
        """Each job looks at Open WebUI as it is now, so a late or repeated one does no harm."""
        for event in await asyncio.to_thread(unheard):
            try:
                await self._report(event)
            except aiohttp.ClientResponseError as error:
                if error.status > 500:
                    raise
                # One event must not hold up the rest.
                log.warning("MemoryHub refused a change (status %s).", error.status)

    async def _delete_person(self, person: str) -> None:
        async with self.telling:
            if not await Users.get_user_by_id(person):
                await self._call("DELETE", "openwebui/person", person)

    async def _tell_of(self, person: str) -> None:
        async with self.telling:
            user = await Users.get_user_by_id(person)
            if not user:
                return
            try:
                await self._call("PUT", "person", person, details(user, await teams_of(person)))
            except aiohttp.ClientResponseError as error:
                if error.status != 400:
                    raise
                # One person must not hold up the rest.
                log.warning("MemoryHub refused the details of the person %s.", person)

    async def _keep_up(self) -> None:
        """For what fires no event, and for events that MemoryHub was away for."""
        while True:
            since = time.monotonic()
            # In short naps, so that a new setting holds at once.
            while time.monotonic() - since < self.valves.catch_up_minutes * 60:
                await asyncio.sleep(1)
            try:
                await self._require_active()
                await self._catch_up_soon()
                await self._report_unheard()
            except HTTPException:
                continue  # It may be switched on again.
            except Exception as error:
                log.warning("MemoryHub has not caught up yet (%s)", type(error).__name__)

    def _catch_up_soon(self) -> asyncio.Task[Json]:
        """A burst of events, as SCIM sends, shares one."""
        if not self.next_catch_up:
            self.next_catch_up = self._start(self._catch_up())
        return self.next_catch_up

    async def _catch_up(self) -> Json:
        """Tells MemoryHub whatever it has wrong about people and groups."""
        async with self.catching_up:
            self.next_catch_up = None
            # This first, or a group that was made just now would seem to be gone.
            known = await self._call("GET", "openwebui/directory", "")
            groups = {group.id: group.name for group in await Groups.get_all_groups()}
            for team in known["teams"]:
                route = f"teams/{quote(team['id'], safe='')}"
                if team["id"] not in groups:
                    await self._call("DELETE", route, "")
                elif groups[team["id"]].split() not in ([], team["name"].split()):
                    await self._call("PUT", route, "", {"name": groups[team["id"]]})
            people = await everyone()
            await self._correct({person["id"]: person for person in known["people"]}, people)
        return {"people": sum(each["active"] for each in people.values()), "groups": len(groups)}

    async def _correct(self, known: dict[str, Json], people: dict[str, Json]) -> None:
        for person, was in known.items():
            if person in people and is_outdated(was, people[person]):
                await self._tell_of(person)
            elif person not in people and was["teams"]:
                await self._call("PUT", "person", person, {"teams": await teams_of(person)})
        for person, now in people.items():
            if person not in known and now["active"]:
                await self._tell_of(person)

    async def _catch_up_for_a_command(self) -> Json:
        """Empty if it is still under way. It then goes on."""
        try:
            return await asyncio.wait_for(
                asyncio.shield(self._catch_up_soon()), CATCH_UP_WAIT_SECONDS
            )
        except TimeoutError:
            return {}
        except aiohttp.ClientError as error:
            raise HTTPException(502, f"It could not reach MemoryHub: {error}") from None

    async def _report_everyones_chats(self) -> None:
        for person in (await self._call("GET", "openwebui/people", ""))["people"]:
            await self._report_chats(person, [])

    async def _report_chats(self, person: str, deleted: list[str]) -> None:
        """No event names the chats that go with a folder, so this looks for those that are gone."""
        known = (await self._call("GET", "openwebui/chats", person))["chat_ids"]
        for chat_ids in batches(list({*known, *deleted}), IDS_AT_ONCE):
            if gone := await missing_chats(chat_ids):
                await self._call("POST", "openwebui/chats/deleted", person, {"chat_ids": gone})

    async def _report_messages(self, chat_id: str, deleted: list[str]) -> None:
        """No event names the replies that go with a message, or a message edited in place."""
        chat = await Chats.get_chat_by_id(chat_id)
        if not chat:
            return
        query = urlencode({"person": chat.user_id, "chat_id": chat_id})
        known = await self._call("GET", f"openwebui/messages?{query}", "")
        # Read again, or a message that was sent just now would seem to be gone.
        chat = await Chats.get_chat_by_id(chat_id)
        if not chat:
            return
        messages = messages_of(chat)
        gone = list({*known["message_ids"], *deleted} - messages.keys())
        for message_ids in batches(gone, IDS_AT_ONCE):
            await self._report_changes(chat, deleted=message_ids)
        quoted = [message_id for message_id in known["quoted_ids"] if message_id in messages]
        for message_ids in batches(quoted, TEXTS_AT_ONCE):
            contents = {each: messages[each].get("content") for each in message_ids}
            await self._report_changes(chat, contents=contents)

    async def _report_earlier_versions(self, chat_id: str, message_id: str) -> None:
        """Editing a message and sending it again makes a new one beside it."""
        chat = await Chats.get_chat_by_id(chat_id)
        if chat and (replaced := earlier_versions(chat, message_id)):
            await self._report_changes(chat, deleted=replaced)

    async def _report_changes(self, chat: Any, **changes: Any) -> None:
        body = {"chat_id": chat.id, **changes}
        await self._call("POST", "openwebui/messages/changed", chat.user_id, body)

    async def _call(
        self, method: str, route: str, person: str, body: Json | None = None, seconds: int = 120
    ) -> Json:
        key = self.valves.key.strip()
        async with aiohttp.request(
            method,
            f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}",
            json=body,
            headers={"X-MemoryHub-User": person, "Authorization": f"Bearer {key}"},
            timeout=aiohttp.ClientTimeout(seconds),
            raise_for_status=True,
        ) as reply:
            if reply.status == 204:
                return {}
            return await reply.json()

    def _add_routes(self, app: Any) -> None:
        memoryhub = [Depends(self._require_llm_key)]
        admin = [Depends(self._require_active), Depends(get_admin_user)]
        post = partial(APIRoute, methods=["POST"])
        ours = [
            post(f"{PREFIX}/chat/completions", self._complete, dependencies=memoryhub),
            post(f"{PREFIX}/check", self._check, dependencies=memoryhub),
            post(f"{PREFIX}/built-in-memories", self._built_in_memories, dependencies=admin),
            post(f"{PREFIX}/catch-up", self._catch_up_for_a_command, dependencies=admin),
        ]
        routes = app.router.routes
        others = [route for route in routes if not getattr(route, "path", "").startswith(PREFIX)]
        # In front, since the last route serves the web app for any path.
        routes[:] = ours + others

    async def _require_active(self) -> None:
        """A route outlives its function until the server restarts."""
        function = await Functions.get_function_by_id(self.id)
        if not (function and function.is_active):
            raise HTTPException(404, "MemoryHub is not connected.")
        self.valves = self.Valves(**await valves_of(self.id))

    async def _require_llm_key(self, request: Request) -> None:
        await self._require_active()
        key = self.valves.llm_key.strip()
        shown = request.headers.get("Authorization", "")
        if not (key and hmac.compare_digest(shown.encode(), f"Bearer {key}".encode())):
            raise HTTPException(401, "This is not the llm_key valve.")

    async def _complete(self, request: Request, form: Json) -> Any:
        """One completion, as the person in `user`. No filter runs, so it can't be learnt from."""
        user = await Users.get_user_by_id(str(form.get("user")))
        if not user or user.role not in ROLES_LET_IN:
            raise HTTPException(403, "This person can't use any model.")
        model_id = str(form.get("model"))
        if model_id not in request.app.state.MODELS:
            await get_all_models(request, user=user)
        models = request.app.state.MODELS
        model = models.get(model_id, {})
        payload = completion_payload(form, model, await admins_params(model_id))
        if not is_a_program(model, models):
            return await generate(request, payload, user)
        # The header goes ahead, so that MemoryHub has it even if no answer ever follows.
        return StreamingResponse(
            late_answer(request, payload, user),
            headers={ONCE_HEADER: "true", "X-Accel-Buffering": "no"},
            media_type="application/json",
        )

    async def _check(self) -> Json:
        """A round trip to MemoryHub, and the plugins that are set to make the same one."""
        plugins = await self._ours()
        in_use = [plugin for plugin in plugins if plugin["state"] != "off"]
        return {
            "address": self.valves.url,
            "problem": await self._round_trip_problem(),
            "plugins": plugins,
            # An older MemoryHub reads these in place of the list.
            "filter": any(each["name"] == "filter" and each["state"] == "on" for each in plugins),
            "versions": sorted({plugin["version"] for plugin in in_use}),
        }

    async def _round_trip_problem(self) -> str:
        question = {"query": "Is this MemoryHub?", "k": 0}
        try:
            await self._call("POST", "recall", "", question, seconds=15)
        except aiohttp.ClientResponseError as error:
            if error.status == 401:
                return "its key was refused"
            return f"the answer had status {error.status}"
        except (aiohttp.ClientError, TimeoutError) as error:
            return str(error) or "no answer came"
        return ""

    async def _ours(self) -> list[Json]:
        found = []
        for kind, name in NAMES.items():
            for function in await Functions.get_functions_by_type(kind):
                valves = await valves_of(function.id)
                if self._is_set_alike(valves):
                    state = await state_of(function, valves)
                    found.append({"name": name, "version": version_of(function), "state": state})
        tools = await InstalledTools.get_tool_by_id(TOOLS_ID)
        if tools and self._is_set_alike(await InstalledTools.get_tool_valves_by_id(TOOLS_ID) or {}):
            found.append({"name": "tools", "version": version_of(tools), "state": "on"})
        return found

    def _is_set_alike(self, valves: Json) -> bool:
        """Open WebUI saves no valve that was left at its default."""
        url = str(valves.get("url") or self.Valves().url)
        has_our_url = url.strip().rstrip("/") == self.valves.url.strip().rstrip("/")
        return has_our_url and str(valves.get("key")).strip() == self.valves.key.strip()

    async def _built_in_memories(self) -> list[Json]:
        """Those of people who still have an account."""
        memories = await Memories.get_memories()
        names = {}
        for user_id in {memory.user_id for memory in memories}:
            if user := await Users.get_user_by_id(user_id):
                names[user_id] = user.name
        return [
            memory.model_dump() | {"user_name": names[memory.user_id]}
            for memory in memories
            if memory.user_id in names
        ]


async def keep_trying(job: Callable[[], Awaitable[Any]]) -> None:
    """Open WebUI sends each event once."""
    for delay in DELAYS:
        await asyncio.sleep(delay)
        try:
            await job()
            return
        except Exception as error:  # Open WebUI's database can be busy, too.
            log.warning("MemoryHub has not heard of a change yet (%s)", type(error).__name__)
    log.error("MemoryHub has not heard of a change in an hour. It is left to the next catch-up.")
