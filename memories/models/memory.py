import uuid
from collections.abc import Iterable
from datetime import UTC, date, datetime

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from pgvector.django import HalfVectorField

from memories import aliases, limits
from memories.models.document import Document
from memories.models.namespace import Namespace
from policies.models import INSTRUCTION

__getattr__ = aliases.released_names(__name__)


class Status(models.TextChoices):
    ACTIVE = "active"  # The only status that is recalled.
    PAUSED = "paused"
    PENDING = "pending"  # Waits for its owner or, in a shared layer, for a moderator.
    DRAFT = "draft"  # A public candidate that waits with its author.
    REJECTED = "rejected"
    REPLACED = "replaced"
    MERGED = "merged"
    EXPIRED = "expired"
    TRASHED = "trashed"


# A namespace holds a statement once among these.
LIVE = (Status.ACTIVE, Status.PAUSED, Status.PENDING, Status.DRAFT)
ACCEPTED = (Status.ACTIVE, Status.PAUSED)
WAITING = (Status.PENDING, Status.DRAFT)

# Only the database's own searches read these, and they are most of a row.
BULKY = ("embedding", "recall_embedding", "terms")


def bulky_of(*relations: str) -> list[str]:
    """To defer, in a query that joins memories."""
    return [f"{relation}__{name}" for relation in relations for name in BULKY]


class MemoryManager(models.Manager["Memory"]):
    def get_queryset(self) -> models.QuerySet["Memory"]:
        return super().get_queryset().defer(*BULKY)


