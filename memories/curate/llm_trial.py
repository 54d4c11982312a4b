"""The trial that follows "Test connection". A local model needs minutes, so a worker runs it."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from memories import jobs
from memories.access import Caller
from memories.extraction import endpoints, trial
from memories.extraction.endpoints import Connection
from memories.extraction.llm import record
from memories.extraction.trial import verdict
from memories.models import TrackRecord

CHATS = 30
# One that has taken longer was lost, with its worker or its message.
LONGEST = timedelta(hours=1)


def start(caller: Caller, connection: Connection) -> None:
    """Unless one is under way."""
    caller.require_admin()
    record.open_for(connection)
    idle = _record_of(connection).exclude(trial_started_at__gt=timezone.now() - LONGEST)
    if idle.update(trial_started_at=timezone.now(), verdict=""):
        jobs.wake(jobs.TRY_LLM)


def is_running(connection: Connection) -> bool:
    return _record_of(connection).filter(trial_started_at__gt=timezone.now() - LONGEST).exists()


def run() -> None:
    connection = endpoints.for_site()
    # The admin may have chosen another since.
    if not connection or not is_running(connection):
        return
    # The other half shaped what is found with no LLM, and would flatter it.
    chats = trial.sample(trial.read()[1::2], CHATS)
    words = "The trial broke off. The worker's log has the cause."
    try:
        attempts = list(trial.run(chats, connection))
        words = verdict.in_words(connection.model, attempts, list(trial.run_unaided(chats)))
    finally:
        _record_of(connection).update(trial_started_at=None, verdict=words)


def doubted_models() -> list[str]:
    named = TrackRecord.objects.exclude(model="")
    return sorted({found.model for found in named if found.is_doubted})


def _record_of(connection: Connection) -> QuerySet[TrackRecord]:
    return TrackRecord.objects.filter(pk=connection.digest)
