"""Each model's record: how often its answers held something provably wrong, and its pace."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from memories.extraction.endpoints import Connection
from memories.extraction.findings import Findings
from memories.models import TrackRecord
from memories.models.paces import pace_after

# What is left of the earlier answers' weight after each new one, so about the last 50 count.
FADING = 0.98
LIFETIME = timedelta(days=90)


def of(connection: Connection) -> TrackRecord:
    return TrackRecord.objects.filter(pk=connection.digest).first() or _blank(connection)


def note_pace(connection: Connection, seconds: float) -> None:
    """Of each answer, even one that can't be read."""
    open_for(connection)
    records = TrackRecord.objects.filter(pk=connection.digest)
    records.update(pace=pace_after(seconds), used_at=timezone.now())


def note(connection: Connection, findings: Findings) -> None:
    """On a record that is open."""
    # An answer with no proposal can't be checked, so it says nothing about the model.
    if findings.proposals:
        TrackRecord.objects.filter(pk=connection.digest).update(
            answers=F("answers") * FADING + 1,
            slips=F("slips") * FADING + int(findings.slipped),
            used_at=timezone.now(),
        )


def open_for(connection: Connection) -> None:
    """Makes sure that it has one, and drops all that have lapsed."""
    TrackRecord.objects.filter(used_at__lt=timezone.now() - LIFETIME).delete()
    TrackRecord.objects.bulk_create([_blank(connection)], ignore_conflicts=True)


def _blank(connection: Connection) -> TrackRecord:
    # Admins see the names, and a person's own model is none of their business.
    if connection.personal:
        return TrackRecord(digest=connection.digest)
    return TrackRecord(digest=connection.digest, model=connection.model)
