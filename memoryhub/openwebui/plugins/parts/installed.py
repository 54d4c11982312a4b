"""How an installed plugin stands."""

import re
from typing import Any

from open_webui.models.config import Config
from open_webui.models.functions import Functions
from open_webui.models.models import Models

from memoryhub.openwebui.plugins.parts.shapes import Json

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
