import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.management import BaseCommand, CommandError, CommandParser

from memories.models import Memory
from memoryhub import environment
from memoryhub.accounts.models import User
from memoryhub.postgres import archive, schema


class Command(BaseCommand):
    help = (
        "Puts a backup into the database, and brings it up to this version. Stop MemoryHub first."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--replace", action="store_true", help="erase what the database holds now"
        )

    def handle(self, *, path: Path, replace: bool, **options: Any) -> None:
        with environment.sole_use():
            if not replace and _holds_people():
                raise CommandError(
                    "This database already holds people. To erase all of it first, add --replace."
                )
            schema.require_pgvector()
            try:
                self.load(path)
            except OSError as error:
                raise CommandError(f"Can't read {path}: {error.strerror}.") from error
            except (BadZipFile, zlib.error) as error:
                raise CommandError(
                    f"{path} is damaged, or is not a backup. Nothing was changed."
                ) from error
            schema.migrate()
        people = User.objects.count()
        memories = Memory.objects.count()
        self.stdout.write(f"Restored. People: {people:,}. Memories: {memories:,}.")

    def load(self, path: Path) -> None:
        with ZipFile(path) as file:
            if archive.MIGRATIONS not in file.namelist():
                raise BadZipFile
            key = _secret_key_in(file)
            archive.load(file)
        if key:
            environment.save_secret_key(key)
        # With no key in the backup, one that the operator gives is taken to be the right one.
        if environment.secret_key() != (key or environment.given_secret_key()):
            self.stderr.write(
                "The backup was made under another secret key. Set MEMORYHUB_SECRET_KEY to that "
                "one, or enter the LLM keys again and run `connect` again."
            )


def _holds_people() -> bool:
    return User._meta.db_table in archive.tables() and User.objects.exists()


def _secret_key_in(file: ZipFile) -> str:
    if archive.SECRET_KEY not in file.namelist():
        return ""
    return file.read(archive.SECRET_KEY).decode()
