"""What is kept of an import only until it has been read."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memories import limits
from memories.models.imports import Import


class WaitingFile(models.Model):
    """A file as it was sent, in Postgres so that a worker on any machine can read it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    job = models.ForeignKey(Import, models.CASCADE, related_name="waiting_files")
    position = models.PositiveSmallIntegerField(help_text="Among those that were sent together.")
    name = models.TextField()
    size = models.BigIntegerField(help_text="As it was sent.")
    stored_size = models.BigIntegerField()
    gaps = ArrayField(
        models.IntegerField(),
        default=list,
        blank=True,
        help_text="The pieces of a zip that are not stored, since nothing in them will be read.",
    )

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return f"Waiting file {str(self.pk)[:8]}"


class Piece(models.Model):
    file = models.ForeignKey(WaitingFile, models.CASCADE, related_name="pieces", db_index=False)
    number = models.IntegerField()
    encrypted = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["file", "number"], name="one_piece_per_number")
        ]

    def __str__(self) -> str:
        return f"Piece {self.number}"


class Withdrawal(models.Model):
    """Something that was forgotten before the import's file, or its chats, had all been read."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="withdrawals", db_index=False)
    key = models.CharField(max_length=limits.ID_CHARS, help_text="That its row would have.")
    reason = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "key"], name="one_withdrawal_per_key")
        ]

    def __str__(self) -> str:
        return f"Withdrawal {self.pk}"
