"""MemoryHub as its users run it: `serve`, in real processes, on a data folder of its own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import httpx2
import psutil

from memoryhub.postgres.cluster import Cluster

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=90):
    """The first true value of `condition()`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting after {seconds} s"
        time.sleep(0.1)
    return value


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def kill(processes):
    """`kill -9`, for what `Server.processes` returned. psutil checks that no id was reused."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not alive(processes))


class Server:
    def __init__(self, *arguments, **variables):
        """`arguments` go to `serve`, and each of `variables` becomes a MEMORYHUB_* variable."""
        self.arguments = arguments
        self.folder = Path(tempfile.mkdtemp(prefix="memoryhub-serve-"))
        self.data_dir, self.log = self.folder / "data", self.folder / "log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.variables = {"DATA_DIR": self.data_dir} | variables
        self.program = [sys.executable, str(ROOT / "manage.py")]
        self.process = None
        self.started = []

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *exception):
        self.stop()
        kill(self.started)  # A test that kills `serve` and then fails would leave its children.
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def environment(self):
        inherited = {
            name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"
        }
        return inherited | {
            f"MEMORYHUB_{name}": str(value) for name, value in self.variables.items()
        }

    @property
    def output(self):
        return self.log.read_text()

    def start(self):
        return self.launch().ready()

    def launch(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(self.port), *self.arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        return self

    def ready(self):
        wait_for(lambda: "Ctrl-C stops it" in self.output or self.process.poll() is not None, 900)
        assert self.process.poll() is None, self.output
        self.started += self.processes()
        return self

    def processes(self, word=""):
        """`serve` and all that it started, parents first, or those run with `word`."""
        parents = [psutil.Process(self.process.pid)]
        if Cluster(self.data_dir).is_running():
            parents.append(
                psutil.Process(
                    int((self.data_dir / "postgres/postmaster.pid").read_text().split()[0])
                )
            )
        found = []
        for process in [
            member for parent in parents for member in (parent, *parent.children(recursive=True))
        ]:
            with suppress(psutil.NoSuchProcess):
                if not word or word in process.cmdline():
                    found.append(process)
        return found

    def stop(self):
        """Presses Ctrl-C, and returns the exit status."""
        if self.process:
            self.process.send_signal(signal.SIGINT)
            return self.process.wait(90)
        return None

    def run(self, *arguments, check=True, **options):
        """Runs a management command on the same data."""
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            **options,
        )
        assert not (check and done.returncode), done.stderr
        return done

    @cached_property
    def service_key(self):
        return self.run("createkey", "--service", "tests").stdout.strip()

    def client(self, person="", key=None):
        """An HTTP client that acts for `person` through a service key, or that carries `key`."""
        headers = {"Authorization": f"Bearer {key or self.service_key}", "X-MemoryHub-User": person}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
