from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories.models.history import Revision
from memories.models.memory import Memory
from memories.models.namespace import Namespace
from memories.models.source import Channel, Evidence, Source


class Change(models.Model):
    """One entry of Recent changes. It points at revisions and sources, so erasure reaches it."""

    class Action(models.TextChoices):
        ADDED = "added"
        REWORDED = "reworded"
        REPLACED = "replaced"
        REMOVED = "removed"

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="changes", db_index=False)
    action = models.CharField(max_length=10, choices=Action)
    memory = models.ForeignKey(
        Memory, models.CASCADE, related_name="+", help_text="Of a replacement: what holds now."
    )
    channel = models.CharField(max_length=10, choices=Channel)
    source = models.ForeignKey(
        Source, models.CASCADE, null=True, blank=True, related_name="changes"
    )
    evidence = models.ForeignKey(Evidence, models.SET_NULL, null=True, blank=True, related_name="+")
    own_quote = models.TextField(
        blank=True, help_text="The words that caused it, where no evidence holds them."
    )
    made = models.JSONField(
        default=dict, help_text="The ids of the links, evidence and questions that it made."
    )
    cut_links = models.JSONField(default=list, help_text="The links that it removed or altered.")
    is_new = models.BooleanField(default=True, help_text="Counted, until its owner has looked.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    undone_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["namespace", "-id"], name="change_listing"),
            models.Index(fields=["namespace"], condition=Q(is_new=True), name="change_new"),
        ]

    def __str__(self) -> str:
        return f"Change {self.pk} ({self.action})"

    @property
    def quote(self) -> str:
        if self.evidence:
            return self.evidence.quote
        return self.own_quote


class Effect(models.Model):
    """What a change did to one memory. Once that is erased, this only says that there was one."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="effects")
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")
    before = models.ForeignKey(
        Revision,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Blank if the change made the memory.",
    )
    after = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+")
    # What a revision doesn't hold, such as the pin and the dates.
    settings_before = models.JSONField(default=dict, blank=True)
    settings_after = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Effect {self.pk}"
