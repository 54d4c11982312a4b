"""Celery's doors. A message carries only an id: the work itself waits in Postgres."""

from collections.abc import Iterable
from typing import Any

from celery import shared_task
from django.db.models import QuerySet

from memories import aliases, language
from memories.curate import llm_trial, upkeep
from memories.imports import running
from memories.imports.uploads import worker
from memories.retain import processing
from memories.search import reembed, vector_index

__getattr__ = aliases.released_names(__name__)


@shared_task
def process(namespace_id: int) -> None:
    if processing.process_slice(namespace_id):
        process.delay(namespace_id)  # To the back of the queue, behind other people's turns.


@shared_task
def read_files(namespace_id: int) -> None:
    if worker.read_next(namespace_id):
        read_files.delay(namespace_id)


@shared_task
def run_imports(namespace_id: int) -> None:
    if running.run_slice(namespace_id):
        run_imports.delay(namespace_id)  # To the back of the queue, behind other people's turns.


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
    language.embed_examples()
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


def _namespaces_of(work: QuerySet[Any]) -> Iterable[int]:
    return work.order_by().values_list("namespace", flat=True).distinct()
