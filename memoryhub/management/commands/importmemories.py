import json
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from memories.access import Caller
from memories.imports import foreground, intake, undo
from memories.imports.documents.receiving import Choices
from memories.imports.entry import DATE_ORDERS, Hints
from memories.imports.report import Report
from memories.imports.uploads import spool
from memories.imports.uploads.upload import Upload
from memories.models import Import
from memories.store import pins
from memoryhub.management import import_reports
from memoryhub.management.person import PersonCommand


class Command(PersonCommand):
    help = (
        "Imports a file of memories or chats for a person, whether or not `serve` runs. "
        "Safe to repeat."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("file", nargs="?", type=Path, help="a zip, JSON, CSV or text")
        what.add_argument("--undo", metavar="ID", type=UUID, help="take an earlier import back")
        parser.add_argument("--preview", action="store_true", help="only print what was understood")
        parser.add_argument(
            "--date-order", choices=DATE_ORDERS, default="", help="for dates such as 01/02/2024"
        )
        parser.add_argument(
            "--user-id",
            default="",
            help="whose rows to take, from a file that holds several people's",
        )

    def run(self, caller: Caller, **options: Any) -> None:
        if options["undo"]:
            undo.undo(caller, options["undo"])
            self.stdout.write("The import is undone.")
            return
        hints = Hints(options["date_order"], options["user_id"])
        path = options["file"]
        with path.open("rb") as file, spool.seekable(file) as stream:
            uploads = [Upload(path.name, stream)]
            job = intake.receive_all(caller, uploads, options["layer"], Choices(), hints)
        if options["preview"]:
            self._preview(job)
        else:
            self._summarise(self._import(caller, job))

    def _preview(self, job: Import) -> None:
        self.stdout.write(f"Read as {job.read_as}.")
        if job.format == Import.Format.DOCUMENTS:
            self.stdout.writelines(import_reports.of_documents(Report(job)))
        for row in job.rows.filter(file=None).iterator(chunk_size=50):
            if row.outcome:
                self.stdout.write(f"{row.place}: left out. {row.reason}")
            else:
                understood = {name: value for name, value in row.data.items() if value}
                self.stdout.write(f"{row.place}: {json.dumps(understood, ensure_ascii=False)}")
        job.delete()

    def _import(self, caller: Caller, job: Import) -> Report:
        def show(report: Report) -> None:
            bar.total = report.total
            bar.update(report.done - bar.n)

        with tqdm(leave=False, disable=None) as bar:
            return foreground.run(caller, job, show)

    def _summarise(self, report: Report) -> None:
        if report.is_documents:
            self.stdout.writelines(import_reports.of_documents(report))
        else:
            self._summarise_rows(report)
        if report.job.error:
            raise CommandError(report.job.error)
        if report.failed_turns:
            raise CommandError(f"{report.failed_turns} turns failed. The review page says why.")

    def _summarise_rows(self, report: Report) -> None:
        for row in report.left_out:
            self.stdout.write(f"{row.place}: left out. {row.reason}")
        self.stdout.write(
            f"Import {report.job.pk}: {report.stored} stored, {report.duplicates} already known, "
            f"{report.rejected} could not be taken."
        )
        if report.unpinned:
            self.stdout.write(f"{report.unpinned} could not be pinned. {pins.LIMIT}")
