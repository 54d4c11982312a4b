import uuid
from datetime import datetime, timedelta
from datetime import timezone as offset

from django.db import models
from django.db.models import Q
from django.db.models.functions import Least
from django.utils import timezone

from memories import limits
from memories.models.memory import Memory
from memories.models.namespace import Namespace


class Channel(models.TextChoices):
    """The door that something came through."""

    CHAT = "chat"
    API = "api", "API"
    PAGE = "page"
    IMPORT = "import"
    AGENT = "agent"


class Progress(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    FORGOTTEN = "forgotten"


UNFINISHED = (Progress.QUEUED, Progress.RUNNING, Progress.FAILED)
# How long a turn may have been on its way to us.
IN_FLIGHT = timedelta(minutes=15)


class Source(models.Model):
    """One retained turn. Its words go once it is processed. Forgotten, it stays as a tombstone."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="sources", db_index=False)
    external_id = models.CharField(max_length=limits.ID_CHARS)
    channel = models.CharField(max_length=10, choices=Channel, default=Channel.CHAT)
    chat_id = models.CharField(max_length=limits.ID_CHARS, blank=True)
    scope = models.CharField(max_length=limits.ID_CHARS, blank=True)
    model = models.CharField(max_length=limits.ID_CHARS, blank=True)
    model_options = models.JSONField(default=dict, blank=True)
    at = models.DateTimeField(default=timezone.now)
    utc_offset = models.DurationField(default=timedelta)
    messages = models.JSONField(default=list, blank=True)
    imported_by = models.ForeignKey(
        "Import", models.SET_NULL, null=True, blank=True, related_name="sources"
    )

    status = models.CharField(max_length=10, choices=Progress, default=Progress.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    interruptions = models.PositiveSmallIntegerField(
        default=0, db_default=0, help_text="Attempts in a row that its worker did not live through."
    )
    due_at = models.DateTimeField(default=timezone.now)
    results = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True)
    listed_a_topic = models.BooleanField(
        default=False, db_default=False, help_text="It added to “Never remember”."
    )
    notices_given = models.JSONField(
        default=list, db_default=[], blank=True, help_text="Their keys, so that none is repeated."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["namespace", "at"],
                condition=Q(status__in=UNFINISHED),
                name="source_unfinished",
            ),
            models.Index(
                "namespace",
                "channel",
                Least("at", "created_at"),
                "created_at",
                condition=Q(status__in=UNFINISHED),
                name="source_in_order",
            ),
            models.Index(fields=["namespace", "chat_id"], name="source_chat"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["namespace", "external_id"], name="one_source_per_id"),
            models.CheckConstraint(
                condition=Q(status__in=UNFINISHED) | Q(messages=[]), name="finished_holds_no_text"
            ),
        ]

    def __str__(self) -> str:
        return f"Source {str(self.pk)[:8]}"

    @property
    def local_time(self) -> datetime:
        """When it was said, on the speaker's clock."""
        return self.at.astimezone(offset(self.utc_offset))

    @property
    def said_at(self) -> datetime:
        """Its place in the order of things. Nothing is said after it has arrived."""
        return min(self.at, self.created_at)


class Evidence(models.Model):
    """One occasion on which a memory was stated. Pages and the API list these as its sources."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="evidence")
    source = models.ForeignKey(
        Source, models.CASCADE, null=True, blank=True, related_name="evidence"
    )
    channel = models.CharField(max_length=10, choices=Channel)
    quote = models.TextField(blank=True)
    at = models.DateTimeField()
    inherited = models.BooleanField(
        default=False, help_text="Copied from a memory that was merged into this one."
    )
    part = models.ForeignKey(
        Memory,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The memory that it was first said of, if inherited. It is erased with that.",
    )
    fingerprint = models.CharField(
        max_length=32,
        blank=True,
        editable=False,
        help_text="Of a repeat in other words, so that erasing those words finds this quote.",
    )

    class Meta:
        verbose_name_plural = "evidence"
        ordering = ["at", "pk"]
        indexes = [
            models.Index(
                fields=["fingerprint"], condition=~Q(fingerprint=""), name="evidence_rewording"
            )
        ]

    def __str__(self) -> str:
        return f"Evidence {self.pk}"


class ForgottenChat(models.Model):
    """A chat's tombstone: turns said up to `at` are ignored, even those that arrive later."""

    namespace = models.ForeignKey(Namespace, models.CASCADE, db_index=False)
    chat_id = models.CharField(max_length=limits.ID_CHARS)
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["namespace", "chat_id"], name="one_tombstone_per_chat")
        ]

    def __str__(self) -> str:
        return self.chat_id

    def covers(self, turn: Source) -> bool:
        """Whether the turn may have been said before the chat was forgotten."""
        ahead = turn.at - turn.created_at
        if ahead > timedelta():
            # Its clock is wrong, so all that we know is when it arrived.
            return turn.created_at - max(ahead, IN_FLIGHT) <= self.at
        return turn.at <= self.at
