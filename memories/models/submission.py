from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that has been sent, so that a repeat of it does nothing."""

    digest = models.CharField(max_length=64, primary_key=True)
    outcome = models.TextField(
        blank=True, help_text="Blank while it runs. Only a repeat of the form can decrypt it."
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Submission {self.digest[:8]}"
