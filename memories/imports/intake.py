"""Accepts a file: it, or its rows, are in Postgres before the caller hears back."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.db.models import Q, QuerySet

from memories import aliases, jobs, limits
from memories.access import Caller, Right
from memories.curate import waiting_rows
from memories.errors import ConflictError, NotFoundError, RefusedError, TooLargeError
from memories.imports import recognising
from memories.imports.chats.days import ALL_DAYS, Days
from memories.imports.documents import gathering, receiving
from memories.imports.documents.receiving import Choices
from memories.imports.entry import Hints
from memories.imports.rows import row_of
from memories.imports.uploads import filling, waiting
from memories.imports.uploads.upload import Upload, name_of
from memories.models import Import, Namespace
from memories.store import wording
from policies.models import Layer

IDLE = (Import.Stage.PREVIEW, Import.Stage.PAUSED, Import.Stage.FAILED)
FOR_DOCUMENTS = "only for Markdown files, in the public layer or a team's."

__getattr__ = aliases.retired_names(__name__)


def check_size(size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        most = limits.UPLOAD_BYTES // limits.GIB
        raise TooLargeError(
            f"An upload holds up to {most} GiB. "
            "Take the pictures out of a zip, or have the admin import it by command."
        )


def check_request_size(length: int) -> None:
    """Before any of it is read. The form's own framing is not held against the file."""
    check_size(length - limits.MIB)


def receive_all(
    caller: Caller,
    uploads: Sequence[Upload],
    layer: str,
    choices: Choices,
    hints: Hints,
    days: Days = ALL_DAYS,
) -> Import:
    """Reads them into a preview. Nothing becomes a memory before `start`."""
    job = _new_for(caller, uploads, layer, choices, days)
    with filling.at_once(job):
        read(caller, job, uploads, choices, hints)
    return job


def accept(
    caller: Caller,
    uploads: Sequence[Upload],
    layer: str,
    choices: Choices,
    hints: Hints,
    *,
    preview: bool,
    days: Days = ALL_DAYS,
) -> Import:
    """Leaves the reading to the worker, which goes on to import it unless `preview` is set."""
    job = _new_for(caller, uploads, layer, choices, days)
    job.status = Import.Stage.READING
    job.options = {"choices": asdict(choices), "hints": asdict(hints), "preview": preview}
    try:
        files = waiting.describe(job, uploads)
    except RefusedError as error:  # Gigabytes are not stored for the worker to say the same.
        job.status = Import.Stage.FAILED
        job.error = str(error)
        job.save(force_insert=True)
    else:
        waiting.store(job, files, uploads)
        jobs.wake(jobs.READ_FILES, job.namespace_id)
    return job


def read(
    caller: Caller, job: Import, uploads: Sequence[Upload], choices: Choices, hints: Hints
) -> None:
    """Writes the rows of an import that is saved as reading."""
    if _are_documents(job, uploads):
        receiving.receive(caller, job, gathering.from_uploads(uploads), choices)
    else:
        _receive_rows(caller, job, recognising.read(uploads[0].name, uploads[0].stream, hints))


def _new_for(
    caller: Caller, uploads: Sequence[Upload], layer: str, choices: Choices, days: Days
) -> Import:
    """Only documents come several at a time, and only they have `choices`."""
    job = new(caller, name_of(uploads), layer)
    job.since, job.until, job.time_zone = days.since, days.until, days.time_zone
    if _are_documents(job, uploads):
        receiving.check(caller, job, choices)
    elif len(uploads) > 1:
        raise RefusedError(f"Send one file at a time. Several at once are {FOR_DOCUMENTS}")
    elif choices != Choices():
        raise RefusedError(f"folder, remove_missing, force and overwrite are {FOR_DOCUMENTS}")
    return job


def _are_documents(job: Import, uploads: Sequence[Upload]) -> bool:
    return job.layer != Layer.PERSONAL and any(map(gathering.holds_documents, uploads))


def new(caller: Caller, name: str, layer: str) -> Import:
    """Not yet saved."""
    job = Import(namespace=caller.personal, name=wording.clean_text(name)[-limits.ID_CHARS :])
    target = caller.namespace(layer)
    require_right(caller, target)
    job.layer = target.layer
    if target.is_team:
        job.team = target
    return job


def require_right(caller: Caller, target: Namespace) -> None:
    """Any member may import into a team. Where it has chosen approval, their rows then wait."""
    if target.is_team:
        caller.require(Right.SUGGEST, target)
    else:
        caller.require(Right.CHANGE, target)


def _receive_rows(caller: Caller, job: Import, reading: recognising.Reading) -> None:
    target = caller.namespace(job.target_key)
    if reading.format == Import.Format.CHATS and not target.is_personal:
        raise RefusedError("Chats can only be imported into your personal layer.")
    job.format = reading.format
    job.origin = reading.origin
    comes_home = (reading.layer, reading.team) == (target.layer, target.external_id)
    whole = comes_home and caller.may(Right.CHANGE, target)
    if not filling.add(job, (row_of(job, entry, whole=whole) for entry in reading.entries)):
        raise RefusedError("There are no memories in this file.")


def imports_of(caller: Caller) -> QuerySet[Import]:
    """An import tells of the team that it fills, so it is out of reach once that team is."""
    in_reach = Q(team=None) | Q(team__in=caller.teams)
    return caller.personal.imports.filter(in_reach).select_related("team")


def imports_into(caller: Caller, target: Namespace) -> QuerySet[Import]:
    return imports_of(caller).filter(pk__in=waiting_rows.imports_into(target))


def get(caller: Caller, import_id: UUID) -> Import:
    job = imports_of(caller).filter(pk=import_id).first()
    if not job:
        raise NotFoundError("There is no such import.")
    return job


def start(
    caller: Caller, import_id: UUID, *, previewed: bool = False, overwrite: bool | None = None
) -> Import:
    """Queues a preview, or a paused or failed import from where it stopped.

    `overwrite` takes the place of what was chosen when the file was sent.
    """
    job = get(caller, import_id)
    _check_read(job)
    idle = imports_of(caller).filter(pk=import_id, status__in=IDLE)
    if overwrite:
        caller.require(Right.CHANGE, caller.namespace(job.target_key))
    if overwrite is not None:
        idle.update(overwrite=overwrite)
    idle.filter(status=Import.Stage.PREVIEW).update(previewed=previewed)
    idle.update(status=Import.Stage.QUEUED, attempts=0, error="")
    job = get(caller, import_id)
    if job.status == Import.Stage.UNDONE:
        raise ConflictError("This import has been undone. Send the file again.")
    jobs.wake(jobs.RUN_IMPORTS, job.namespace_id)
    return job


def _check_read(job: Import) -> None:
    if job.status == Import.Stage.READING:
        raise ConflictError("This file is still being read. Start it once it is a preview.")
    if job.was_refused:
        raise ConflictError(f"This file was refused, so there is nothing to start. {job.error}")
