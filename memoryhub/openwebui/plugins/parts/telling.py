"""What the person and the log are told."""

import asyncio
from contextlib import suppress

import aiohttp

from memoryhub.openwebui.plugins.parts.answers import Asker, Emitter
from memoryhub.openwebui.plugins.parts.escaping import plain
from memoryhub.openwebui.plugins.parts.shapes import Json

CONFIRM_SECONDS = 600


async def choose(ask: Asker, question: Json) -> str:
    """The person's answer to a question of Review, or blank if there is none."""
    if not ask:
        return ""
    message = f"**{plain(question['text'])}**\n\n{plain(question['help'])}"
    dialog = {"type": "confirmation", "data": {"title": question["title"], "message": message}}
    with suppress(Exception):
        reply = await asyncio.wait_for(ask(dialog), CONFIRM_SECONDS)
        # With no browser to ask, the reply is a dict that describes the error.
        if reply is True:
            return "share"
        if reply is False:
            return "discard"
    return ""


async def toast(emit: Emitter, kind: str, text: str) -> None:
    if emit:
        with suppress(Exception):
            await emit({"type": "notification", "data": {"type": kind, "content": text}})


def recall_status(count: int) -> str:
    if count == 1:
        return "Recalled 1 memory"
    return f"Recalled {count} memories"


def news_of(source: Json) -> list[str]:
    outcomes = [result["outcome"] for result in source["results"]]
    counts = {
        "Saved {}": outcomes.count("stored") + outcomes.count("replaced"),
        "Removed {}": outcomes.count("retired"),
        "{} to review": outcomes.count("pending"),
    }
    news = [text.format(count) for text, count in counts.items() if count]
    if source["status"] == "failed":
        news.append("Could not learn from this message")
    return news


def describe(error: Exception) -> str:
    """Without its message, which may quote the chat."""
    if isinstance(error, aiohttp.ClientResponseError):
        return f"status {error.status}"
    return type(error).__name__
