"""A shared layer's documents: listed, opened and removed as a whole."""

import hashlib
from collections.abc import Collection
from pathlib import PurePosixPath
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from memories.access import Caller, Right
from memories.errors import NotFoundError
from memories.models import LIVE, Document, Import, ImportFile, Memory
from memories.store import lifecycle, moves

ERASED = "An erased document"


def digest(content: str) -> str:
    """Unlike a fingerprint, it notices every change, also of case or indentation."""
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()


def listed(caller: Caller, layer: str) -> QuerySet[Document]:
    return _visible(caller).filter(namespace=caller.namespace(layer)).order_by("path")


def get(caller: Caller, document_id: UUID) -> Document:
    document = _visible(caller).filter(pk=document_id).first()
    if not document:
        raise NotFoundError("There is no such document.")
    return document


def _visible(caller: Caller) -> QuerySet[Document]:
    """Those with a passage that the caller may see, each with their number as `size`."""
    passages = _live(caller).filter(document=OuterRef("pk"))
    size = passages.values("document").annotate(size=Count("pk")).values("size")
    documents = Document.objects.filter(Exists(passages)).annotate(size=Subquery(size))
    return documents.select_related("namespace", "imported_by")


def _live(caller: Caller) -> QuerySet[Memory]:
    return caller.memories().filter(status__in=LIVE)


def passages_of(caller: Caller, document: Document) -> list[Memory]:
    """In the file's order. One that the file lacks comes at the end of its section."""
    passages = list(_live(caller).filter(document=document).order_by("created_at"))
    places = {UUID(slot["id"]): float(place) for place, slot in enumerate(document.outline)}
    # Also those that are out of use, since one that was approved may have replaced them.
    sections = dict(document.passages.values_list("pk", "section"))
    ends = {sections[pk]: place for pk, place in places.items() if pk in sections}
    for passage in passages:
        places.setdefault(passage.pk, ends.get(passage.section, len(document.outline)) + 0.5)
    return sorted(passages, key=lambda passage: places[passage.pk])


@transaction.atomic
def remove(caller: Caller, document_id: UUID) -> Document:
    """Puts all its passages in the trash. Importing its file again brings them back."""
    namespace = get(caller, document_id).namespace
    caller.require(Right.CHANGE, namespace)
    namespace.lock()
    document = get(caller, document_id)
    lifecycle.move(passages_of(caller, document), moves.DROP, caller.person)
    existing = {str(pk) for pk in document.passages.values_list("pk", flat=True)}
    # Only what was erased keeps its slot, so that the file does not bring that back.
    document.outline = [slot for slot in document.outline if slot["id"] not in existing]
    document.last_import = None
    document.imported_at = timezone.now()  # So that no file sent before now brings it back.
    document.imported_by = caller.person
    document.save()
    return document


def erase_empty(document_ids: Collection[UUID]) -> None:
    """A document's name and title go with its last passage, also from the reports of imports."""
    empty = Document.objects.filter(pk__in=document_ids, passages=None)
    reported = ImportFile.objects.filter(document__in=empty).exclude(rows__outcome="")
    for job_id, path in reported.values_list("job", "path"):
        Import.objects.filter(pk=job_id, name=PurePosixPath(path).name).update(name=ERASED)
    reported.delete()
    empty.delete()
