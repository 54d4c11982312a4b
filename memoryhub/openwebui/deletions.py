"""Follows what people delete or edit in Open WebUI, if they chose that their memories should."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import regex
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.access import Caller
from memories.curate import forget
from memories.extraction.pasted import CODE_OR_REPLY
from memories.language import messages, secrets, sentences, words
from memories.models import UNFINISHED, Change, Evidence, Namespace, Progress, Source
from memoryhub.accounts.models import Service, User

# It tells Open WebUI's chats from those of a person's other programs.
SOURCE_PREFIX = "openwebui:"
# A turn's id ends with its message's. What the model noted in answer to it adds an id of its own.
SOURCE_ID = regex.compile(rf"{SOURCE_PREFIX}(?P<message>[\da-f-]{{36}})(?P<note>:.+)?")
WORD = regex.compile(r"\w+")

_LIVE_FROM_A_CHAT = (
    Q(external_id__startswith=SOURCE_PREFIX) & ~Q(chat_id="") & ~Q(status=Progress.FORGOTTEN)
)


def note_prefix(message_id: str) -> str:
    """How the id starts of what a model notes in answer to a message."""
    if not message_id:
        return SOURCE_PREFIX
    return f"{SOURCE_PREFIX}{message_id}:"


def from_chats(namespace: Namespace) -> QuerySet[Source]:
    return namespace.sources.filter(_LIVE_FROM_A_CHAT)


def people_with_chats(service: Service) -> QuerySet[User]:
    theirs = Source.objects.filter(_LIVE_FROM_A_CHAT, namespace__owner=OuterRef("pk"))
    return service.people.filter(Exists(theirs), is_agent=False, is_active=True)


def follow_chats(caller: Caller, chat_ids: Collection[str]) -> None:
    """Forgets what came only from these deleted chats."""
    caller.personal.briefings.filter(chat_id__in=chat_ids).delete()
    if not caller.personal.forget_with_chat:
        _spare(from_chats(caller.personal).filter(chat_id__in=chat_ids))
        return
    for chat_id in filter(None, chat_ids):
        forget.forget(caller, chat_id=chat_id)


def by_message(namespace: Namespace, chat_id: str) -> dict[str, list[Source]]:
    """A chat's sources, by the id of the message that each came of."""
    found = defaultdict(list)
    for source in from_chats(namespace).filter(chat_id=chat_id):
        parts = SOURCE_ID.fullmatch(source.external_id)
        # A note that names no message has an id like a turn's, but was never queued.
        was_queued = source.attempts > 0 or source.status in UNFINISHED
        if parts and (parts["note"] or was_queued):
            found[parts["message"]].append(source)
    return dict(found)


def quotes(namespace: Namespace, chat_id: str) -> dict[str, list[str]]:
    """The words that are held of each message of a chat, by its id."""
    turns = from_chats(namespace).filter(chat_id=chat_id)
    evidence = Evidence.objects.filter(source__in=turns, source__attempts__gt=0).exclude(quote="")
    held = list(evidence.values_list("source__external_id", "quote"))
    changes = Change.objects.filter(source__in=turns, source__attempts__gt=0).exclude(own_quote="")
    held += changes.values_list("source__external_id", "own_quote")
    for source in turns.filter(status__in=UNFINISHED).exclude(messages=[]):
        held.append((source.external_id, source.messages[-1]["content"]))
    found = defaultdict(list)
    for source_id, quote in held:
        found[source_id.removeprefix(SOURCE_PREFIX)].append(quote)
    return dict(found)


@transaction.atomic
def follow_messages(
    caller: Caller, chat_id: str, deleted: Collection[str], contents: Mapping[str, Any]
) -> None:
    """Forgets what came only from the deleted messages, and from those that now say otherwise."""
    namespace = caller.personal
    withdrawn = set(deleted)
    for message_id, held in quotes(namespace, chat_id).items():
        if message_id in contents:
            text = messages.text_of(contents[message_id])
            if not all(_still_says(text, quote) for quote in held):
                withdrawn.add(message_id)

    # A copy of a chat has the same message ids, so only this chat's sources count.
    source_ids = {SOURCE_PREFIX + message_id for message_id in withdrawn}
    known = namespace.sources.filter(external_id__in=source_ids)
    on_their_way = source_ids - set(known.values_list("external_id", flat=True))
    for message_id, sources in by_message(namespace, chat_id).items():
        if message_id in withdrawn:
            source_ids.update(source.external_id for source in sources)
    arrived = from_chats(namespace).filter(chat_id=chat_id, external_id__in=source_ids)

    if not namespace.forget_with_chat:
        _spare(arrived)
    elif doomed := [*arrived.values_list("external_id", flat=True), *on_their_way]:
        forget.forget(caller, source_ids=doomed)


def _spare(sources: QuerySet[Source]) -> None:
    """They are not listed again, so a later change of mind spares what was kept before it."""
    sources.update(chat_id="")


def _still_says(text: str, quote: str) -> bool:
    """In doubt it does, since a no erases for good.

    A quote is seldom an exact copy. It may be tidied, masked, cut short or made of two sentences.
    """
    prose = CODE_OR_REPLY.sub("", text)
    said = f"{_letters(text)} {_letters(prose)}"
    if _letters(quote) in said:
        return True
    quoted_words = set(_words(quote)) - set(_words(secrets.MASK))
    if not all(word in said for word in quoted_words):
        return False
    has_gaps = "…" in quote or quoted_words != set(_words(quote))
    # All its words are in one sentence, but no longer together: a "not" may have come between.
    is_broken_up = any(quoted_words <= set(_words(each)) for each in sentences.split(prose))
    return has_gaps or not is_broken_up


def _words(text: str) -> list[str]:
    return WORD.findall(words.fold(text))


def _letters(text: str) -> str:
    return "".join(_words(text))
