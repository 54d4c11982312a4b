"""What an operator would run beside MemoryHub, each on a loopback port of its own."""

import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psycopg

from memoryhub.environment import IS_ROOT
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


class PgBouncer(Daemon):
    """In front of one database. All but the `options` and its addresses is its default."""

    def __init__(self, database_url, **options):
        database = urlsplit(database_url)
        port = free_port()
        self.url = database_url.replace(f":{database.port}/", f":{port}/")
        self.folder = Path(tempfile.mkdtemp(prefix="memoryhub-pgbouncer-"))
        self.folder.chmod(0o755)
        users = self.folder / "users"
        users.write_text(f'"{database.username}" "{unquote(database.password)}"\n')
        options |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
        if IS_ROOT:
            options["user"] = "nobody"
        lines = ["[databases]", f"* = host=127.0.0.1 port={database.port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in (options | {"auth_file": users}).items()]
        (self.folder / "ini").write_text("\n".join(lines))
        super().__init__(port, "pgbouncer", "--quiet", self.folder / "ini")

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)
