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

from memoryhub.openwebui.plugins.parts.ollama import CHAT_OPTIONS
from memoryhub.openwebui.plugins.parts.shapes import Json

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
