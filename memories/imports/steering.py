"""What a person can do to an import between sending and undoing it."""

from dataclasses import asdict
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from memories.access import Caller
from memories.errors import ConflictError
from memories.imports import intake
from memories.imports.chats.days import Days
from memories.imports.report import Report
from memories.models import Import, Progress


@transaction.atomic
def start(caller: Caller, import_id: UUID, days: Days, *, overwrite: bool | None) -> Import:
    """Or resumes it. `days` take the place of those chosen when the file was sent."""
    caller.personal.lock()
    job = intake.get(caller, import_id)
    if job.status == Import.Stage.PREVIEW:
        Import.objects.filter(pk=job.pk).update(**asdict(days))
    elif (days.since, days.until) != (job.since, job.until):
        raise ConflictError(
            "The dates can be chosen only in the preview. For others, send the file again."
        )
    if job.status == Import.Stage.FAILED:
        failed = job.sources.filter(status=Progress.FAILED)
        failed.update(status=Progress.QUEUED, attempts=0, due_at=timezone.now())
    return intake.start(caller, import_id, previewed=True, overwrite=overwrite)


@transaction.atomic
def pause(caller: Caller, import_id: UUID) -> Import:
    """The batch or the message that is being read is finished. `start` takes it up again."""
    caller.personal.lock()
    job = intake.get(caller, import_id)
    if job.status == Import.Stage.PAUSED:
        return job
    if not Report(job).is_active:
        raise ConflictError("This import is not running, so there is nothing to pause.")
    job.status = Import.Stage.PAUSED
    job.stalled_at = None
    job.save(update_fields=["status", "stalled_at"])
    return job
