"""How real services turn a request down, in their own words. Each is a reply for `ScriptedLLM`."""

import json

from tests.support.llm import Raw, completion, fact, facts

SAID = "I'm allergic to sesame."
SESAME = fact("User is allergic to sesame.", "I'm allergic to sesame")
ANSWER = facts(SESAME)
MESSAGES = [{"role": "user", "content": SAID}]
SCHEMA = {
    "type": "object",
    "properties": {
        "memories": {"type": "array", "items": {"type": ["string", "null"]}, "maxItems": 20}
    },
    "required": ["memories"],
    "additionalProperties": False,
}
USUAL = {"temperature": 0, "max_tokens": 1000, "response_format": "json_schema"}


def options(request):
    """With the type of its format in place of the whole."""
    sent = {
        name: value for name, value in request.body.items() if name not in ("model", "messages")
    }
    if "response_format" in sent:
        sent["response_format"] = sent["response_format"]["type"]
    return sent


def error(message, status=400, **fields):
    return Raw(status, json.dumps({"error": {"message": message, **fields}}))


def openai_reasoning(request):
    if "max_tokens" in request.body:
        return error(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
    if "temperature" in request.body:
        return error("Unsupported value: 'temperature' does not support 0 with this model.")
    return ANSWER


def mistral(request):
    if "max_completion_tokens" in request.body:
        return error({"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}, 422)
    return ANSWER


def claude(request):
    if "maxItems" in request.text:
        return error("output_format.schema: For 'array' type, property 'maxItems' is not supported")
    return ANSWER


def gemini(request):
    if '"type": [' in request.text:
        return error(
            "Unknown name \"type\" at 'generation_config.response_schema.properties[0].value': "
            "Proto field is not repeating, cannot start list."
        )
    return ANSWER


def deepseek(request):
    if options(request).get("response_format") == "json_schema":
        return error("This response_format type is unavailable now")
    return ANSWER


def without_formats(request):
    if "response_format" in request.body:
        return error("'response_format' is not supported with this model.")
    return ANSWER


def silent_about(*names):
    """A gateway that doesn't say what was wrong."""

    def reply(request):
        if request.body.keys() & names:
            return error("Provider returned error")
        return ANSWER

    return reply


def vllm(prompt_tokens, model=ANSWER):
    """With a context of 4,096 tokens."""

    def reply(request):
        limit = "This model's maximum context length is 4096 tokens"
        cap = request.body.get("max_tokens", 0)
        if prompt_tokens >= 4096:
            return error(f"{limit}. However, your request has {prompt_tokens} input tokens.")
        if prompt_tokens + cap > 4096:
            return error(
                f"'max_tokens' or 'max_completion_tokens' is too large: {cap}. "
                f"{limit} and your request has {prompt_tokens} input tokens."
            )
        return model(request) if callable(model) else model

    return reply


def needing(tokens, whole=ANSWER, **cut_off):
    """A model that gives the `cut_off` message under a lower cap."""

    def reply(request):
        if request.body.get("max_tokens", tokens) < tokens:
            return completion("length", **cut_off)
        return whole

    return reply
