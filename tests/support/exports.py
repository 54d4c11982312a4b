"""Other assistants' exports, in their real shapes. In each chat the person speaks first."""

import html
import json
import uuid
from datetime import UTC, datetime

from tests.support.importing import zipped

START = 1710072000  # 2024-03-10 12:00 UTC. Each message comes a minute after the one before.
CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"


def id_of(*names):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, repr(names)))


def iso(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S.%f}Z"


def chatgpt_message(role, *parts, content_type="text", **fields):
    return {
        "author": {"role": role, "name": None, "metadata": {}},
        "update_time": None,
        "content": {"content_type": content_type, "parts": list(parts)},
        "status": "finished_successfully",
        "weight": 1.0,
        "metadata": {"model_slug": "gpt-4o"},
        "recipient": "all",
        "channel": None,
        **fields,
    }


def chatgpt_chat(*said, name="one", start=START, **fields):
    """Of texts, or of what `chatgpt_message` makes. Its nodes are `id_of(name, number)`."""
    last = "client-created-root"
    mapping = {last: {"id": last, "message": None, "parent": None, "children": []}}
    for number, one in enumerate(said):
        message = one
        if isinstance(one, str):
            message = chatgpt_message(("user", "assistant")[number % 2], one)
        key = id_of(name, number)
        message = {"id": key, "create_time": start + 60.0 * number, **message}
        mapping[key] = {"id": key, "message": message, "parent": last, "children": []}
        mapping[last]["children"].append(key)
        last = key
    return {
        "title": "A chat",
        "create_time": float(start),
        "update_time": start + 60.0 * len(said),
        "mapping": mapping,
        "current_node": last,
        "conversation_id": id_of(name),
        "default_model_slug": "gpt-4o",
        "is_do_not_remember": False,
        "id": id_of(name),
        **fields,
    }


def chatgpt_page(chats):
    return (
        "<html>\n<head>\n<title>ChatGPT Data Export</title>\n<style>body {margin: 0}</style>\n"
        f"<script>\nvar jsonData = {json.dumps(chats)};\nvar assetsJson = {{}};\n"
        'function show(chat) { return "<p>" + chat.title; }\n</script></head><body></body></html>'
    )


def chatgpt_files(chats):
    """By path, for `zipped`."""
    rating = {"conversation_id": "c", "rating": "thumbs_up", "content": "{}"}
    return {
        "conversations.json": json.dumps(chats),
        "chat.html": chatgpt_page(chats),
        "user.json": json.dumps({"email": "me@example.com", "chatgpt_plus_user": False}),
        "message_feedback.json": json.dumps([rating]),
        "file-Ab12-photo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "file-Cd34-MEMORY.md": "- An attached note\n",
        "file-Ef56-list.csv": "content,tags\nAn attached row,x\n",
    }


def chatgpt_zip(chats):
    return zipped(chatgpt_files(chats))


def claude_chat(*texts, name="one", start=START, account="me", **fields):
    """Its messages are `id_of(name, number)`."""
    messages = [
        {
            "uuid": id_of(name, number),
            "text": text,
            "content": [{"type": "text", "text": text, "citations": []}],
            "sender": ("human", "assistant")[number % 2],
            "created_at": iso(start + 60 * number),
            "attachments": [],
            "files": [],
            "parent_message_uuid": id_of(name, number - 1) if number else CLAUDE_ROOT,
        }
        for number, text in enumerate(texts)
    ]
    return {
        "uuid": id_of(name),
        "name": "A chat",
        "created_at": iso(start),
        "account": {"uuid": account},
        "chat_messages": messages,
        **fields,
    }


def claude_files(chats, memory=""):
    project = {"uuid": "p", "name": "Garden", "docs": [{"content": "A project's document"}]}
    files = {
        "conversations.json": chats,
        "users.json": [{"uuid": "me", "full_name": "Me", "email_address": "me@example.com"}],
        "projects.json": [project],
    }
    if memory:
        files["memories.json"] = [{"conversations_memory": memory, "account_uuid": "me"}]
    return {path: json.dumps(value) for path, value in files.items()}


def claude_zip(chats, memory=""):
    return zipped(claude_files(chats, memory))


def gemini_record(title, answer="", at=START, chat="", product="Gemini Apps"):
    """One item of MyActivity.json. `title` is such as "Prompted I row"."""
    record = {"header": product, "title": title, "time": iso(at), "products": [product]}
    if answer:
        record["safeHtmlItem"] = [{"html": f"<p>{html.escape(answer)}</p>"}]
    if chat:
        link = f"https://gemini.google.com/app/{chat}"
        record["details"] = [{"name": link, "url": link}]
    return record


def gemini_card(title, answer="", at="Mar 10, 2024, 12:00:00 PM UTC", chat="", **more):
    """The same in MyActivity.html. `notes` is the HTML between the title and the time."""
    product = more.get("product", "Gemini Apps")
    body = html.escape(title).replace("\n", "<br>") + f"<br>{more.get('notes', '')}{at}<br>"
    if answer:
        body += f"<p>{html.escape(answer)}</p>\n<br>"
    caption = f"<b>Products:</b><br>&emsp;{product}<br>"
    if chat:
        link = f"https://gemini.google.com/app/{chat}"
        caption += f'<b>Details:</b><br>&emsp;{link}: <a href="{link}">{link}</a><br>'
    return (
        '<div class="outer-cell mdl-cell"><div class="mdl-grid"><div class="header-cell mdl-cell">'
        f'<p class="mdl-typography--title">{product}<br></p></div>'
        f'<div class="content-cell mdl-cell mdl-typography--body-1">{body}</div>'
        '<div class="content-cell mdl-cell mdl-typography--body-1 mdl-typography--text-right">'
        f'</div><div class="content-cell mdl-cell mdl-typography--caption">{caption}</div>'
        "</div></div>"
    )


def gemini_page(cards):
    style = ".mdl-cell{margin:8px}" * 7000  # As long as Google's.
    return (
        f"<html><head><title>My Activity History</title><style>{style}</style></head>"
        f'<body><div class="mdl-grid">{"".join(cards)}</div></body></html>'
    )
