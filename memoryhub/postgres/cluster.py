"""A Postgres cluster in the data folder, shared by `serve` and any other command."""

import fcntl
import hashlib
import os
import pwd
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
from django.core.management import CommandError
from filelock import FileLock

from memoryhub.environment import IS_ROOT
from memoryhub.postgres.programs import find_programs

OPTIONS = {
    "listen_addresses": "''",
    "port": "5432",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    # A failed statement, or the row that broke a constraint, would put memory text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}
LEAST_ROOM = 32 * 2**20  # Two files of its write-ahead log. It stops if it can't begin the next.


class Cluster:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.folder = data_dir / "postgres"
        # A socket's path holds about 100 characters, which a data folder can exceed.
        digest = hashlib.sha256(bytes(data_dir)).hexdigest()
        self.socket_dir = Path("/tmp", f"memoryhub-{digest[:16]}")

    @property
    def url(self) -> str:
        return f"postgresql://memoryhub@/postgres?host={quote(str(self.socket_dir))}&port=5432"

    @cached_property
    def programs(self) -> Path:
        version = self.folder / "PG_VERSION"
        if not version.exists():
            return find_programs()
        return find_programs(version.read_text().strip())

    @contextmanager
    def in_use(self) -> Iterator[bool]:
        """Keeps it running, and tells whether it had to be started. The last to leave stops it."""
        turn = FileLock(self.data_dir / "postgres.lock")
        with (self.data_dir / "postgres.users").open("w") as users:
            with turn:
                fcntl.flock(users, fcntl.LOCK_SH)
                started = not self.is_running()
                if started:
                    self.start()
            try:
                yield started
            finally:
                with turn, suppress(BlockingIOError):
                    fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self.stop()

    def is_running(self) -> bool:
        try:
            pid = (self.folder / "postmaster.pid").read_text().split()[0]
            process = psutil.Process(int(pid))
            return process.name() == "postgres" and Path(process.cwd()) == self.folder
        except (OSError, IndexError, psutil.Error):
            return False

    def start(self) -> None:
        if not self.folder.exists():
            self._create()
        self._own(self.socket_dir)
        # After a crash these may name a process id that something else now has.
        (self.folder / "postmaster.pid").unlink(missing_ok=True)
        (self.socket_dir / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
        options = " ".join(f"-c {name}={value}" for name, value in OPTIONS.items())
        options += f" -k {self.socket_dir}"
        self._run(self.folder, "pg_ctl", "start", "-t", "600", "-l", "log", "-o", options)

    def stop(self) -> None:
        if self.is_running():
            self._run(self.folder, "pg_ctl", "stop", "--mode", "fast")
            shutil.rmtree(self.socket_dir, ignore_errors=True)

    def what_went_wrong(self) -> str:
        """On a full disk, its log may well lack the last lines."""
        if shutil.disk_usage(self.data_dir).free < LEAST_ROOM:
            return (
                f"The disk of {self.data_dir} is full. Make room on it, "
                f"but delete nothing in {self.folder}."
            )
        return f"See {self.folder / 'log'}."

    def _create(self) -> None:
        # Built beside its place, so that an interrupted first start leaves no half cluster.
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        self._own(draft)
        # Trust is safe: there is no TCP port, and only the owner can enter the socket's folder.
        options = ("--username=memoryhub", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8")
        self._run(draft, "initdb", *options)
        draft.rename(self.folder)

    @cached_property
    def _owner(self) -> tuple[int, int]:
        if not IS_ROOT:
            return os.geteuid(), os.getegid()
        if self.folder.exists():
            found = self.folder.stat()
            if found.st_uid != 0:
                return found.st_uid, found.st_gid
        users = {user.pw_name: user for user in pwd.getpwall()}
        user = users.get("postgres") or users["nobody"]
        return user.pw_uid, user.pw_gid

    def _own(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.is_symlink() or folder.stat().st_uid not in (os.geteuid(), self._owner[0]):
            raise CommandError(
                f"{folder} belongs to another user. Remove it, or run MemoryHub as that user."
            )
        os.chown(folder, *self._owner)
        folder.chmod(0o700)

    def _run(self, folder: Path, program: str, *arguments: str) -> None:
        variables = {"PATH": os.defpath, "PGDATA": str(folder), "LC_ALL": "C"}
        identity: dict[str, Any] = {}
        if IS_ROOT:
            # Postgres refuses to run as root. Its user enters the folder as its working directory,
            # so the folders above, such as root's home, can stay closed.
            user, group = self._owner
            identity = {"user": user, "group": group, "extra_groups": []}
            variables["PGDATA"] = "/proc/self/cwd"
        try:
            subprocess.run(
                [self.programs / program, *arguments],
                env=variables,
                cwd=folder,
                start_new_session=True,
                capture_output=True,
                text=True,
                check=True,
                **identity,
            )
        except PermissionError as error:
            raise CommandError(
                f"Postgres's user can't reach {self.programs}. "
                "Set MEMORYHUB_CACHE_DIR to a folder that all can read."
            ) from error
        except subprocess.CalledProcessError as error:
            cause = " ".join(error.stderr.split())
            raise CommandError(f"{cause} {self.what_went_wrong()}") from error
