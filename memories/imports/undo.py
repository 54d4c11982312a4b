"""Takes an import back."""

from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from memories.access import Caller
from memories.curate import editing, forget
from memories.errors import ConflictError
from memories.imports import intake
from memories.models import Evidence, Import, Link, Outcome, Progress, Source, Status
from memories.store import history
from policies.models import Layer


@transaction.atomic
def undo(caller: Caller, import_id: UUID) -> Import:
    """Stops it, and erases the memories that only it brought, unless they have been edited or merged since."""
    forget.begin_erasure(caller.personal)
    job = intake.get(caller, import_id)
    if job.layer == Layer.PUBLIC and job.sources.exists():
        caller.require_moderator()
        forget.begin_erasure(caller.public)
    # Unlike what is forgotten, it leaves no tombstones: the same file may be wanted again.
    source_ids = list(job.sources.exclude(status=Progress.FORGOTTEN).values_list("pk", flat=True))
    _erase_memories(caller, job)
    Source.objects.filter(pk__in=source_ids).delete()
    job.rows.all().delete()
    job.status, job.error = Import.Stage.UNDONE, ""
    job.save(update_fields=["status", "error"])
    return job


def _erase_memories(caller: Caller, job: Import) -> None:
    brought = Evidence.objects.filter(source__imported_by=job)
    worked_on = Q(memory__hand_edited=True, memory__updated_at__gt=job.created_at)
    merged = Q(memory__merged_into__hand_edited=True, memory__merged_into__updated_at__gt=job.created_at)
    brought.filter(worked_on | merged).update(source=None)
    said_elsewhere = Evidence.objects.filter(memory=OuterRef("pk"), inherited=False).exclude(source__imported_by=job)
    # An export's memories keep the time at which they were first made.
    is_new = Q(created_at__gte=job.created_at) | Q(pk__in=job.rows.exclude(outcome=Outcome.DUPLICATE).values("memory"))
    doomed = caller.namespace(job.layer).memories.filter(
        is_new, ~Exists(said_elsewhere), pk__in=brought.values("memory")
    )
    replacing = Link.objects.filter(kind=Link.Kind.REPLACES, origin__in=doomed, target__status=Status.REPLACED)
    displaced = list(replacing.exclude(target__in=doomed).values_list("target", flat=True))
    for memory in doomed.filter(namespace=caller.public).select_related("namespace"):
        history.audit(memory, "import undone", caller.person)
    brought.update(quote="")  # Spares `erase` comparing each with all the others.
    forget.erase(doomed, with_parts=False)
    for memory_id in displaced:
        with suppress(ConflictError):  # Its words have been said again since.
            editing.restore(caller, memory_id)
