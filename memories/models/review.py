from django.conf import settings
from django.db import models
from django.utils import timezone

from memories.models.memory import Memory
from memories.models.namespace import Namespace
from memories.models.source import Source


class Review(models.Model):
    """A question for a namespace's owner or, in a shared one, for those who may change it."""

    class Kind(models.TextChoices):
        UNSURE = "unsure", "Keep this?"
        CONFLICT = "conflict", "Which is true now?"
        DUPLICATE = "duplicate", "Looks like the same thing"
        SHARE = "share", "Share this with everyone?"
        RETIRE = "retire", "Has this ended?"
        STALE = "stale", "Is this still true?"
        REPORT = "report", "Reported"
        TEAM = "team", "Share this with your team?"

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="reviews")
    kind = models.CharField(max_length=10, choices=Kind)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="reviews")
    other = models.ForeignKey(
        Memory,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The older one of a pair.",
    )
    source = models.ForeignKey(
        Source, models.CASCADE, null=True, blank=True, related_name="reviews"
    )
    team = models.ForeignKey(
        Namespace,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The team that the owner named in a chat, and has yet to confirm.",
    )
    reporter = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    note = models.TextField(
        blank=True, help_text="A reporter's reason, or the words that prompted the question."
    )
    created_at = models.DateTimeField(default=timezone.now)
    # Answered ones stay, so that the same question isn't asked again.
    closed_at = models.DateTimeField(null=True, blank=True)
    set_aside = models.BooleanField(
        default=False, help_text="Closed unanswered, until its memory comes back."
    )

    class Meta:
        ordering = ["created_at", "pk"]

    def __str__(self) -> str:
        return f"Review {self.pk} ({self.kind})"
