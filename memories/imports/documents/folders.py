"""Imports a folder of Markdown files from this machine."""

import time
from pathlib import Path

from memories.access import Caller
from memories.imports import intake, running
from memories.imports.documents import gathering, receiving
from memories.imports.documents.receiving import Choices
from memories.imports.report import Report
from memories.models import Import


def receive(caller: Caller, folder: Path, layer: str, choices: Choices) -> Import:
    """Reads it into a preview."""
    bundle = gathering.from_folder(folder)
    return receiving.receive(caller, intake.new(caller, bundle.name, layer), bundle, choices)


def load(caller: Caller, folder: Path, layer: str, choices: Choices | None = None) -> Report:
    """Does the worker's part too, or waits while a worker does it."""
    job = receive(caller, folder, layer, choices or Choices())
    intake.start(caller, job.pk)
    while running.due().filter(pk=job.pk).exists():
        if not running.run_slice(job.namespace_id):
            time.sleep(0.2)
    return Report(intake.get(caller, job.pk))
