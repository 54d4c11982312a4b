"""Accepts a file: its rows are in Postgres before the caller hears back, and a worker admits them later."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories import jobs, limits
from memories.access import Caller
from memories.errors import ConflictError, NotFoundError, RefusedError, TooLargeError
from memories.imports import files
from memories.imports.archive import Archived, Item
from memories.imports.chats import Chat
from memories.imports.entry import Entry, Hints
from memories.models import LIVE, Import, ImportRow, Outcome, Status
from memories.search import indexing
from memories.store import wording
from policies.models import KINDS, Layer

TIES = {"id", "merged_into", "links"}


def check_size(size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        most = limits.UPLOAD_BYTES // limits.MIB
        raise TooLargeError(
            f"An upload holds up to {most} MiB. Split the file, or have the admin import it by command."
        )


def receive(caller: Caller, name: str, data: bytes, *, layer: str = Layer.PERSONAL, **hints: str) -> Import:
    """Reads the file into a preview. Nothing becomes a memory before `start`."""
    namespace = caller.personal
    if layer == Layer.PUBLIC:
        caller.require_moderator()
    reading = files.read(name, data, Hints(**hints))
    if not reading.entries:
        raise RefusedError("There are no memories in this file.")
    if reading.format == Import.Format.CHATS and layer == Layer.PUBLIC:
        raise RefusedError("Chats can only be imported into your personal layer.")
    job = Import(
        namespace=namespace, layer=layer, name=wording.clean_text(name)[-limits.ID_CHARS :], format=reading.format
    )
    rows = [_row(job, entry, whole=reading.layer == layer) for entry in reading.entries]
    # What is history goes first, or the gate would take it for a repeat of a live memory with the same words.
    rows.sort(key=lambda row: bool(row.ties) and row.data["status"] not in LIVE, reverse=True)
    with transaction.atomic():
        job.save(force_insert=True)
        ImportRow.objects.bulk_create(rows, batch_size=1000)
    return job


def imports_of(caller: Caller) -> QuerySet[Import]:
    return caller.personal.imports.all()


def get(caller: Caller, import_id: UUID) -> Import:
    if not (job := imports_of(caller).filter(pk=import_id).first()):
        raise NotFoundError("There is no such import.")
    return job


def start(caller: Caller, import_id: UUID) -> Import:
    """Queues a preview, or a failed import from where it stopped."""
    idle = imports_of(caller).filter(pk=import_id, status__in=[Import.Stage.PREVIEW, Import.Stage.FAILED])
    idle.update(status=Import.Stage.QUEUED, attempts=0, error="")
    if (job := get(caller, import_id)).status == Import.Stage.UNDONE:
        raise ConflictError("This import has been undone. Send the file again.")
    jobs.wake(jobs.RUN_IMPORTS, job.namespace_id)
    return job


def _row(job: Import, entry: Entry, *, whole: bool) -> ImportRow:
    """An export reads back `whole` only into the layer that it came from: its past may be private."""
    if isinstance(entry.value, Item) and not whole:
        entry = Entry.of(entry.place, _fitted, entry.value, job.layer)
    row = ImportRow(job=job, place=entry.place)
    if isinstance(value := entry.value, Chat):
        row.key, row.data = value.id, value.model_dump(mode="json")
    elif isinstance(value, Item):
        row.key, row.data = indexing.fingerprint(value.content), value.model_dump(mode="json", exclude=TIES)
        row.ties = value.model_dump(mode="json", include=TIES)
    else:
        row.outcome, row.reason = Outcome.REJECTED, entry.problem
    return row


def _fitted(item: Item, layer: str) -> Item:
    fields = item.model_dump(include=set(Item.model_fields))
    if isinstance(item, Archived) and item.status != Status.ACTIVE:
        raise RefusedError(f"Its status is {item.status}.")
    if layer == Layer.PUBLIC and (item.local_only or item.scope):
        raise RefusedError("It is local-only or kept apart, so it is not for everyone.")
    if item.kind and item.kind not in KINDS[layer]:
        # Another system's kind is still worth searching by.
        fields |= {"kind": "", "tags": wording.united(item.tags, [item.kind.replace("_", " ")])}
    return Item(**fields)
