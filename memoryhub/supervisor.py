"""Runs `serve`'s child processes, and leaves none behind."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
from django.core.management import CommandError

GRACE_SECONDS = 8


def run_module(*arguments: str, **options: Any) -> psutil.Popen:
    """Runs `python -m ARGUMENTS` on this very code, whatever the working directory holds."""
    path = str(Path(__file__).parent.parent)
    if os.environ.get("PYTHONPATH"):
        path += os.pathsep + os.environ["PYTHONPATH"]
    variables = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", *arguments]
    return psutil.Popen(command, env=variables, stdin=subprocess.DEVNULL, **options)


class Supervisor:
    def __init__(self, record: Path) -> None:
        """`record` lists the children, for the next start to end those that outlive a `kill -9`."""
        self.record = record
        self.children: dict[str, psutil.Popen] = {}
        self.may_end: set[str] = set()
        self.threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self._end_recorded()
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_recorded()

    def start(
        self, name: str, *arguments: str, pass_fds: tuple[int, ...] = (), may_end: bool = False
    ) -> None:
        """Runs a module in a process group of its own."""
        if may_end:
            self.may_end.add(name)
        self.children[name] = run_module(*arguments, pass_fds=pass_fds, start_new_session=True)
        started = [(child.pid, child.create_time()) for child in self.children.values()]
        draft = self.record.with_suffix(".new")
        draft.write_text(json.dumps(started))
        draft.replace(self.record)

    def start_thread(self, name: str, work: Callable[[], object]) -> None:
        """For a part that is too light for a process of its own. It ends with this one."""
        thread = threading.Thread(name=name, target=work, daemon=True)
        thread.start()
        self.threads.append(thread)

    def check(self) -> None:
        for thread in self.threads:
            if not thread.is_alive():
                raise CommandError(f"The {thread.name} stopped, so MemoryHub stops too.")
        for name, child in self.children.items():
            status = child.poll()
            if status is not None and name not in self.may_end:
                raise CommandError(
                    f"The {name} stopped with status {status}, so MemoryHub stops too."
                )

    def collect(self, name: str) -> int | None:
        """The exit status of a child that has ended, which is then forgotten."""
        status = self.children[name].poll()
        if status is not None:
            del self.children[name]
        return status

    def _recorded(self) -> list[tuple[int, float]]:
        """Each child's process id and start time."""
        if not self.record.exists():
            return []
        return json.loads(self.record.read_text())

    def _end_recorded(self) -> None:
        groups = [child.pid for child in self.children.values()]
        for pid, created in self._recorded():
            with suppress(psutil.NoSuchProcess):
                # The start time tells our process from a later one with the same id.
                if abs(psutil.Process(pid).create_time() - created) < 2:
                    groups.append(pid)
        for stop, patience in ((signal.SIGTERM, GRACE_SECONDS), (signal.SIGKILL, 2)):
            leaders = []
            for group in set(groups):
                with suppress(ProcessLookupError, psutil.NoSuchProcess):
                    os.killpg(group, stop)
                    leaders.append(psutil.Process(group))
            psutil.wait_procs(leaders, timeout=patience)
        self.record.unlink(missing_ok=True)
