"""Tells an import how the reading of its turns goes."""

from django.db.models import F

from memories.models import Import, Progress, Source
from memories.models.paces import pace_after

# With a wrong key or a model that is gone, all the rest would fail too, and fill Review.
MOST_FAILURES_IN_A_ROW = 10


def note(turn: Source, seconds: float) -> None:
    """After an attempt at a turn, which may be one of them."""
    if not turn.imported_by_id:
        return
    tried = Source.objects.filter(pk=turn.pk).only("status", "error").first()
    if not tried:
        return
    job = Import.objects.filter(pk=turn.imported_by_id)
    if tried.status == Progress.DONE:
        job.update(pace=pace_after(seconds), attempts=0)
    elif tried.status == Progress.FAILED:
        running = job.filter(status=Import.Stage.DONE)
        running.update(attempts=F("attempts") + 1)
        error = f"{MOST_FAILURES_IN_A_ROW} messages in a row could not be read. {tried.error}"
        hopeless = running.filter(attempts__gte=MOST_FAILURES_IN_A_ROW)
        hopeless.update(status=Import.Stage.FAILED, error=error)
