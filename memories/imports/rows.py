"""Turns what a reader found into the rows that wait in Postgres."""

from datetime import datetime

from memories.errors import RefusedError
from memories.imports.chats.shape import Chat
from memories.imports.entry import Entry
from memories.imports.exports.archive import Archived, Item
from memories.models import Import, ImportRow, Outcome, Status
from memories.search import indexing
from memories.store import wording
from policies.models import INSTRUCTION, KINDS, Layer

TIES = {"id", "merged_into", "links"}


def row_of(job: Import, entry: Entry, *, whole: bool) -> ImportRow:
    """An export reads back `whole` only into the layer it came from: its past may be private."""
    if isinstance(entry.value, Item) and not whole:
        entry = Entry.of(entry.place, _fitted, entry.value, job)
    row = ImportRow(job=job, place=entry.place)
    value = entry.value
    if isinstance(value, Item) and value.document and job.layer == Layer.PERSONAL:
        value = value.model_copy(update={"document": None, "section": ""})
    if isinstance(value, Chat):
        value = _dated(value, job.created_at)
        typed = [message for message in value.messages if message.role == "user"]
        row.is_chat = True
        row.key = value.id
        row.turn_ids = [message.id for message in typed]
        row.turn_times = [message.at for message in typed]
        row.turn_models = [message.model for message in typed]
        row.data = value.model_dump(mode="json")
    elif isinstance(value, Item):
        row.key = indexing.fingerprint(value.content)
        row.data = value.model_dump(mode="json", exclude=TIES)
        row.ties = value.model_dump(mode="json", include=TIES)
    else:
        row.outcome = Outcome.REJECTED
        row.reason = entry.problem
    return row


def _dated(chat: Chat, sent_at: datetime) -> Chat:
    """A message with no date, or one in the future, takes that of its neighbour."""
    times = [said.at for said in chat.messages if said.at and said.at < sent_at]
    latest = next(iter(times), None)
    dated = []
    for said in chat.messages:
        if said.at and said.at < sent_at:
            latest = said.at
        dated.append(said.model_copy(update={"at": latest}))
    return chat.model_copy(update={"messages": dated})


def _fitted(item: Item, job: Import) -> Item:
    fields = item.model_dump(include=set(Item.model_fields))
    if isinstance(item, Archived) and item.status != Status.ACTIVE:
        raise RefusedError(f"Its status is {item.status}.")
    if job.layer != Layer.PERSONAL and (item.local_only or item.scope):
        raise RefusedError("It is local-only or kept apart, so it is not for everyone.")
    if item.kind and not _has_kind(job, item.kind):
        # Another system's kind is still worth searching by.
        fields |= {"kind": "", "tags": wording.united(item.tags, [item.kind.replace("_", " ")])}
    return Item(**fields)


def _has_kind(job: Import, kind: str) -> bool:
    """Readers mark instructions by themselves, which must not cost a row its place."""
    if kind == INSTRUCTION and job.layer == Layer.PERSONAL:
        return kind in job.namespace.policy.in_force.allowed_kinds
    return kind in KINDS[job.layer]
