from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from memories.access import Caller
from memories.imports.documents import folders
from memories.imports.documents.receiving import Choices
from memories.imports.report import Report
from memoryhub.management import import_reports
from memoryhub.management.person import PersonCommand
from policies.models import Layer


class Command(PersonCommand):
    help = (
        "Imports a folder of Markdown files into the public layer or a team's, "
        "and updates the documents that are there. Safe to repeat."
    )
    default_layer = Layer.PUBLIC

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("path", type=Path, help="a folder, a zip or one Markdown file")
        parser.add_argument("--preview", action="store_true", help="only print what would change")
        parser.add_argument(
            "--folder", metavar="NAME", default="", help="put this before each document's path"
        )
        parser.add_argument(
            "--remove-missing",
            action="store_true",
            help="remove the other documents under --folder or, without it, in the layer",
        )
        parser.add_argument("--force", action="store_true", help="even if that is most of them")
        parser.add_argument(
            "--overwrite",
            action="store_true",
            help="also change passages that were edited, paused or deleted by hand",
        )

    def run(self, caller: Caller, **options: Any) -> None:
        path, layer = options["path"], options["layer"]
        choices = Choices(
            options["folder"], options["remove_missing"], options["force"], options["overwrite"]
        )
        if options["preview"]:
            job = folders.receive(caller, path, layer, choices)
            self.stdout.writelines(import_reports.of_documents(Report(job)))
            job.delete()
            return
        report = folders.load(caller, path, layer, choices)
        self.stdout.writelines(import_reports.of_documents(report))
        if report.job.error:
            raise CommandError(report.job.error)
        if report.rejected:
            raise CommandError(f"{report.rejected} passages could not be taken.")
