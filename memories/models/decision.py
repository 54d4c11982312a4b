from django.db import models
from django.utils import timezone

from memories.models.memory import Memory
from memories.models.namespace import Namespace
from memories.models.source import Source


class Outcome(models.TextChoices):
    STORED = "stored"
    DUPLICATE = "duplicate"
    REPLACED = "replaced"
    PENDING = "pending"
    REJECTED = "rejected"
    # Only for what is drawn from a chat:
    SKIPPED = "skipped"
    RETIRED = "retired"


class Decision(models.Model):
    """What the gate did with one candidate, and why. Kept for a limited time."""

    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="decisions", db_index=False
    )
    source = models.ForeignKey(
        Source, models.CASCADE, null=True, blank=True, related_name="decisions"
    )
    # What the candidate became or, if skipped, nearly repeated. Its words are erased with that.
    memory = models.ForeignKey(
        Memory, models.CASCADE, null=True, blank=True, related_name="decisions"
    )
    nearest = models.ForeignKey(Memory, models.SET_NULL, null=True, blank=True, related_name="+")
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField()
    scores = models.JSONField(
        default=dict, help_text="The fields of `policies.rules.Scores`, if it got that far."
    )
    candidate = models.JSONField(default=dict, help_text="Its words, if it was skipped.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["namespace", "-created_at"], name="decision_listing")]

    def __str__(self) -> str:
        return f"Decision {self.pk} ({self.outcome})"
