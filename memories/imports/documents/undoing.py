"""What undoing an import does to its documents. Their passages follow its record of arrivals."""

from typing import Any

from django.db.models import QuerySet
from pydantic_core import to_jsonable_python

from memories.models import Document, Import, ImportFile, Memory, Status
from memories.store import arrivals, history, lifecycle, moves

UPDATED = "updated from its file"
# What an import does to a passage is nobody's claim to it.
ACTIONS = (UPDATED, moves.DROP.action, moves.TAKE_UP.action)
STATE = ("title", "root", "outline", "imported_at", "last_import_id")


def state_of(document: Document) -> dict[str, Any]:
    return to_jsonable_python({name: getattr(document, name) for name in STATE})


def take_back(job: Import) -> None:
    """A document that has moved on since stays as it is."""
    for file in job.files.exclude(before={}).select_related("document"):
        document = file.document
        if document and document.last_import_id == job.pk:
            _restore(document, file.before)
        elif document:
            _hand_over(file, document)
    job.files.all().delete()


def _restore(document: Document, state: dict[str, Any]) -> None:
    # The earlier import may have been deleted since, with its sender.
    earlier = Import.objects.filter(pk=state["last_import_id"]).first()
    # What a person has erased of the import's passages must stay out of the next file too.
    known = {slot["id"] for slot in state["outline"]}
    known |= {str(pk) for pk in document.passages.values_list("pk", flat=True)}
    erased = [slot for slot in document.outline if slot["id"] not in known]
    state = state | {
        "outline": state["outline"] + erased,
        "last_import_id": earlier and earlier.pk,
        "imported_by": earlier and earlier.namespace.owner,
    }
    Document.objects.filter(pk=document.pk).update(**state)


def _hand_over(file: ImportFile, document: Document) -> None:
    """Undoing the next import then takes back the changes of both."""
    touched = file.job.arrivals.filter(memory__document=document)
    heir = document.files.filter(before__last_import_id=str(file.job_id)).first()
    if not heir:
        touched.exclude(made=True, memory__status=Status.TRASHED).delete()
        return
    arrivals.record(heir.job_id, touched.values_list("memory", flat=True), made=False)
    heir.before = file.before
    heir.save(update_fields=["before"])


def revert(passage: Memory, values: dict[str, Any]) -> None:
    status = values.pop("status", None)
    history.save(passage, "import undone", None, **values)
    if status == Status.TRASHED:
        lifecycle.move([passage], moves.DROP, None)
    elif status:
        lifecycle.move([passage], moves.UNDO, None, to=status)


def unlist(passages: QuerySet[Memory]) -> None:
    """Unlike what a person erases, these may come again with the next file."""
    ids = {str(pk) for pk in passages.exclude(document=None).values_list("pk", flat=True)}
    for document in Document.objects.filter(pk__in=passages.values("document")):
        document.outline = [slot for slot in document.outline if slot["id"] not in ids]
        document.save(update_fields=["outline"])
