import os
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.core.management import call_command
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")

app = Celery("memoryhub")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Without this, other threads would send to Celery's default broker.
app.set_default()
# Its advice about root names an option that `serve` lacks, and no message is ever unpickled.
warnings.filterwarnings("ignore", category=SecurityWarning)


@worker_ready.connect
def maintain_search_at_once(**details: object) -> None:
    """After an upgrade or a change of embedder there is work, and the schedule waits a minute."""
    app.send_task("memories.tasks.maintain_search")


@app.task
def prune() -> None:
    """Drops ended sessions, and the delivered messages that the Postgres broker never deletes."""
    call_command("clearsessions")
    if "kombu_message" in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM kombu_message WHERE NOT visible")


@app.task
def ping(channel: str) -> None:
    """Answers `doctor`, which listens on this channel."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, '')", [channel])
