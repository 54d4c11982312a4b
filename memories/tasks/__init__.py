"""Celery's doors. A message carries only an id: the work itself waits in Postgres."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from celery import shared_task
from celery.signals import worker_shutting_down
from django.conf import settings
from django.db.models import QuerySet

from memories import aliases
from memories.curate import llm_trial, upkeep
from memories.imports import running
from memories.imports.uploads import worker
from memories.retain import processing
from memories.search import reembed, vector_index
from memories.tasks import lanes

__getattr__ = aliases.released_names(__name__)

LIVE_TURNS = lanes.Lane(settings.WORKER_THREADS, processing.process_live)
IMPORTED_TURNS = lanes.Lane(settings.IMPORT_THREADS, processing.process_slice)
# These compute rather than wait, so more threads would only slow the live turns.
IMPORTED_ROWS = lanes.Lane(2, running.run_slice)
# A reading keeps its thread to the end, and ten lines need not wait for ten years of chats.
SMALL_FILES = lanes.Lane(1, partial(worker.read_next, only_small=True))
FILES = lanes.Lane(1, worker.read_next)


@shared_task
def process(namespace_id: int) -> None:
    LIVE_TURNS.serve(namespace_id)
    IMPORTED_TURNS.serve(namespace_id)


@shared_task
def read_files(namespace_id: int) -> None:
    SMALL_FILES.serve(namespace_id)
    FILES.serve(namespace_id)


@shared_task
def run_imports(namespace_id: int) -> None:
    IMPORTED_ROWS.serve(namespace_id)


@shared_task
def sweep() -> None:
    """Finds what a lost message, a killed worker or a back-off has left waiting."""
    for namespace_id in _namespaces_of(processing.due()):
        process.delay(namespace_id)
    for namespace_id in _namespaces_of(worker.due()):
        read_files.delay(namespace_id)
    for namespace_id in _namespaces_of(running.due()):
        run_imports.delay(namespace_id)


@shared_task
def maintain_search() -> None:
    reembed.catch_up()
    vector_index.maintain()


@shared_task
def keep_up() -> None:
    upkeep.run()
    running.drop_old_previews()
    worker.drop_old_files()


@shared_task
def try_llm() -> None:
    llm_trial.run()


@worker_shutting_down.connect
def close_lanes(**details: object) -> None:
    lanes.closing.set()


def _namespaces_of(work: QuerySet[Any]) -> Iterable[int]:
    return work.order_by().values_list("namespace", flat=True).distinct()
