"""Gemini's part of My Activity in Google Takeout: a log of prompts, the newest first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, timedelta
from itertools import islice
from typing import Any

from memories import limits
from memories.errors import RefusedError
from memories.imports import encoding
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.jsonstream.values import as_list, as_object
from memories.imports.readers import conversation
from memories.imports.readers.conversation import Conversation, Message
from memories.imports.readers.reader import File, Reader
from memories.imports.takeout import fields, page
from memories.imports.takeout.page import Activity
from memories.models import Import

GEMINI = re.compile(r"\b(?:Gemini|Bard)\b", re.IGNORECASE | re.ASCII)
CHAT_LINK = re.compile(r"https://(?:gemini|bard)\.google\.com/(?:u/\d+/)?(?:app|chat)/(?:c/)?(\w+)")
# What Google puts around a prompt, in the languages that it has been seen in.
PROMPTED = re.compile(
    r"(?:Prompted|Asked|Said|Submitted query|Hiciste la petición|Υποβλήθηκε το ερώτημα)"
    r"(?:\s+|$)(.*)"
    r"|(?:Eingegebener Prompt|Prompt|Has dicho|Sorulan istem|送信したメッセージ)\s?[:：]\s*(.*)"
    r"|(.*)\s(?:항목을 검색함|と言いました)",
    re.DOTALL | re.IGNORECASE,
)
NO_PROMPT = re.compile(r"(?:Created|Gave|Used|Selected|Cleared|Added|Answered)\s")
LABEL = re.compile(r"^(?:[^\s\d:：]+\s){0,3}[^\s\d:：]*(?::\s|：)")
HEAD_PIECES = 4  # The page's style sheet alone is longer than the first.
PAUSE = timedelta(minutes=30)  # After a longer one, a prompt with no link is taken to start anew.
HELD_BYTES = 16 * limits.MIB  # Past this, a chat's earlier prompts come as another entry.
EXCHANGE_BYTES = 5 * items.VALUE_BYTES  # What one takes in memory besides its text.

Exchange = tuple[Message, bytes]  # A prompt, and its answer.


def recognises(file: File) -> bool:
    if file.is_html:
        with file.open() as stream:
            first = list(page.activities(islice(encoding.chunks(stream), HEAD_PIECES)))
    else:
        first = [_activity(item) for item in file.first_items if "time" in item]
    return any(GEMINI.search(activity.product) for activity in first)


def read(file: File, hints: Hints) -> Iterator[Entry]:
    chats: dict[str, list[Exchange]] = defaultdict(list)
    places: dict[str, str] = {}
    held = 0
    for number, activity in enumerate(_activities(file), 1):
        place = f"Activity {number}"
        if not GEMINI.search(activity.product):
            continue
        try:
            prompt = _prompt(activity)
        except RefusedError as error:
            yield Entry(place, problem=str(error))
            continue
        answer = conversation.utf8_of("assistant", activity.answer)
        chats[prompt.parent].append((prompt, answer))
        places.setdefault(prompt.parent, place)
        held += len(prompt.utf8) + len(answer) + EXCHANGE_BYTES
        if held > HELD_BYTES:
            yield from _emptied(chats, places)
            held = 0
    yield from _emptied(chats, places)


def _activities(file: File) -> Iterator[Activity]:
    if file.is_html:
        with file.open() as stream:
            yield from page.activities(encoding.chunks(stream))
    else:
        yield from map(_activity, items.read(file.open))


def _activity(item: Any) -> Activity:
    record = as_object(item)
    answers = [as_object(part).get("html") for part in as_list(record.get("safeHtmlItem"))]
    shown = "\n".join(page.text_of(html) for html in answers if isinstance(html, str))
    prompt, answer = fields.exchange_in(record)
    return Activity(
        # The header may name a site that was visited.
        product=" ".join(map(str, as_list(record.get("products")) or [record.get("header")])),
        title=str(record.get("title") or ""),
        time=record.get("time"),
        answer=shown or answer,
        details=f"{record.get('titleUrl')} {record.get('details')}",
        prompt=prompt,
    )


def _prompt(activity: Activity) -> Message:
    """Its `parent` is its chat: the one that it links to, or else its day."""
    utf8 = conversation.utf8_of("user", _typed(activity).replace("\xa0", " "))
    if not utf8:
        raise RefusedError("It is no prompt of yours.")
    at = conversation.moment(activity.time)
    if not at:
        raise RefusedError("Its date can't be read. Export My Activity as JSON instead.")
    # To the second and word by word, as both the JSON and the HTML have it.
    lasting = conversation.digest(int(at.timestamp()), utf8.split())
    chat_id = f"{at.astimezone(UTC):%F}"
    if link := CHAT_LINK.search(activity.details):
        chat_id = link[1]
    return Message(f"gemini:{lasting}", chat_id, "user", utf8, at)


def _typed(activity: Activity) -> str:
    """In a language that is not known, a prompt is told from other activity by its answer."""
    if activity.prompt:
        return activity.prompt
    title = activity.title.strip()
    if known := PROMPTED.fullmatch(title):
        return "".join(known.groups(""))
    if activity.answer and not NO_PROMPT.match(title):
        return LABEL.sub("", title)
    return ""


def _emptied(chats: dict[str, list[Exchange]], places: dict[str, str]) -> Iterator[Entry]:
    for chat_id in list(chats):
        yield from conversation.entries(places.pop(chat_id), _chat, chats.pop(chat_id), chat_id)


def _chat(exchanges: list[Exchange], chat_id: str) -> Conversation:
    is_a_day = "-" in chat_id
    said: list[Message] = []
    answer = b""
    exchanges.reverse()  # For those of the same second.
    for prompt, next_answer in sorted(exchanges, key=lambda pair: pair[0].time):
        if answer and not (is_a_day and prompt.time - said[-1].time > PAUSE):
            asked = said[-1]
            said.append(Message(f"{asked.id}:answer", "", "assistant", answer, asked.time))
        said.append(prompt)
        answer = next_answer
    # No title: the log has none, and a prompt in its place would outlast being forgotten.
    return Conversation(f"gemini:{chat_id}", "", said)


READER = Reader(
    "Gemini's chats",
    Import.Format.CHATS,
    recognises,
    read,
    found_at='At takeout.google.com choose "My Activity", and within it only "Gemini Apps". '
    "Send the zip. JSON is more exact than HTML.",
    # Its folder and its file are named in the account's language.
    names=("*gemini*/*.json", "*gemini*/*.html", "bard/*.json", "bard/*.html"),
)
