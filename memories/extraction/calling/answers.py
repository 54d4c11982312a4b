"""Finds the model's answer in a chat completion, wherever the server has put it."""

import json
from dataclasses import dataclass
from typing import Any

from memories.extraction import reply
from memories.extraction.calling import failures
from memories.extraction.calling.transport import Response
from memories.extraction.findings import ExtractionError


@dataclass(frozen=True)
class Answer:
    text: str
    has_thought: bool = False
    ran_out: bool = False  # Of tokens.
    is_declined: bool = False

    @property
    def without_thinking(self) -> str:
        return reply.THINKING.sub("", self.text)

    @property
    def is_blank(self) -> bool:
        return not self.without_thinking.strip()

    @property
    def is_whole(self) -> bool:
        try:
            return reply.parse(self.text)[1]
        except ExtractionError:
            return False

    def why_blank(self) -> ExtractionError:
        if self.is_declined:
            return ExtractionError("The LLM declined to read this message.", retry=False)
        if self.ran_out:
            return ExtractionError(
                "The LLM ran out of tokens before it answered. "
                "Turn its thinking off, or give it a longer context.",
                retry=False,
            )
        if self.has_thought:
            return ExtractionError("The LLM thought, but gave no answer.")
        return ExtractionError("The LLM's reply was empty.")


def read(response: Response) -> Answer:
    if not 200 <= response.status < 300:
        raise failures.explain(response.status, response.text, response.headers)
    try:
        body = json.loads(response.text)
    except (ValueError, RecursionError):
        body = None
    match body:
        # OpenRouter sends its status before the model has begun.
        case {"error": error} if error:
            raise _reported(error, response)
        case {"choices": [{"error": error}, *_]} if error:
            raise _reported(error, response)
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return _answer(message, choice.get("finish_reason"))
    raise ExtractionError("The LLM's reply is not a chat completion. Does its URL end in /v1?")


def _reported(error: Any, response: Response) -> ExtractionError:
    match error:
        case {"code": int(status)} if 400 <= status < 600:
            return failures.explain(status, json.dumps(error), response.headers)
    return ExtractionError("The LLM reported an error in place of an answer.")


def _answer(message: dict[str, Any], finish_reason: Any) -> Answer:
    text = _text(message.get("content"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    # LM Studio can hold the reasoning to the schema. JSON further into it would be only a draft.
    if not text.strip() and reasoning.lstrip().startswith(("{", "[", "```")):
        text = reasoning
    return Answer(
        text[: reply.MAX_CHARS],
        has_thought=bool(reasoning or text.strip()),
        ran_out=finish_reason in ("length", "model_length"),
        is_declined=bool(message.get("refusal")) or finish_reason in ("content_filter", "refusal"),
    )


def _text(content: Any) -> str:
    """Of a list of parts, those that are not thinking."""
    match content:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(_text(part) for part in parts if not isinstance(part, list))
    return ""
