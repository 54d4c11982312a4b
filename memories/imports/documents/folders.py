"""Imports a folder of Markdown files from this machine."""

from pathlib import Path

from memories.access import Caller
from memories.errors import RefusedError
from memories.imports import foreground, intake
from memories.imports.documents import gathering, receiving
from memories.imports.documents.receiving import Choices
from memories.imports.report import Report
from memories.imports.uploads import filling, spool
from memories.imports.uploads.upload import Upload
from memories.models import Import
from policies.models import Layer


def receive(caller: Caller, path: Path, layer: str, choices: Choices) -> Import:
    """Reads it into a preview. A zip or a single file will do as well."""
    job = intake.new(caller, path.resolve().name, layer)
    if layer == Layer.PERSONAL:
        raise RefusedError("Documents go into the public layer or a team's.")
    with filling.at_once(job):
        if path.is_dir():
            receiving.receive(caller, job, gathering.from_folder(path), choices)
        else:
            with path.open("rb") as file, spool.seekable(file) as stream:
                bundle = gathering.from_uploads([Upload(path.name, stream)])
                receiving.receive(caller, job, bundle, choices)
    return job


def load(caller: Caller, path: Path, layer: str, choices: Choices | None = None) -> Report:
    return foreground.run(caller, receive(caller, path, layer, choices or Choices()))
