"""Tells the worker that there is work. Tasks are named here, since `tasks` imports all of it."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import signature
from django.db import transaction

logger = logging.getLogger(__name__)

PROCESS = signature("memories.tasks.process")
READ_FILES = signature("memories.tasks.read_files")
RUN_IMPORTS = signature("memories.tasks.run_imports")
TRY_LLM = signature("memories.tasks.try_llm")

_sender = ThreadPoolExecutor(1, "broker")


def wake(task: Any, *ids: object) -> None:
    """After the commit and off the request's thread, so an absent broker only delays the work."""
    transaction.on_commit(lambda: _sender.submit(_send, task, ids))


def _send(task: Any, ids: tuple[object, ...]) -> None:
    try:
        task.delay(*ids)
    except Exception as error:  # Each broker's client has its own errors.
        cause = type(error).__name__
        logger.warning("The broker took no message (%s). The sweep will find the work.", cause)
