"""Accepts a turn: it is in Postgres before the caller hears back, and a worker reads it later."""

from collections.abc import Mapping, Sequence
from copy import copy
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories import jobs
from memories.access import Caller
from memories.errors import ConflictError, ForbiddenError, NotFoundError
from memories.extraction import for_teams
from memories.extraction.explicit import withheld
from memories.extraction.turn import Turn
from memories.language import messages, words
from memories.language.messages import Message
from memories.models import Channel, Namespace, Outcome, Progress, Scope, Source, Status
from memories.retain import learning_off, order, screening, team_questions
from memories.store import gate
from memories.store.candidate import Candidate, Result


@transaction.atomic
def retain(
    caller: Caller,
    external_id: str,
    chat: Sequence[Mapping[str, Any]],
    *,
    at: datetime | None = None,
    chat_id: str = "",
    scope: str = "",
    places: Mapping[str, str] | None = None,
    model: str = "",
    model_options: Mapping[str, Any] | None = None,
    channel: Channel = Channel.CHAT,
) -> Source:
    """A repeated id changes nothing. With capture off, no words are kept and nothing is queued.

    `at` should carry the speaker's UTC offset. `places` maps the scopes that the chat is in to
    their labels, and the first that the person keeps apart becomes the `scope`.
    """
    namespace = caller.personal
    at = at or timezone.localtime()
    if channel == Channel.CHAT and not namespace.capture:
        done = {"status": Progress.DONE}
        source, created = namespace.sources.get_or_create(external_id=external_id, defaults=done)
        if created:
            turn = copy(source)
            turn.chat_id, turn.at, turn.utc_offset = chat_id, at, at.utcoffset() or timedelta()
            turn.scope = scope or _first_kept_apart(namespace, places or {})
            turn.messages = _said(chat, namespace)
            learning_off.honour_forgetting(turn)
            source.refresh_from_db()
        return source
    fields = {
        "channel": channel,
        "chat_id": chat_id,
        "scope": scope or _scope_kept_apart(namespace, places or {}),
        "model": model,
        "model_options": model_options or {},
        "at": at,
        "utc_offset": at.utcoffset() or timedelta(),
    }
    if order.is_forgotten(Source(namespace=namespace, chat_id=chat_id, at=at)):
        fields["status"] = Progress.FORGOTTEN
    else:
        fields["messages"] = _said(chat, namespace)
    source, created = namespace.sources.get_or_create(external_id=external_id, defaults=fields)
    if created:
        jobs.wake(jobs.PROCESS, namespace.pk)
    return source


def ask_to_share(
    caller: Caller,
    external_id: str,
    chat: Sequence[Mapping[str, Any]],
    *,
    at: datetime | None = None,
    chat_id: str = "",
    scope: str = "",
    places: Mapping[str, str] | None = None,
    model: str = "",
) -> team_questions.Asked:
    """Ahead of `retain`, with its arguments: the questions that a request to share leads to."""
    namespace = caller.personal
    if not team_questions.may_be_asked(caller, chat):
        return team_questions.Asked()
    at = at or timezone.localtime()
    turn = Source(
        namespace=namespace,
        external_id=external_id,
        chat_id=chat_id,
        scope=scope or _scope_kept_apart(namespace, places or {}),
        model=model,
        at=at,
        utc_offset=at.utcoffset() or timedelta(),
        messages=withheld.blanked(_said(chat, namespace)),
    )
    return team_questions.ask_now(caller, turn)


def _said(chat: Sequence[Mapping[str, Any]], namespace: Namespace) -> list[Message]:
    return messages.masked(messages.read_turn(chat, namespace.context_messages))


@transaction.atomic
def note(
    caller: Caller,
    id_prefix: str,
    content: str,
    *,
    chat_id: str = "",
    places: Mapping[str, str] | None = None,
    chat: Sequence[Mapping[str, Any]] = (),
) -> Result:
    """Keeps at once what a chat's model wants remembered, in that chat's scope and life span.

    `chat` ends with the message that the model is answering. It is read, and not kept.
    """
    namespace = caller.personal
    if not namespace.capture:
        raise ForbiddenError("This person has turned off learning from their chats.")
    said = messages.read(chat, namespace.context_messages)
    if withheld.is_last_of(said):
        return Result(Outcome.REJECTED, "The person asked that this not be saved.")
    if said and _is_for_a_team(content, Source(namespace=namespace, messages=said)):
        reason = "The person means it for a team, which MemoryHub takes up with them itself."
        return Result(Outcome.REJECTED, reason)
    if screening.forbids(namespace, content):
        return Result(Outcome.REJECTED, screening.ON_A_TOPIC)
    scope = _scope_kept_apart(namespace, places or {})
    source = namespace.sources.create(
        external_id=f"{id_prefix}{uuid4()}", chat_id=chat_id, scope=scope, status=Progress.DONE
    )
    reason = "The assistant saved it during a chat."
    candidate = Candidate(content, scope=scope, reason=reason, relayed=True)
    if namespace.ask_first:
        candidate.status = Status.PENDING
    [result] = gate.admit(caller, namespace, [candidate], channel=Channel.CHAT, source=source)
    return result


def _is_for_a_team(content: str, turn: Source) -> bool:
    wished = " ".join(wish.statement for wish in for_teams.wishes(Turn(turn)))
    return not set(words.stems(wished)).isdisjoint(words.stems(content))


def source_of(caller: Caller, source_id: UUID) -> Source:
    source = caller.personal.sources.filter(pk=source_id).first()
    if not source:
        raise NotFoundError("There is no such source.")
    return source


def failed(caller: Caller) -> QuerySet[Source]:
    return caller.personal.sources.filter(status=Progress.FAILED).order_by("-at")


def retry(caller: Caller, source_id: UUID) -> Source:
    source = _leave_failed(
        caller, source_id, status=Progress.QUEUED, attempts=0, due_at=timezone.now()
    )
    jobs.wake(jobs.PROCESS, source.namespace_id)
    return source


def dismiss(caller: Caller, source_id: UUID) -> Source:
    """Gives up on a failed turn, and drops its words."""
    return _leave_failed(caller, source_id, status=Progress.DONE, messages=[])


def _leave_failed(caller: Caller, source_id: UUID, **changes: Any) -> Source:
    changed = failed(caller).filter(pk=source_id).update(**changes)
    source = source_of(caller, source_id)
    if not changed:
        raise ConflictError(f"This source has not failed: it is {source.status}.")
    return source


def _scope_kept_apart(namespace: Namespace, places: Mapping[str, str]) -> str:
    if not places:
        return ""
    seen = [
        Scope(namespace=namespace, name=name, label=label) for name, label in sorted(places.items())
    ]
    Scope.objects.bulk_create(
        seen, update_conflicts=True, unique_fields=["namespace", "name"], update_fields=["label"]
    )
    return _first_kept_apart(namespace, places)


def _first_kept_apart(namespace: Namespace, places: Mapping[str, str]) -> str:
    apart = set(namespace.scopes.filter(apart=True).values_list("name", flat=True))
    return next((name for name in places if name in apart), "")
