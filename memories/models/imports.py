import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from memories import limits
from memories.models.decision import Outcome
from memories.models.document import Document
from memories.models.memory import Memory
from memories.models.namespace import Namespace
from memories.models.source import Source
from policies.models import Layer


class Import(models.Model):
    """One file that a person brought. It belongs to their namespace, whichever layer it fills."""

    class Stage(models.TextChoices):
        READING = "reading"  # The file waits for a worker, or is being read.
        PREVIEW = "preview"
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        DONE = "done"
        FAILED = "failed"
        UNDONE = "undone"

    class Format(models.TextChoices):
        EXPORT = "export", "a MemoryHub export"
        CHATS = "chats", "an export of chats"
        JSON = "json", "a JSON list of memories"
        CSV = "csv", "a spreadsheet"
        TEXT = "text", "text with one memory a line"
        DOCUMENTS = "documents", "Markdown documents"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="imports")
    layer = models.CharField(max_length=10, choices=Layer)
    team = models.ForeignKey(
        Namespace, models.CASCADE, null=True, blank=True, related_name="imports_into"
    )
    name = models.CharField(max_length=limits.ID_CHARS)
    format = models.CharField(
        max_length=10, choices=Format, blank=True, help_text="Blank until the file has been read."
    )
    origin = models.CharField(
        max_length=limits.ID_CHARS,
        blank=True,
        db_default="",
        help_text="What the file was recognised as.",
    )
    status = models.CharField(max_length=10, choices=Stage, default=Stage.PREVIEW)
    attempts = models.PositiveSmallIntegerField(default=0, help_text="At the current batch.")
    error = models.TextField(blank=True)
    stalled_at = models.DateTimeField(
        null=True, editable=False, help_text="Since when it has waited for the embedder."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    previewed = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="It was started from its preview, and not as soon as it was sent.",
    )
    overwrite = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Its documents prevail over what was done by hand before it was sent.",
    )
    options = models.JSONField(
        default=dict,
        db_default={},
        blank=True,
        editable=False,
        help_text="What was chosen with a file that waits to be read.",
    )
    since = models.DateField(null=True, blank=True, help_text="The first day whose chats are read.")
    until = models.DateField(null=True, blank=True, help_text="The last such day.")
    time_zone = models.CharField(
        max_length=limits.ID_CHARS,
        blank=True,
        db_default="",
        help_text="The person's time zone. Blank for the site's.",
    )
    pace = models.FloatField(
        null=True, editable=False, help_text="The seconds that a message or a row has lately taken."
    )
    repeated_turns = models.ManyToManyField(
        Source,
        blank=True,
        related_name="repeated_by",
        help_text="Those of its turns that an earlier import had brought.",
    )

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Import {str(self.pk)[:8]}"

    @property
    def was_refused(self) -> bool:
        """It failed before its file had been read, so there is nothing to take up again."""
        return self.status == self.Stage.FAILED and not self.format

    @property
    def read_as(self) -> str:
        """An older import has no `origin`."""
        return self.origin or self.get_format_display()

    @property
    def target_key(self) -> str:
        """Of the namespace that it fills."""
        if self.team:
            return self.team.key
        return self.layer


def without_held(turns: QuerySet[Source]) -> QuerySet[Source]:
    """An import's turns wait while it is paused, and until all of them are queued.

    A file may list its chats in any order, and they have to be read from the oldest on.
    """
    return turns.exclude(imported_by__in=Import.objects.exclude(status=Import.Stage.DONE))


class ImportFile(models.Model):
    """One document of an import: a file that was sent or skipped, or one that it removes."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="files")
    path = models.CharField(max_length=limits.PATH_CHARS)
    root = models.CharField(max_length=limits.PATH_CHARS, blank=True)
    title = models.CharField(max_length=limits.SECTION_CHARS, blank=True)
    document = models.ForeignKey(
        Document, models.SET_NULL, null=True, blank=True, related_name="files"
    )
    missing = models.BooleanField(default=False, help_text="It is no longer in the folder.")
    skipped = models.TextField(blank=True, help_text="Why it is not imported.")
    done = models.BooleanField(default=False)
    counts = models.JSONField(
        default=dict, blank=True, help_text="Its passages, by what became or will become of them."
    )
    kept = models.JSONField(
        default=list, blank=True, help_text="Those left as a person made them: id and reason."
    )
    before = models.JSONField(
        default=dict, blank=True, help_text="The document's fields as they were, for an undo."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"File {self.pk}"


class ImportRow(models.Model):
    """One memory or chat of a file. Its words are dropped once it has an outcome."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    file = models.ForeignKey(ImportFile, models.CASCADE, null=True, blank=True, related_name="rows")
    place = models.CharField(max_length=30, help_text='Where it is in the file, such as "Line 3".')
    key = models.CharField(
        max_length=limits.ID_CHARS, blank=True, help_text="Its fingerprint, or its chat's id."
    )
    data = models.JSONField(default=dict, blank=True)
    ties = models.JSONField(
        default=dict, blank=True, help_text="Its id and links, in a MemoryHub export."
    )
    is_chat = models.BooleanField(default=False, db_default=False)
    # Beside `data`, so that a preview can count a chat's messages without reading their text.
    turn_ids = ArrayField(
        models.CharField(max_length=limits.ID_CHARS),
        default=list,
        db_default=[],
        blank=True,
        help_text="Of the person's own messages, while a chat waits.",
    )
    turn_times = ArrayField(
        models.DateTimeField(null=True),
        default=list,
        db_default=[],
        blank=True,
        help_text="When each of those was said, if the file tells.",
    )
    turn_models = ArrayField(
        models.CharField(max_length=limits.ID_CHARS, blank=True),
        default=list,
        db_default=[],
        blank=True,
        help_text="Which model each was said to, which can decide the LLM that reads it.",
    )
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    reason = models.TextField(blank=True)
    memory = models.ForeignKey(
        Memory, models.CASCADE, null=True, blank=True, related_name="import_rows"
    )

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["job", "id"], condition=Q(outcome=""), name="import_row_waiting"),
            models.Index(fields=["key"], name="import_row_key"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(outcome="") | Q(data={}), name="judged_row_holds_no_text"
            )
        ]

    def __str__(self) -> str:
        return self.place

    @property
    def where(self) -> str:
        if self.file:
            return f"{self.file.path}, {self.place.lower()}"
        return self.place


class Arrival(models.Model):
    """That an import brought a memory. Undoing the import follows these."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="arrivals", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="arrivals")
    made = models.BooleanField(default=False, help_text="Otherwise the memory was here before.")
    changes = models.JSONField(
        default=dict, blank=True, help_text="What it did to such a memory: [old, new] by field."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "memory"], name="one_arrival_per_import")
        ]

    def __str__(self) -> str:
        return f"Arrival {self.pk}"
