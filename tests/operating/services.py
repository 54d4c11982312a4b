"""What an operator would run beside MemoryHub, each on a loopback port of its own."""

import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from memoryhub.postgres.cluster import Cluster
from tests.support.server import free_port, wait_for


class Postgres(Cluster):
    def __init__(self):
        super().__init__(Path(tempfile.mkdtemp(prefix="memoryhub-postgres-")))
        self.data_dir.chmod(0o711)
        self.port = free_port()

    def __enter__(self):
        self._create()
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.data_dir)

    def start(self):
        self._run(
            self.folder, "pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k ''"
        )

    def database(self, *, pgvector=True):
        """The URL of a new database whose owner, as with a hosted Postgres, is no superuser."""
        name = f"hub_{secrets.token_hex(4)}"
        self._execute(
            "postgres", f"CREATE ROLE {name} LOGIN", f"CREATE DATABASE {name} OWNER {name}"
        )
        if pgvector:
            self._execute(name, "CREATE EXTENSION vector")
        return f"postgres://{name}:not%40a-real-pw@127.0.0.1:{self.port}/{name}"

    def _execute(self, database, *statements):
        with psycopg.connect(
            f"postgres://memoryhub@127.0.0.1:{self.port}/{database}", autocommit=True
        ) as connection:
            for statement in statements:
                connection.execute(statement)


class Daemon:
    def __init__(self, port, program, *arguments):
        found = shutil.which(program) or shutil.which(program, path="/usr/sbin")
        assert found, f"This test needs `{program}` on the PATH."
        self.port, self.command = port, [found, *map(str, arguments)]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_for(lambda: self.process.poll() is not None or self._listens())
        assert self.process.poll() is None

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Redis(Daemon):
    """It saves nothing, so a restart loses every message."""

    def __init__(self):
        port = free_port()
        super().__init__(port, "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
        self.url = f"redis://127.0.0.1:{port}/0"
