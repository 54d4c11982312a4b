import uuid
from typing import NotRequired, TypedDict

from django.conf import settings
from django.db import models
from django.utils import timezone

from memories import limits
from memories.models.namespace import Namespace


class Slot(TypedDict):
    """A passage as its file gave it. With no text, it may outlive a memory that was erased."""

    id: str
    digest: str
    line: int
    topic: NotRequired[str]  # A digest of its section or, in a FAQ, its question.
    marks: NotRequired[list[str]]  # A digest of each sentence.


class Document(models.Model):
    """A Markdown file in a shared layer. Its passages are memories, and it goes with the last."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="documents", db_index=False
    )
    path = models.CharField(max_length=limits.PATH_CHARS)
    root = models.CharField(
        max_length=limits.PATH_CHARS, blank=True, help_text="The top folder that it last came in."
    )
    title = models.CharField(max_length=limits.SECTION_CHARS)
    outline = models.JSONField(
        default=list, blank=True, help_text="A `Slot` for each passage of its latest file."
    )
    imported_at = models.DateTimeField(default=timezone.now, help_text="When that file was sent.")
    imported_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    last_import = models.ForeignKey(
        "Import", models.SET_NULL, null=True, blank=True, related_name="+"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["namespace", "path"], name="one_document_per_path")
        ]

    def __str__(self) -> str:
        return f"Document {str(self.pk)[:8]}"

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def team(self) -> str | None:
        return self.namespace.external_id or None
