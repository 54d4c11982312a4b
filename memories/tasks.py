"""Celery's doors. A message carries only an id: the work itself waits in Postgres."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import shared_task
from django.db import transaction

from memories import processing, reembed, upkeep, vector_index
from memories.imports import running

logger = logging.getLogger(__name__)

_sender = ThreadPoolExecutor(1, "broker")


def wake(task: Any, *ids: object) -> None:
    """After the commit, and off the request's thread: a slow or absent broker only leaves the work to the sweep."""
    transaction.on_commit(lambda: _sender.submit(_send, task, ids))


def _send(task: Any, ids: tuple[object, ...]) -> None:
    try:
        task.delay(*ids)
    except Exception as error:  # Each broker's client has its own errors.
        logger.warning("The broker took no message (%s). The sweep will find the work.", type(error).__name__)


@shared_task
def process(namespace_id: int) -> None:
    processing.process_namespace(namespace_id)


@shared_task
def run_imports(namespace_id: int) -> None:
    if running.run_slice(namespace_id):
        run_imports.delay(namespace_id)  # To the back of the queue, behind other people's turns.


@shared_task
def sweep() -> None:
    """Finds what a lost message, a killed worker or a back-off has left waiting."""
    for task, due in ((process, processing.due()), (run_imports, running.due())):
        for namespace_id in due.order_by().values_list("namespace", flat=True).distinct():
            task.delay(namespace_id)


@shared_task
def maintain_search() -> None:
    reembed.catch_up()
    vector_index.maintain()


@shared_task
def keep_up() -> None:
    upkeep.run()
    running.drop_old_previews()
