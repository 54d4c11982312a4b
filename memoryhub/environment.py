"""What must be known before Django starts: the variables, the folders and the secret key."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import environ
import platformdirs
from django.core.management import CommandError
from filelock import FileLock, Timeout
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

if Path(".env").is_file():
    environ.Env.read_env(".env")


class Variables(environ.FileAwareEnv):
    """Any variable can instead be given as NAME_FILE, the path of a file that holds its value."""

    def get_value(self, var: str, *arguments: Any, **options: Any) -> Any:
        try:
            return super().get_value(var, *arguments, **options)
        except (OSError, ValueError) as error:
            raise CommandError(f"Can't read {self.prefix}{var}: {error}") from error


env = Variables()
env.prefix = "MEMORYHUB_"

IS_ROOT = os.geteuid() == 0


def _folder(variable: str, for_root: str, for_others: str) -> Path:
    default = for_others
    if IS_ROOT:
        # Root's home is closed to the unprivileged user that Postgres runs as.
        default = for_root
    folder = env.str(variable, "") or default
    return Path(folder).expanduser().resolve()


DATA_DIR = _folder("DATA_DIR", "/var/lib/memoryhub", platformdirs.user_data_dir("memoryhub"))
CACHE_DIR = _folder("CACHE_DIR", "/var/cache/memoryhub", platformdirs.user_cache_dir("memoryhub"))
SECRET_KEY_PATH = DATA_DIR / "secret_key"


def given_secret_key() -> str:
    return env.str("SECRET_KEY", "").strip()


def secret_key() -> str:
    given = given_secret_key()
    if not given and SECRET_KEY_PATH.exists():
        return SECRET_KEY_PATH.read_text()
    return given


def save_secret_key(key: str) -> None:
    SECRET_KEY_PATH.touch(mode=0o600)
    SECRET_KEY_PATH.write_text(key)


def check_database_url() -> None:
    try:
        conninfo_to_dict(env.str("DATABASE_URL", "").strip())
    except ProgrammingError:  # Its message would show the password.
        raise CommandError(
            "MEMORYHUB_DATABASE_URL must look like postgres://user:password@host/name, "
            "with signs such as % and @ in the password percent-encoded."
        ) from None


def prepare_data_dir() -> None:
    try:
        DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(DATA_DIR / "secret_key.lock"):
            if not secret_key():
                save_secret_key(secrets.token_urlsafe(50))
    except OSError as error:
        raise CommandError(
            f"Can't use {DATA_DIR}: {error.strerror}. Set MEMORYHUB_DATA_DIR to a folder you own."
        ) from error


@contextmanager
def sole_use() -> Iterator[None]:
    """Keeps a second `serve` or a `restore` off the data folder."""
    try:
        lock = FileLock(DATA_DIR / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise CommandError(
            f"MemoryHub already runs on {DATA_DIR}. Stop it, or set another MEMORYHUB_DATA_DIR."
        ) from None
    with lock:
        yield
