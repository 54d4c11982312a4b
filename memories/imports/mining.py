"""Queues the turns of imported chats, which are then processed like live ones."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.utils import timezone

from memories.imports.chats import Chat
from memories.language import messages
from memories.models import Channel, ForgottenChat, Import, ImportRow, Outcome, Source


def queue_turns(job: Import, rows: Sequence[ImportRow]) -> None:
    """Sets each row's outcome and reason. The sweep finds the turns, which spares the broker."""
    for row in rows:
        chat = Chat(**row.data)
        turns = {turn.external_id: turn for turn in _turns(job, chat)}
        known = job.namespace.sources.filter(external_id__in=turns)
        job.repeated_turns.add(*known.exclude(imported_by=None).exclude(imported_by=job))
        known_ids = set(known.values_list("external_id", flat=True))
        new = [turn for turn in turns.values() if turn.external_id not in known_ids]
        for tombstone in ForgottenChat.objects.filter(namespace=job.namespace, chat_id=chat.id):
            # A turn with no date, or one after the file was sent, may be from any time.
            new = [turn for turn in new if tombstone.at < turn.at < job.created_at]
        Source.objects.bulk_create(new, batch_size=500, ignore_conflicts=True)
        if new:
            row.outcome = Outcome.STORED
            row.reason = f"{len(new)} of its {len(turns)} turns are new."
        else:
            row.outcome = Outcome.DUPLICATE
            row.reason = "Its turns have been read before, or forgotten."


def _turns(job: Import, chat: Chat) -> Iterator[Source]:
    apart = set(job.namespace.scopes.filter(apart=True).values_list("name", flat=True))
    for number, said in enumerate(chat.messages):
        if said.role != "user":
            continue
        start = max(number - job.namespace.context_messages, 0)
        window = chat.messages[start : number + 1]
        places = (f"folder:{chat.folder_id}", f"model:{said.model}")
        at = said.at or job.created_at
        yield Source(
            namespace=job.namespace,
            imported_by=job,
            channel=Channel.IMPORT,
            external_id=said.id,
            chat_id=chat.id,
            scope=next((place for place in places if place in apart), ""),
            model=said.model,
            at=at,
            # An export doesn't say where the person was, and the site's zone is the best guess.
            utc_offset=timezone.localtime(at).utcoffset() or timedelta(),
            messages=[messages.Message(role=one.role, content=one.content) for one in window],
        )
