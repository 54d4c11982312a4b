"""Whose chat it is, and who else can read it."""

from typing import Any

from open_webui.models.access_grants import AccessGrants
from open_webui.models.chats import Chats
from open_webui.models.folders import Folders
from open_webui.models.notes import Notes
from open_webui.models.shared_chats import SharedChats

from memoryhub.openwebui.plugins.parts.messages import text_of
from memoryhub.openwebui.plugins.parts.shapes import Json, within

BLOCK_OPENING = "<memoryhub>\n"
EXTRACTION_OPENING = '{"said_on"'
# Temporary chats, under both their names, and channels, where others read the answer.
UNSAVED_CHATS = ("temporary:", "local:", "channel:")


def is_a_persons_chat(body: Json, metadata: Json) -> bool:
    """Not a temporary chat, a sub-agent, a timer or an automation, nor MemoryHub's own request."""
    is_internal = metadata.get("internal") or is_by_a_program(within(metadata, "user_message"))
    if is_internal or metadata.get("automation_id"):
        return False
    if chat_id := metadata.get("chat_id"):
        return not chat_id.startswith(UNSAVED_CHATS)
    # A pipe may send a chat back through the API, and an admin may make that API MemoryHub's LLM.
    prompts = [text_of(each) for each in body["messages"] if each.get("role") in ("system", "user")]
    return not any(text.startswith(EXTRACTION_OPENING) or BLOCK_OPENING in text for text in prompts)


def is_by_a_program(message: Json) -> bool:
    return bool(within(message, "meta").get("internal"))


async def saved_chat(metadata: Json) -> Any:
    """None for a plain API call."""
    if not metadata.get("chat_id"):
        return None
    chat = await Chats.get_chat_by_id(metadata["chat_id"])
    if not chat:
        raise LookupError("Nothing says who can read this chat.")
    return chat


async def folders_around(chat: Any, metadata: Json) -> list[Any]:
    """The chat's folder and those around it, innermost first."""
    if not chat:
        return []
    found: dict[str, Any] = {}
    folder_id = chat.folder_id or metadata.get("folder_id")
    while folder_id and folder_id not in found:
        # Unlike `get_folder_by_id`, this doesn't pass off a failure as a missing folder.
        matches = await Folders.get_folders_by_ids([folder_id])
        if not matches:
            break
        found[folder_id] = matches[0]
        folder_id = matches[0].parent_id
    return list(found.values())


async def others_can_read(person: str, chat: Any, folders: list[Any]) -> bool:
    """Whether what is written from now on reaches anyone else. A link to a snapshot doesn't."""
    if not chat:
        return False
    if chat.user_id != person:
        return True
    link = await SharedChats.get_by_chat_id(chat.id)
    if link and link.chat.get("share_mode"):
        return True
    for folder in folders:
        if await is_shared(person, "folder", folder):
            return True
    if note_id := (chat.meta or {}).get("note_id"):
        # The model of a note's chat writes into the note.
        note = await Notes.get_note_by_id(note_id)
        return not note or await is_shared(person, "note", note)
    return False


async def is_shared(person: str, kind: str, thing: Any) -> bool:
    if thing.user_id != person:
        return True
    return bool(await AccessGrants.get_grants_by_resource(kind, thing.id))
