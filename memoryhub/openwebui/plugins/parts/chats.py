"""What is gone from the saved chats."""

from typing import Any

from open_webui.internal.db import get_async_db_context
from open_webui.models.chats import Chat
from sqlalchemy import select

from memoryhub.openwebui.plugins.parts.shapes import Json, messages_of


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
