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
    help = "Puts a backup into the database, and brings it up to this version. Stop MemoryHub first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")
        parser.add_argument("--replace", action="store_true", help="erase what the database holds now")

    def handle(self, *, path: Path, replace: bool, **options: Any) -> None:
        with environment.sole_use():
            if not replace and User._meta.db_table in archive.tables() and User.objects.exists():
                raise CommandError("This database already holds people. To erase all of it first, add --replace.")
            schema.require_pgvector()
            try:
                self.load(path)
            except OSError as error:
                raise CommandError(f"Can't read {path}: {error.strerror}.") from error
            except (BadZipFile, zlib.error) as error:
                raise CommandError(f"{path} is damaged, or is not a backup. Nothing was changed.") from error
            schema.migrate()
        self.stdout.write(f"Restored. People: {User.objects.count():,}. Memories: {Memory.objects.count():,}.")

    def load(self, path: Path) -> None:
        with ZipFile(path) as file:
            if archive.MIGRATIONS not in file.namelist():
                raise BadZipFile
            key = file.read(archive.SECRET_KEY).decode() if archive.SECRET_KEY in file.namelist() else ""
            archive.load(file)
        if key:
            environment.save_secret_key(key)
        # With no key in the backup, one that the operator gives is taken to be the right one.
        if environment.secret_key() != (key or environment.given_secret_key()):
            self.stderr.write(
                "The backup was made under another secret key. Set MEMORYHUB_SECRET_KEY to that one, "
                "or enter the LLM keys again and run `connect` again."
            )
