"""Works through a person's imports. A batch commits with its outcomes, so it is safe to repeat."""

import logging
import time
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from memories import jobs, limits, locks
from memories.access import Caller, Right
from memories.errors import OutageError, RefusedError, naming_a_full_disk
from memories.imports import admitting, intake
from memories.imports.chats import mining
from memories.imports.documents import updating
from memories.imports.exports import restoring
from memories.language import embedder
from memories.models import Import, Namespace
from memories.models.paces import pace_after

logger = logging.getLogger(__name__)

BATCH = 50
SLICE_SECONDS = 1
MAX_ATTEMPTS = 5
PREVIEW_LIFE = timedelta(days=1)
TURN_FIELDS = ("turn_ids", "turn_times", "turn_models")


def due() -> QuerySet[Import]:
    """With those that are running, since their worker may have died."""
    return Import.objects.filter(status__in=[Import.Stage.QUEUED, Import.Stage.RUNNING])


def drop_old_previews() -> None:
    previews = Import.objects.filter(status=Import.Stage.PREVIEW)
    previews.filter(created_at__lt=timezone.now() - PREVIEW_LIFE).delete()


def run_slice(namespace_id: int) -> bool:
    """Works for a moment, so that other jobs get their turn, and tells whether to come back."""
    theirs = due().filter(namespace=namespace_id)
    waiting = theirs.select_related("namespace__owner").order_by("created_at")
    deadline = time.monotonic() + SLICE_SECONDS
    with locks.if_free(f"import {namespace_id}") as taken:
        while taken and (job := waiting.first()):
            try:
                with locks.apart_if_suspect(job.attempts) as may_run:
                    if not may_run:
                        return False
                    _attempt(job)
            except OutageError as error:
                _wait_out(job, error)
                return False
            if time.monotonic() > deadline:
                return waiting.exists()
    return False


def _attempt(job: Import) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        _fail(job, "The worker was interrupted each time it tried the same rows.")
        return
    _update(job, status=Import.Stage.RUNNING, attempts=F("attempts") + 1)
    try:
        if job.stalled_at:
            # A batch would wait for the endpoint with locks that web requests then queue for.
            embedder.notice_changes()
        with naming_a_full_disk(), updating.prepared(job):
            _run_batch(job)
    except (OperationalError, InterfaceError, OutageError):
        raise  # The database or the embedder is away. The sweep brings this import back.
    except RefusedError as error:
        _fail(job, str(error))
    except Exception as error:
        logger.exception("Import %s could not be run", job.pk)
        _fail(job, f"MemoryHub hit a fault ({type(error).__name__}). The admin's log has more.")


def _wait_out(job: Import, error: OutageError) -> None:
    stalled_at = job.stalled_at or timezone.now()
    if timezone.now() - stalled_at > limits.LONGEST_OUTAGE:
        _fail(job, str(error))
    else:
        _update(job, attempts=job.attempts, stalled_at=stalled_at)


@transaction.atomic
def _run_batch(job: Import) -> None:
    caller = Caller(job.namespace.owner)
    target = caller.namespace(job.target_key)
    # Forget, wipe and undo take these locks too, so the rows that are read next are still wanted.
    job.namespace.lock()
    intake.require_right(caller, target)
    target.lock()
    if not _update(job, attempts=0, stalled_at=None):
        return
    if file := job.files.filter(done=False).first():
        updating.update(caller, job, file)
        return
    if target.approval and job.rows.exclude(ties={}).exists():
        # An export that reads back with its past can't wait for approval.
        caller.require(Right.CHANGE, target)
    rows = list(job.rows.filter(outcome="")[:BATCH])
    if not rows:
        _finish(job, target)
        return
    started = time.monotonic()
    if memories := [row for row in rows if not row.is_chat]:
        admitting.admit(caller, job, memories)
    if chats := [row for row in rows if row.is_chat]:
        mining.queue_turns(job, chats)
    for row in rows:
        row.data = {}
        row.turn_ids, row.turn_times, row.turn_models = [], [], []
        if not row.memory_id:
            row.key = ""
    job.rows.bulk_update(rows, ["outcome", "reason", "memory", "key", "data", *TURN_FIELDS])
    if job.format != Import.Format.CHATS:  # Whose pace is that of reading their messages.
        _update(job, pace=pace_after((time.monotonic() - started) / len(rows)))


def _finish(job: Import, target: Namespace) -> None:
    if job.format == Import.Format.CHATS:
        mining.place_undated(job)
        jobs.wake(jobs.PROCESS, job.namespace_id)
    else:
        restoring.tie_together(job, target)
    _update(job, status=Import.Stage.DONE)


def _fail(job: Import, error: str) -> None:
    _update(job, status=Import.Stage.FAILED, error=error, stalled_at=None)


def _update(job: Import, **changes: object) -> bool:
    """Does nothing to an import that has been paused, undone or wiped meanwhile."""
    return bool(due().filter(pk=job.pk).update(**changes))
