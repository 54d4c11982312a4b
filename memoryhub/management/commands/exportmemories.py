from typing import Any

from django.core.management import CommandParser

from memories.access import Caller
from memories.imports.exports import export
from memoryhub.management.person import PersonCommand


class Command(PersonCommand):
    help = "Prints a person's memories, as JSON that reads back whole or as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", choices=export.MEDIA_TYPES, default="json")

    def run(self, caller: Caller, **options: Any) -> None:
        for piece in export.export(caller, options["layer"], options["format"]):
            self.stdout.write(piece, ending="")
