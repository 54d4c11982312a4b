"""Writes an import's rows while its file is read, a batch to a transaction.

No lock is held between batches, so each one looks again at what was cancelled or forgotten.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.db import transaction
from django.db.models import QuerySet

from memories import limits, locks
from memories.curate import waiting_chats, waiting_rows
from memories.errors import ConflictError, RefusedError
from memories.imports.uploads import courtesy
from memories.models import Import, ImportRow, Namespace
from policies.models import Layer

BATCH_ROWS = 500
BATCH_CHARS = limits.MIB
STOPPED = "This import was cancelled while its file was being read."


def sole_reader(job: Import) -> AbstractContextManager[bool]:
    """Yields whether nobody else is reading its file."""
    return locks.if_free(f"reading {job.pk}")


@contextmanager
def at_once(job: Import) -> Iterator[None]:
    """For reading without the worker. It saves `job`, and leaves a preview or nothing at all."""
    with sole_reader(job), courtesy.giving_way():
        job.status = Import.Stage.READING
        job.save(force_insert=True)
        try:
            yield
            finish(job)
        except BaseException:
            with suppress(RefusedError), holding(job):
                job.delete()
            raise


def lock(job: Import) -> None:
    """Waits for the batch that is being written, and holds off the next."""
    job.namespace.lock()
    if job.team:
        job.team.lock()
    elif job.layer == Layer.PUBLIC:
        Namespace.objects.public().lock()


def check(job: Import) -> None:
    if not _if_reading(job).exists():
        raise ConflictError(STOPPED)


@contextmanager
def holding(job: Import) -> Iterator[None]:
    """A transaction that no forget, wipe, undo or cancel can cut across."""
    with transaction.atomic():
        lock(job)
        check(job)
        yield


def add(job: Import, rows: Iterable[ImportRow]) -> int:
    """Returns how many there were."""
    count = 0
    for batch in _batches(rows):
        with holding(job):
            waiting_rows.withdraw_late(job, batch)
            waiting_chats.unsay_late(job, batch)
            ImportRow.objects.bulk_create(batch)
        count += len(batch)
    return count


def finish(job: Import) -> None:
    """Makes it a preview, and erases its file."""
    with holding(job):
        drop_file(job)
        job.status = Import.Stage.PREVIEW
        job.attempts = 0
        job.save(update_fields=["status", "attempts", "format", "origin", "overwrite"])


def refuse(job: Import, error: str) -> None:
    """Does nothing to an import that has been cancelled meanwhile."""
    with suppress(RefusedError), holding(job):
        drop_rows(job)
        drop_file(job)
        _if_reading(job).update(status=Import.Stage.FAILED, error=error)


def drop_rows(job: Import) -> None:
    job.rows.all().delete()
    job.files.all().delete()


def drop_file(job: Import) -> None:
    job.waiting_files.all().delete()
    if job.format != Import.Format.CHATS:  # Whose messages are yet to be read.
        job.withdrawals.all().delete()


def _if_reading(job: Import) -> QuerySet[Import]:
    """If its account has been united with another, the reading starts again under that one."""
    return Import.objects.filter(pk=job.pk, namespace=job.namespace_id, status=Import.Stage.READING)


def _batches(rows: Iterable[ImportRow]) -> Iterator[list[ImportRow]]:
    batch: list[ImportRow] = []
    chars = 0
    for row in rows:
        batch.append(row)
        chars += len(str(row.data))
        if len(batch) >= BATCH_ROWS or chars >= BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
