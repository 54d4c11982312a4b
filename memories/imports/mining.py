"""Queues the turns of imported chats, which are then processed like live ones."""

from collections.abc import Iterator, Sequence

from memories.imports.chats import Chat
from memories.language import messages
from memories.models import Channel, ForgottenChat, Import, ImportRow, Outcome, Source


def queue_turns(job: Import, rows: Sequence[ImportRow]) -> None:
    """Sets each row's outcome and reason. The sweep finds the turns, so the broker isn't flooded with them."""
    for row in rows:
        chat = Chat(**row.data)
        turns = {turn.external_id: turn for turn in _turns(job, chat)}
        known = set(job.namespace.sources.filter(external_id__in=turns).values_list("external_id", flat=True))
        forgotten = ForgottenChat.objects.filter(namespace=job.namespace, chat_id=chat.id).first()
        new = [turn for id_, turn in turns.items() if id_ not in known and not (forgotten and turn.at <= forgotten.at)]
        Source.objects.bulk_create(new, batch_size=500, ignore_conflicts=True)
        if new:
            row.outcome, row.reason = Outcome.STORED, f"{len(new)} of its {len(turns)} turns are new."
        else:
            row.outcome, row.reason = Outcome.DUPLICATE, "Its turns have been read before, or forgotten."


def _turns(job: Import, chat: Chat) -> Iterator[Source]:
    apart = set(job.namespace.scopes.filter(apart=True).values_list("name", flat=True))
    for number, said in enumerate(chat.messages):
        if said.role == "user":
            window = chat.messages[max(number - job.namespace.context_messages, 0) : number + 1]
            places = (f"folder:{chat.folder_id}", f"model:{said.model}")
            yield Source(
                namespace=job.namespace,
                imported_by=job,
                channel=Channel.IMPORT,
                external_id=said.id,
                chat_id=chat.id,
                scope=next((place for place in places if place in apart), ""),
                model=said.model,
                at=said.at or job.created_at,
                messages=[messages.Message(role=message.role, content=message.content) for message in window],
            )
