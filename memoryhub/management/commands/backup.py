from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from memoryhub import environment
from memoryhub.postgres import archive


class Command(BaseCommand):
    help = (
        "Writes the database and the secret key to one file. MemoryHub can go on running meanwhile."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            default=Path(),
            help="a new file, or a folder (default: the current one)",
        )

    def handle(self, *, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"memoryhub-{timezone.localtime():%Y%m%d-%H%M%S}.zip"
        if path.exists():
            raise CommandError(f"{path} already exists. Choose another name.")
        if not archive.tables():
            raise CommandError(
                "This database is empty. Check MEMORYHUB_DATA_DIR and MEMORYHUB_DATABASE_URL."
            )
        try:
            write(path)
        except OSError as error:
            raise CommandError(f"Can't write {path}: {error.strerror}.") from error
        self.stdout.write(str(path))


def write(path: Path) -> None:
    # Built beside its place, so that a file with this name is always a whole backup.
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as file:
            archive.write(file)
            # An operator who gives the key as a variable keeps it somewhere of their own.
            if not environment.given_secret_key():
                file.writestr(archive.SECRET_KEY, settings.SECRET_KEY)
        draft.rename(path)
