"""Keeps each of an agent's exchanges as one memory, which can be recalled at once."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from memories.access import Caller
from memories.agents import abridging, entries
from memories.curate import forget
from memories.errors import UnavailableError
from memories.extraction.explicit import withheld
from memories.language import secrets
from memories.language.messages import Message
from memories.language.runtime import patience
from memories.models import Channel, Progress, Source
from memories.retain import screening
from memories.store import gate
from memories.store.candidate import Candidate

SUMMARY_CHARS = 280
# A long message makes the summary longer: nobody but its sender could say it again.
QUESTION_CHARS = 800
ANSWER_CHARS = 200


@transaction.atomic
def retain(caller: Caller, entry: Mapping[str, Any], at: datetime) -> None:
    """A repeated or forgotten id changes nothing. A tool loop's step replaces the one before."""
    namespace = caller.personal
    said = entries.asked(entry)
    opening = _up_to_the_question(said)
    spoken = entries.without_envelopes(opening)
    question = ""
    if spoken:
        question = spoken[-1]["content"]
    summary = _summary(question, entries.answered(entry))
    prefix = _digest(opening)
    namespace.lock()
    # The steps of one exchange share their chat id.
    fields = {"chat_id": prefix + _digest([entry["id"]]), "status": Progress.DONE}
    is_later_step = 0 < len(opening) < len(said)
    steps = namespace.sources.filter(chat_id__range=(prefix, f"{prefix}z")).order_by("created_at")
    if is_later_step and (earlier := steps.last()):
        fields = {"chat_id": earlier.chat_id, "status": earlier.status}
    source, created = namespace.sources.get_or_create(
        external_id=entry["id"], defaults={"channel": Channel.AGENT, "at": at, **fields}
    )
    is_wanted = created and source.status == Progress.DONE
    is_whole = bool(summary) and not entries.has_failed(entry)
    if is_wanted and is_whole and not _is_withheld(spoken):
        _keep(caller, source, summary)


@transaction.atomic
def forget_entries(caller: Caller, entry_ids: Collection[str]) -> None:
    """With the other steps of their tool loops, which hold the same user message."""
    caller.personal.lock()
    sources = caller.personal.sources
    exchanges = sources.filter(external_id__in=entry_ids).exclude(chat_id="").values("chat_id")
    steps = sources.filter(chat_id__in=exchanges).values_list("external_id", flat=True)
    forget.forget(caller, source_ids={*entry_ids, *steps})


def _up_to_the_question(said: Sequence[Message]) -> list[Message]:
    """The messages up to the user's last one that has text."""
    opening = list(said)
    while opening and not (opening[-1]["role"] == "user" and opening[-1]["content"]):
        opening.pop()
    return opening


def _is_withheld(spoken: list[Message]) -> bool:
    try:
        with patience.briefly():
            return withheld.is_last_of(spoken)
    except UnavailableError:
        return withheld.may_be_last_of(spoken)


def _keep(caller: Caller, source: Source, summary: str) -> None:
    if screening.forbids(source.namespace, summary):
        return
    outdated = source.namespace.memories.filter(evidence__source__chat_id=source.chat_id)
    candidate = Candidate(
        summary,
        at=source.at,
        verbatim=True,
        sent_once=True,
        replaces=list(outdated.values_list("pk", flat=True)),
        reason="An agent's exchange.",
    )
    gate.admit(caller, source.namespace, [candidate], channel=Channel.AGENT, source=source)


def _summary(question: str, answer: str) -> str:
    # Masked before it is cut, which could leave half a secret that no longer looks like one.
    question = abridging.abridged(secrets.mask(question), QUESTION_CHARS)
    room = max(ANSWER_CHARS, SUMMARY_CHARS - len(question))
    answer = abridging.abridged(secrets.mask(answer), room)
    parts = {"User": question, "Assistant": answer}
    return "\n".join(f"{role}: {text}" for role, text in parts.items() if text)


def _digest(values: Sequence[Message | str]) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()
