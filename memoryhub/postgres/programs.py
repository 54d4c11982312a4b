"""Finds Postgres programs that have pgvector, or installs them."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from django.core.management import CommandError
from filelock import FileLock

from memoryhub.environment import CACHE_DIR

MAJOR_VERSION = "17"
OLDEST_MAJOR = 16  # Before it, Postgres can't start below a folder that is closed to its user.
PGVECTOR_MINIMUM = (0, 8)
SYSTEM_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
)


def find_programs(major: str | None = None) -> Path:
    """The folder of `initdb` and the rest. An existing cluster needs its own `major` version."""
    for folder in _candidates():
        if _suits(folder, major):
            return folder
    return _install(major or MAJOR_VERSION)


def _candidates() -> Iterator[Path]:
    yield from (marker.parent / "bin" for marker in CACHE_DIR.glob("postgres-*/installed"))
    on_path = shutil.which("postgres")
    if on_path:
        yield Path(on_path).resolve().parent
    for pattern in SYSTEM_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _suits(folder: Path, major: str | None) -> bool:
    if not ((folder / "pg_config").exists() and (folder / "initdb").exists()):
        return False
    output = subprocess.check_output([folder / "pg_config", "--version", "--sharedir"], text=True)
    version, shared = output.splitlines()
    if not _has_pgvector(Path(shared)):
        return False
    its_major = re.findall(r"\d+", version)[0]
    if major:
        return its_major == major
    return int(its_major) >= OLDEST_MAJOR


def _has_pgvector(shared: Path) -> bool:
    control = shared / "extension" / "vector.control"
    if not control.exists():
        return False
    found = re.search(r"default_version = '(\d+)\.(\d+)", control.read_text())
    return found is not None and (int(found[1]), int(found[2])) >= PGVECTOR_MINIMUM


def _install(major: str) -> Path:
    installer = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not installer:
        raise CommandError(
            f"Postgres {major} with pgvector 0.8 or newer is missing. "
            f"Run: {_install_command(major)}"
        )
    prefix = CACHE_DIR / f"postgres-{major}"
    with FileLock(CACHE_DIR / "postgres.lock"):
        if not (prefix / "installed").exists():
            _install_from_conda_forge(installer, major, prefix)
            (prefix / "installed").touch()
    return prefix / "bin"


def _install_from_conda_forge(installer: str, major: str, prefix: Path) -> None:
    print(
        f"Installing Postgres {major} and pgvector from conda-forge into {prefix}", file=sys.stderr
    )
    shutil.rmtree(prefix, ignore_errors=True)
    command = [installer, "create", "--yes", "--quiet", "--prefix", str(prefix)]
    command += ["--override-channels", "--channel", "conda-forge"]
    command += [f"postgresql={major}", "pgvector>=0.8"]
    if subprocess.run(command, stdout=sys.stderr, umask=0o022).returncode:
        raise CommandError(
            f"Postgres could not be installed. Try again online, or: {_install_command(major)}"
        )


def _install_command(major: str) -> str:
    if shutil.which("brew"):
        return f"brew install postgresql@{major} pgvector"
    if shutil.which("apt-get"):
        return (
            "sudo apt-get install postgresql-common"
            " && sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh"
            f" && sudo apt-get install postgresql-{major}-pgvector"
        )
    return (
        '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)'
        "  # micromamba, with which MemoryHub installs them"
    )
