"""Tells the files that must not be taken for memories, though their text could be read."""

import re

from memories.imports.jsonstream.values import as_keyword
from memories.imports.markdown import markup
from memories.imports.readers.known import READERS
from memories.imports.readers.reader import File, UnknownShapeError

MARKUP_SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".xml", ".svg", ".rtf", ".pdf")
PROGRAM_SUFFIXES = (".py", ".js", ".ts", ".sh", ".css", ".sql", ".ipynb")
DOCUMENT = re.compile(r"\s*(?:<!doctype\s|<\?xml\s|<html[\s>]|%PDF-|%!PS|\{\\rtf)", re.IGNORECASE)
FRAGMENT = re.compile(r"\s*(?:<!--.*?-->\s*)?<[a-z][\w:-]*(?:\s[^<>]*)?/?>", re.I | re.DOTALL)
CLOSING = re.compile(r"</[a-z][\w:-]*>|/>", re.IGNORECASE)
SEND_CHATS = "Send the whole zip, or its conversations.json."
# An export's other files, by the fields of their items. Some have a "content".
BESIDE_CHATS = (
    ({"rating", "conversation_id"}, f"This is ChatGPT's list of your ratings. {SEND_CHATS}"),
    ({"is_anonymous", "conversation_id"}, f"This is ChatGPT's list of your links. {SEND_CHATS}"),
    ({"input", "output", "conversation_id"}, f"This is ChatGPT's comparisons. {SEND_CHATS}"),
    ({"chatgpt_plus_user"}, f"This is ChatGPT's record of your account. {SEND_CHATS}"),
    ({"uuid", "email_address"}, f"This is Claude's record of your account. {SEND_CHATS}"),
    ({"uuid", "docs"}, f"This is Claude's list of your projects. {SEND_CHATS}"),
    (
        {"header", "title", "time"},
        "This is the activity of another Google product. Send that of Gemini Apps.",
    ),
)


def check(file: File) -> None:
    if _is_markup(file):
        raise UnknownShapeError("This is a web page or a formatted document of no known shape.")
    if file.suffix in PROGRAM_SUFFIXES:
        raise UnknownShapeError("This is a program's source code.")
    if _is_a_transcript(file):
        raise UnknownShapeError("This is a chat of no known shape, not a list of memories.")
    for item in file.first_items[:1]:
        for fields, message in BESIDE_CHATS:
            if fields <= item.keys():
                raise UnknownShapeError(message)


def known_shapes() -> str:
    shapes = "; ".join(dict.fromkeys(reader.origin for reader in READERS))
    return f"These can be imported, alone or in a zip: {shapes}."


def _is_markup(file: File) -> bool:
    if DOCUMENT.match(file.head) or file.suffix in MARKUP_SUFFIXES:
        return True
    is_tagged = bool(FRAGMENT.match(file.head) and CLOSING.search(file.head))
    # Markdown may open with a picture's tag.
    return is_tagged and file.suffix not in markup.SUFFIXES


def _is_a_transcript(file: File) -> bool:
    """Mem0's rows have a role too, but call their text "memory"."""
    roles = {as_keyword(item.get("role")) for item in file.first_items if "content" in item}
    return {"user", "assistant"} <= roles
