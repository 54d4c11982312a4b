from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memories.errors import RefusedError
from memoryhub import demo


class Command(BaseCommand):
    help = (
        "Loads invented people and memories to look around with, replacing any earlier demo data."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--remove", action="store_true", help="erase the demo accounts and all that they added"
        )

    def handle(self, *, remove: bool, **options: Any) -> None:
        if not remove:
            self._load()
        elif demo.remove():
            self.stdout.write("The demo data is gone.")
        else:
            self.stdout.write("There was no demo data.")

    def _load(self) -> None:
        try:
            passwords = demo.load()
        except RefusedError as error:
            raise CommandError(str(error)) from None
        self.stdout.write(
            "Loaded invented data. Sign in with one of these; "
            "the passwords are shown only this once.\n\n"
        )
        for username, password in passwords.items():
            self.stdout.write(f"  {username:16}{password}")
        self.stdout.write(
            "\nThe demo's public layer is recalled for everyone until you run: demo --remove"
        )
