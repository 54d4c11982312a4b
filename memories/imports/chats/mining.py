"""Queues the turns of imported chats, which are then processed like live ones."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from django.db.models import F, Min

from memories.imports.chats import stand_in
from memories.imports.chats.days import Days
from memories.imports.chats.shape import Chat
from memories.language import messages
from memories.models import UNFINISHED, Channel, ForgottenChat, Import, ImportRow, Outcome, Source

OUTSIDE = "It is outside the dates that you chose."
TICK = timedelta(microseconds=1)
BEFORE_ALL_ELSE = timedelta(seconds=1)


def queue_turns(job: Import, rows: Sequence[ImportRow]) -> None:
    """Sets each row's outcome and reason. The turns are read once the import has queued all."""
    apart = set(job.namespace.scopes.filter(apart=True).values_list("name", flat=True))
    model = stand_in.model_for(job)
    for row in rows:
        chat = Chat(**row.data)
        turns = {turn.external_id: turn for turn in _turns(job, chat, apart, model)}
        if not any(map(Days.of(job).hold, row.turn_times)):
            row.outcome = Outcome.SKIPPED
            row.reason = OUTSIDE
        elif new := _unread(job, chat, turns):
            Source.objects.bulk_create(new, batch_size=500, ignore_conflicts=True)
            row.outcome = Outcome.STORED
            row.reason = f"{len(new)} of its {len(turns)} turns are new."
        else:
            row.outcome = Outcome.DUPLICATE
            row.reason = "Its turns have been read before, or forgotten."


def _unread(job: Import, chat: Chat, turns: dict[str, Source]) -> list[Source]:
    known = job.namespace.sources.filter(external_id__in=turns)
    bringers = dict(known.values_list("external_id", "imported_by"))
    other_imports = set(bringers.values()) - {None, job.pk}
    if other_imports:
        job.repeated_turns.add(*known.exclude(imported_by=None).exclude(imported_by=job).only("pk"))
    new = [turn for turn in turns.values() if turn.external_id not in bringers]
    for tombstone in ForgottenChat.objects.filter(namespace=job.namespace, chat_id=chat.id):
        # A turn with no date, or one after the file was sent, may be from any time.
        new = [turn for turn in new if tombstone.at < turn.at < job.created_at]
    return new


def _turns(job: Import, chat: Chat, apart: Collection[str], model: str) -> Iterator[Source]:
    """`model` is for those that name none."""
    days = Days.of(job)
    # What is outside the range doesn't reach the LLM as context either.
    chosen = [said for said in chat.messages if days.hold(said.at)]
    previous = None
    ties = 0
    for number, said in enumerate(chosen):
        if said.role != "user" or not said.content:  # Forget may have emptied it.
            continue
        at = said.at or job.created_at
        # Some exports give a whole chat one time, and "forget that" needs the turn before it.
        if at == previous:
            ties += 1
        else:
            ties = 0
        previous = at
        window = chosen[max(number - job.namespace.context_messages, 0) : number + 1]
        places = (f"folder:{chat.folder_id}", f"model:{said.model}")
        yield Source(
            namespace=job.namespace,
            imported_by=job,
            channel=Channel.IMPORT,
            external_id=said.id,
            chat_id=chat.id,
            scope=next((place for place in places if place in apart), ""),
            model=said.model or model,
            at=at + ties * TICK,
            # An export doesn't say where the person was, and where they are is the best guess.
            utc_offset=at.astimezone(days.clock).utcoffset() or timedelta(),
            messages=[messages.Message(role=one.role, content=one.content) for one in window],
        )


def place_undated(job: Import) -> None:
    """Once all are queued. A turn with no date goes before all else, so it overrules nothing."""
    unread = job.namespace.sources.filter(status__in=UNFINISHED)
    undated = unread.filter(imported_by=job, at__gte=job.created_at)
    if not undated.exists():
        return
    earliest = min(
        job.created_at,
        unread.aggregate(at=Min("at", default=job.created_at))["at"],
        job.namespace.memories.aggregate(at=Min("last_said_at", default=job.created_at))["at"],
    )
    undated.update(at=F("at") - (job.created_at - earliest + BEFORE_ALL_ELSE))
