from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from memories import limits
from memories.models.memory import Memory
from memories.models.source import Channel, Source


class Seconding(models.Model):
    """A suggestion of what someone else had already suggested, in its own author's words."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="secondings", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    content = models.TextField()
    title = models.CharField(max_length=limits.TITLE_CHARS, blank=True)
    kind = models.CharField(max_length=limits.KIND_CHARS)
    tags = ArrayField(models.CharField(max_length=limits.TAG_CHARS), default=list, blank=True)
    local_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    suggested_from = models.ForeignKey(
        Memory, models.CASCADE, null=True, blank=True, related_name="+"
    )
    source = models.ForeignKey(Source, models.CASCADE, null=True, blank=True, related_name="+")
    channel = models.CharField(max_length=10, choices=Channel)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["memory", "author"], name="one_seconding_per_person")
        ]

    def __str__(self) -> str:
        return f"Seconding {self.pk}"