class Memory(models.Model):
    """Made by `gate.admit`. `lifecycle.move` changes its status, and `history.save` the rest."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="memories", db_index=False
    )
    content = models.TextField(max_length=limits.CONTENT_CHARS)
    title = models.CharField(max_length=limits.TITLE_CHARS, blank=True)
    section = models.CharField(
        max_length=limits.SECTION_CHARS,
        blank=True,
        default="",
        db_default="",
        editable=False,
        help_text="Of a document's passage: the document's title, then the headings above it.",
    )
    document = models.ForeignKey(
        Document,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="passages",
        db_index=False,
    )
    kind = models.CharField(max_length=limits.KIND_CHARS)
    tags = ArrayField(models.CharField(max_length=limits.TAG_CHARS), default=list, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    pinned = models.BooleanField(default=False, help_text="Always recalled.")
    scope = models.CharField(
        max_length=limits.ID_CHARS, blank=True, help_text="Recalled only there. Blank: anywhere."
    )
    local_only = models.BooleanField(
        default=False, help_text="Reaches only the models that the admin trusts."
    )
    expires_at = models.DateTimeField(null=True, blank=True)
    in_profile = models.BooleanField(
        null=True,
        blank=True,
        help_text="In the owner's profile, or kept out. Unset: chosen automatically.",
    )
    stays_ordinary = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Never offered as an instruction: its owner said no, or a model saved it.",
    )
    event_from = models.DateField(
        null=True, editable=False, help_text="The first day of what it tells of, if it has one."
    )
    event_until = models.DateField(null=True, editable=False, help_text="The last day of that.")
    event_yearly = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Whether those days come round every year, as a birthday does.",
    )

    at = models.DateTimeField("said at", default=timezone.now)
    last_said_at = models.DateTimeField(
        default=timezone.now,
        editable=False,
        help_text="When it was last said or edited. Never in the future, whatever `at` claims.",
    )
    utc_offset = models.DurationField(
        null=True, editable=False, help_text="The speaker's, when it was last said, if known."
    )
    held_until = models.DateTimeField(
        null=True, editable=False, help_text="When it was replaced, or ended."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)
    version = models.PositiveIntegerField(default=1, editable=False)
    hand_edited = models.BooleanField(default=False, editable=False)
    reason = models.TextField(
        blank=True, help_text="Why it was kept, or why a moderator turned it down."
    )
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        help_text="Who wrote or suggested a shared memory.",
    )
    suggested_from = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="suggestions"
    )
    merged_into = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="parts"
    )

    fingerprint = models.CharField(max_length=32, editable=False)
    terms = ArrayField(models.BigIntegerField(), editable=False)
    embedding = HalfVectorField(editable=False)
    embedder = models.CharField(
        max_length=16, editable=False, help_text="Identifies the model behind the embedding."
    )
    recall_embedding = HalfVectorField(
        null=True, editable=False, help_text="Unset while one model both compares and recalls."
    )
    recall_embedder = models.CharField(
        max_length=16,
        default="",
        db_default="",
        editable=False,
        help_text="Identifies the model that recalls it. Blank until it is indexed.",
    )
    facet = models.CharField(
        max_length=10,
        default="",
        db_default="",
        editable=False,
        help_text="Its part of a profile, if any.",
    )
    facet_rank = models.FloatField(
        default=0,
        db_default=0,
        editable=False,
        help_text="The higher, the sooner the profile takes it.",
    )

    objects = MemoryManager()

    class Meta:
        verbose_name_plural = "memories"
        permissions = [("moderate", "Can moderate the public layer")]
        indexes = [
            models.Index(fields=["namespace", "status", "-at"], name="memory_listing"),
            models.Index(fields=["namespace"], condition=Q(pinned=True), name="memory_pinned"),
            models.Index(
                fields=["expires_at"], condition=Q(expires_at__isnull=False), name="memory_expiry"
            ),
            models.Index(
                fields=["updated_at"], condition=Q(status=Status.TRASHED), name="memory_trash"
            ),
            models.Index(
                fields=["namespace", "event_yearly", "event_until"],
                condition=Q(event_from__isnull=False),
                name="memory_event",
            ),
            models.Index(
                fields=["document"], condition=Q(document__isnull=False), name="memory_document"
            ),
            models.Index(fields=["embedder"], name="memory_embedder"),
            models.Index(fields=["recall_embedder"], name="memory_recall_embedder"),
            models.Index(fields=["namespace", "recall_embedder"], name="memory_recall_space"),
            # These three are what `recall.standing` reads.
            models.Index(
                fields=["namespace", "-last_said_at", "id"],
                condition=Q(status=Status.ACTIVE, kind=INSTRUCTION),
                name="memory_instructions",
            ),
            models.Index(
                fields=["namespace", "-last_said_at", "id"],
                condition=Q(status=Status.ACTIVE, in_profile=True),
                name="memory_put_in_profile",
            ),
            models.Index(
                fields=["namespace", "facet", "-facet_rank", "-last_said_at", "id"],
                condition=Q(status=Status.ACTIVE, facet__gt=""),
                name="memory_facets",
            ),
            # Every search would have to read a list of pending updates.
            GinIndex(fields=["terms"], fastupdate=False, name="memory_terms"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["fingerprint", "namespace", "scope"],
                condition=Q(status__in=LIVE),
                name="one_live_statement",
            ),
            models.UniqueConstraint(fields=["id", "namespace"], name="memory_as_link_end"),
            models.CheckConstraint(condition=~Q(content=""), name="memory_has_content"),
            models.CheckConstraint(
                condition=Q(status__in=Status.values), name="memory_status_is_known"
            ),
        ]

    def __str__(self) -> str:
        # No text: this appears in the admin, its log and its delete confirmations.
        return f"Memory {str(self.pk)[:8]}"

    @property
    def layer(self) -> str:
        return self.namespace.layer

    @property
    def team(self) -> str | None:
        """Its team's id, as that team's service knows it."""
        return self.namespace.external_id or None

    @property
    def team_name(self) -> str | None:
        return self.namespace.name or None

    @property
    def wording(self) -> tuple[object, ...]:
        """Equal for two that tell a model the same, whichever layers they are in."""
        if self.section:  # Each passage has a fingerprint of its own.
            return self.content, self.section
        return self.fingerprint, self.event_from, self.status == Status.REPLACED

    @property
    def last_said_on(self) -> date:
        return self.day_of(self.last_said_at)

    def day_of(self, moment: datetime) -> date:
        """On the speaker's calendar or, failing that, the site's."""
        if self.utc_offset is None:
            return timezone.localdate(moment, timezone.get_default_timezone())
        return (moment.astimezone(UTC) + self.utc_offset).date()

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def is_instruction(self) -> bool:
        return self.kind == INSTRUCTION and self.namespace.is_personal

    @property
    def is_protected(self) -> bool:
        """Whether it changes only with its owner's say."""
        return self.pinned or self.hand_edited

    @property
    def has_ended(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


def earliest_end(memories: Iterable[Memory]) -> datetime | None:
    return min((memory.expires_at for memory in memories if memory.expires_at), default=None)


class Usage(models.Model):
    """Apart from the memory, because rewriting that row would touch its search indexes."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True)
    recalled_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Usage of {self.pk}"
