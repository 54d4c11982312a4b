from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from memories import aliases, limits
from memories.models.memory import Memory, Status
from memories.models.namespace import Namespace

__getattr__ = aliases.released_names(__name__)

# In a shared layer MemoryHub does only these by itself. Any other act with no actor is that of a
# service that named nobody, or came in an export, which names nobody.
UNPROMPTED = (
    "expired",
    "replaced",
    "restored",
    "unmerged",
    "import undone",
    "took over limits",
    "unpinned for lack of room",
)
SOMEONE = "someone"


class Revision(models.Model):
    """A memory as it stood after one change."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions", db_index=False)
    version = models.PositiveIntegerField()
    action = models.CharField(max_length=30)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    content = models.TextField()
    title = models.CharField(max_length=limits.TITLE_CHARS, blank=True)
    kind = models.CharField(max_length=limits.KIND_CHARS)
    tags = ArrayField(models.CharField(max_length=limits.TAG_CHARS), default=list, blank=True)
    status = models.CharField(max_length=10, choices=Status)
    # With no constraint, erasing a memory needn't look here. Read it with `select_related`.
    merged_into = models.ForeignKey(
        "self",
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
        help_text="Of a merge: the memory that took this one in, as it stood then.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-version"]
        constraints = [
            models.UniqueConstraint(fields=["memory", "version"], name="one_revision_per_version")
        ]

    def __str__(self) -> str:
        return f"Revision {self.version}"

    @property
    def unnamed(self) -> str | None:
        """What to call its actor if it has none. None stands for MemoryHub."""
        if self.action in UNPROMPTED or self.memory.namespace.is_personal:
            return None
        return SOMEONE

    @property
    def by(self) -> object:
        return self.actor or self.unnamed


class AuditEntry(models.Model):
    """One action in a shared layer. It holds no text, so it can outlive the memory."""

    team = models.ForeignKey(
        Namespace,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Unset in the public layer.",
    )
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    action = models.CharField(max_length=30)
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name_plural = "audit trail"
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return f"Audit entry {self.pk} ({self.action})"

    @property
    def unnamed(self) -> str | None:
        """What to call its actor if it has none. None stands for MemoryHub."""
        if self.action in UNPROMPTED:
            return None
        return SOMEONE

    @property
    def by(self) -> object:
        return self.actor or self.unnamed
