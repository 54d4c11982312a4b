"""Takes passages into an export with their documents, and puts them back into those."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from memories.imports.documents import statements
from memories.imports.exports.archive import Filed, Item
from memories.imports.markdown.sectioning import Passage
from memories.models import Document, Import, ImportRow, Memory, Namespace, Status
from memories.models.document import Slot

DIFFERS = "Another version of its document is here. To update that, import the Markdown file."


class Places:
    """Where each passage of a layer stands."""

    def __init__(self, namespace: Namespace) -> None:
        self.documents = namespace.documents.in_bulk()
        outlines = (document.outline for document in self.documents.values())
        self.slots = {slot["id"]: slot for outline in outlines for slot in outline}

    def of(self, memory: Memory) -> dict[str, Any] | None:
        if memory.document_id not in self.documents:
            return None
        document = self.documents[memory.document_id]
        place: dict[str, Any] = {"path": document.path, "title": document.title}
        if slot := self.slots.get(str(memory.pk)):
            place |= {"line": slot["line"], "digest": slot["digest"]}
        return place


def known(target: Namespace, items: Mapping[ImportRow, Item]) -> dict[ImportRow, UUID]:
    """The passages that rows already are. The same words in another document don't count."""
    wanted = {
        row: (item.document.path, item.section, item.content)
        for row, item in items.items()
        if item.document
    }
    held = target.memories.exclude(status=Status.TRASHED).filter(
        document__path__in={path for path, _, _ in wanted.values()},
        revisions__content__in={content for _, _, content in wanted.values()},
    )
    rows = held.values_list("document__path", "section", "revisions__content", "pk")
    found = {(path, section, content): pk for path, section, content, pk in rows}
    return {row: found[key] for row, key in wanted.items() if key in found}


def home_of(job: Import, target: Namespace, filed: Filed, *, may_change: bool) -> Document | None:
    """None where it would mix two versions of a document."""
    ours = {"imported_at": job.created_at, "imported_by": job.namespace.owner, "last_import": job}
    document, _ = target.documents.get_or_create(
        path=filed.path, defaults={"title": filed.title, **ours}
    )
    if document.last_import_id == job.pk:
        return document
    listed = document.passages.filter(pk__in=[slot["id"] for slot in document.outline])
    if may_change and not listed.exists():  # It had been removed.
        target.documents.filter(pk=document.pk).update(title=filed.title, **ours)
        return document
    if may_change and any(slot["digest"] == filed.digest for slot in document.outline):
        return document
    return None


def put_in_outline(memory: Memory, filed: Filed) -> None:
    if not filed.digest or not memory.document:
        return
    document = memory.document
    document.refresh_from_db(fields=["outline"])
    slot = statements.slot(str(memory.pk), Passage(memory.section, memory.content, filed.line))
    if slot["digest"] != filed.digest:  # It was edited, and its history has the file's words.
        slot = Slot(id=slot["id"], digest=filed.digest, line=filed.line)
    existing = {str(pk) for pk in document.passages.values_list("pk", flat=True)}
    others = [
        other
        for other in document.outline
        if other["id"] in existing or other["digest"] != filed.digest
    ]
    document.outline = sorted([*others, slot], key=lambda slot: slot["line"])
    document.save(update_fields=["outline"])
