from django.db import models
from django.utils import timezone

from memories import limits
from memories.models.namespace import Namespace


class Briefing(models.Model):
    """Which memories an answer in a chat was given. It holds their ids, and none of their words.

    An answer has several if its model searched for more, or if it was continued.
    """

    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="briefings", db_index=False
    )
    chat_id = models.CharField(max_length=limits.ID_CHARS, blank=True)
    answer_id = models.CharField(max_length=limits.ID_CHARS)
    given = models.JSONField(default=list, help_text="Each memory's id, version and reason.")
    expects_turn = models.BooleanField(
        default=False, help_text="The message that it answers is to be retained."
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["namespace", "answer_id"], name="briefing_answer")]

    def __str__(self) -> str:
        return f"Briefing {self.pk}"
