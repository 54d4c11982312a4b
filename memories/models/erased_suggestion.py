from django.conf import settings
from django.db import models
from django.utils import timezone

from memories.models.memory import Memory
from memories.models.namespace import Namespace


class ErasedSuggestion(models.Model):
    """Tells its author that a suggestion was erased, and why. It holds none of its words."""

    class Cause(models.TextChoices):
        ERASED = "erased", "A moderator or an admin erased it for good."
        EMPTIED = "emptied", "It was deleted, and erased once its time in the trash was up."
        WIPED = "wiped", "It was erased when all the entries here were wiped."

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="erased_suggestions")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # With no constraint, erasing a memory needn't look here. Read it with `select_related`.
    suggested_from = models.ForeignKey(
        Memory,
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    cause = models.CharField(max_length=10, choices=Cause)
    created_at = models.DateTimeField(help_text="When it was suggested.")
    erased_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return f"Erased suggestion {self.pk}"
