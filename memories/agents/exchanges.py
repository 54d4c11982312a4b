"""Keeps each of an agent's exchanges as one memory, which can be recalled as soon as it is retained."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from memories.access import Caller
from memories.agents import entries
from memories.curate import forget
from memories.language import secrets
from memories.language.messages import Message
from memories.models import Channel, Progress, Source
from memories.store import gate
from memories.store.candidate import Candidate

SUMMARY_CHARS = 280
QUESTION_CHARS = 110


@transaction.atomic
def retain(caller: Caller, entry: Mapping[str, Any], at: datetime) -> None:
    """A repeated or forgotten id changes nothing. A later step of a tool loop takes the place of the one before."""
    namespace = caller.personal
    said = entries.asked(entry)
    asked = max((n for n, message in enumerate(said, 1) if message["role"] == "user" and message["content"]), default=0)
    summary = _summary(said[asked - 1]["content"] if asked else "", entries.answered(entry))
    opening = _digest(said[:asked])
    namespace.lock()
    steps = namespace.sources.filter(chat_id__range=(opening, f"{opening}z")).order_by("created_at")
    earlier = steps.last() if 0 < asked < len(said) else None
    fields = {
        "channel": Channel.AGENT,
        # The steps of one exchange share it.
        "chat_id": earlier.chat_id if earlier else opening + _digest([entry["id"]]),
        "at": at,
        "status": earlier.status if earlier else Progress.DONE,
    }
    source, created = namespace.sources.get_or_create(external_id=entry["id"], defaults=fields)
    if created and summary and source.status == Progress.DONE and not entries.has_failed(entry):
        _keep(caller, source, summary)


@transaction.atomic
def forget_entries(caller: Caller, entry_ids: Collection[str]) -> None:
    """With the other steps of their tool loops, which hold the same user message."""
    caller.personal.lock()
    sources = caller.personal.sources
    exchanges = sources.filter(external_id__in=entry_ids).exclude(chat_id="").values("chat_id")
    steps = sources.filter(chat_id__in=exchanges).values_list("external_id", flat=True)
    forget.forget(caller, source_ids={*entry_ids, *steps})


def _keep(caller: Caller, source: Source, summary: str) -> None:
    outdated = source.namespace.memories.filter(evidence__source__chat_id=source.chat_id).values_list("pk", flat=True)
    candidate = Candidate(summary, at=source.at, verbatim=True, replaces=list(outdated), reason="An agent's exchange.")
    gate.admit(caller, source.namespace, [candidate], channel=Channel.AGENT, source=source)


def _summary(question: str, answer: str) -> str:
    # Masked before it is cut, which could leave half a secret that no longer looks like one.
    question, answer = (" ".join(secrets.mask(text).split()) for text in (question, answer))
    question = _shortened(question, max(QUESTION_CHARS, SUMMARY_CHARS - len(answer)))
    answer = _shortened(answer, SUMMARY_CHARS - len(question))
    return "\n".join(f"{role}: {text}" for role, text in (("User", question), ("Assistant", answer)) if text)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _digest(values: Sequence[Message | str]) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()
