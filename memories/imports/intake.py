"""Accepts a file: its rows are in Postgres before the caller hears back, for a worker to admit."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories import jobs, limits
from memories.access import Caller, Right
from memories.errors import ConflictError, NotFoundError, RefusedError, TooLargeError
from memories.imports import files
from memories.imports.archive import Archived, Item
from memories.imports.chats import Chat
from memories.imports.entry import Entry, Hints
from memories.models import Import, ImportRow, Outcome, Status
from memories.search import indexing
from memories.store import wording
from policies.models import KINDS, Layer

TIES = {"id", "merged_into", "links"}
IDLE = (Import.Stage.PREVIEW, Import.Stage.FAILED)


def check_size(size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        most = limits.UPLOAD_BYTES // limits.MIB
        raise TooLargeError(
            f"An upload holds up to {most} MiB. "
            "Split the file, or have the admin import it by command."
        )


def receive(
    caller: Caller, name: str, data: bytes, *, layer: str = Layer.PERSONAL, **hints: str
) -> Import:
    """Reads the file into a preview. Nothing becomes a memory before `start`."""
    namespace = caller.personal
    target = caller.namespace(layer)
    caller.require(Right.CHANGE, target)
    reading = files.read(name, data, Hints(**hints))
    if not reading.entries:
        raise RefusedError("There are no memories in this file.")
    if reading.format == Import.Format.CHATS and not target.is_personal:
        raise RefusedError("Chats can only be imported into your personal layer.")
    name = wording.clean_text(name)[-limits.ID_CHARS :]
    job = Import(namespace=namespace, layer=layer, name=name, format=reading.format)
    rows = [_row(job, entry, whole=reading.layer == layer) for entry in reading.entries]
    with transaction.atomic():
        job.save(force_insert=True)
        ImportRow.objects.bulk_create(rows, batch_size=1000)
    return job


def imports_of(caller: Caller) -> QuerySet[Import]:
    return caller.personal.imports.all()


def get(caller: Caller, import_id: UUID) -> Import:
    job = imports_of(caller).filter(pk=import_id).first()
    if not job:
        raise NotFoundError("There is no such import.")
    return job


def start(caller: Caller, import_id: UUID, *, previewed: bool = False) -> Import:
    """Queues a preview, or a failed import from where it stopped."""
    idle = imports_of(caller).filter(pk=import_id, status__in=IDLE)
    idle.filter(status=Import.Stage.PREVIEW).update(previewed=previewed)
    idle.update(status=Import.Stage.QUEUED, attempts=0, error="")
    job = get(caller, import_id)
    if job.status == Import.Stage.UNDONE:
        raise ConflictError("This import has been undone. Send the file again.")
    jobs.wake(jobs.RUN_IMPORTS, job.namespace_id)
    return job


def _row(job: Import, entry: Entry, *, whole: bool) -> ImportRow:
    """An export reads back `whole` only into the layer it came from: its past may be private."""
    if isinstance(entry.value, Item) and not whole:
        entry = Entry.of(entry.place, _fitted, entry.value, job.layer)
    row = ImportRow(job=job, place=entry.place)
    value = entry.value
    if isinstance(value, Chat):
        row.key = value.id
        row.data = value.model_dump(mode="json")
    elif isinstance(value, Item):
        row.key = indexing.fingerprint(value.content)
        row.data = value.model_dump(mode="json", exclude=TIES)
        row.ties = value.model_dump(mode="json", include=TIES)
    else:
        row.outcome = Outcome.REJECTED
        row.reason = entry.problem
    return row


def _fitted(item: Item, layer: str) -> Item:
    fields = item.model_dump(include=set(Item.model_fields))
    if isinstance(item, Archived) and item.status != Status.ACTIVE:
        raise RefusedError(f"Its status is {item.status}.")
    if layer != Layer.PERSONAL and (item.local_only or item.scope):
        raise RefusedError("It is local-only or kept apart, so it is not for everyone.")
    if item.kind and item.kind not in KINDS[layer]:
        # Another system's kind is still worth searching by.
        fields |= {"kind": "", "tags": wording.united(item.tags, [item.kind.replace("_", " ")])}
    return Item(**fields)
