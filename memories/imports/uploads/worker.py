"""The worker's reading of waiting files. One that was interrupted is read again from its start."""

import logging
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories import limits, locks
from memories.access import Caller
from memories.errors import RefusedError, naming_a_full_disk
from memories.imports import intake
from memories.imports.documents.receiving import Choices
from memories.imports.entry import Hints
from memories.imports.uploads import courtesy, filling, waiting
from memories.models import Import

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
FILE_LIFE = timedelta(days=1)
SMALL_BYTES = 2 * limits.MIB
GIVEN_UP = "The worker was interrupted each time it read this file. Split it, or tell the admin."
TOO_OLD = "No worker read this file within a day, so it was erased. Send it again."


def due() -> QuerySet[Import]:
    """With those that are being read, since their reader may have died."""
    return Import.objects.filter(status=Import.Stage.READING)


def read_next(namespace_id: int, *, only_small: bool = False) -> bool:
    """Reads a person's oldest file, and tells whether to come back. The sweep brings the rest."""
    theirs = due().filter(namespace=namespace_id)
    job = theirs.select_related("namespace__owner", "team").order_by("created_at").first()
    if not job:
        return False
    if only_small and waiting.stored_size(job) > SMALL_BYTES:
        return False
    with filling.sole_reader(job) as is_ours:
        if not is_ours:
            return False
        with locks.apart_if_suspect(job.attempts) as may_run:
            if not may_run:
                return False
            _attempt(job)
    return theirs.exists()


def drop_old_files() -> None:
    for job in due().filter(created_at__lt=timezone.now() - FILE_LIFE):
        filling.refuse(job, TOO_OLD)


def _attempt(job: Import) -> None:
    try:
        _begin(job)
        with courtesy.giving_way(), naming_a_full_disk():
            _read(job)
    except (OperationalError, InterfaceError):
        raise  # The database is away. The sweep brings this import back.
    except RefusedError as error:
        filling.refuse(job, str(error))
    except Exception as error:
        logger.exception("The file of import %s could not be read", job.pk)
        cause = type(error).__name__
        filling.refuse(job, f"MemoryHub hit a fault ({cause}). The admin's log has more.")


def _begin(job: Import) -> None:
    """The attempt is counted before it is made, since a killed worker counts nothing."""
    with filling.holding(job):
        job.refresh_from_db(fields=["attempts"])
        if job.attempts >= MAX_ATTEMPTS:
            raise RefusedError(GIVEN_UP)
        if timezone.now() - job.created_at > FILE_LIFE:
            raise RefusedError(TOO_OLD)
        filling.drop_rows(job)
        job.attempts += 1
        job.save(update_fields=["attempts"])


def _read(job: Import) -> None:
    caller = Caller(job.namespace.owner)
    uploads = waiting.uploads_of(job)
    intake.require_right(caller, caller.namespace(job.target_key))
    choices, hints = Choices(**job.options["choices"]), Hints(**job.options["hints"])
    intake.read(caller, job, uploads, choices, hints)
    with transaction.atomic():
        filling.finish(job)
        if not job.options["preview"]:
            intake.start(caller, job.pk)
