"""Runs an import to its end for a command, whether or not a worker is running."""

import time
from collections.abc import Callable

from memories.access import Caller
from memories.imports import intake, running
from memories.imports.report import Report
from memories.models import Import
from memories.retain import processing

PAUSE_SECONDS = 0.2


def run(caller: Caller, job: Import, show: Callable[[Report], None] | None = None) -> Report:
    """Starts it, and does the worker's part or waits while a worker does it."""
    intake.start(caller, job.pk)
    while (report := Report(intake.get(caller, job.pk))).is_active:
        if show:
            show(report)
        if running.run_slice(job.namespace_id):
            continue
        if report.is_chats:
            processing.process_namespace(job.namespace_id)
        time.sleep(PAUSE_SECONDS)
    return report
