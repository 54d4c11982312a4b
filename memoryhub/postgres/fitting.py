"""Starts no more threads than a pooler has connections for.

A web thread keeps its connection, so one too many would wait for minutes, and then fail.
"""

import os
from dataclasses import asdict, dataclass

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from memories import limits
from memoryhub.postgres import pooler

# With the broker's, and the one that notes when memories were recalled.
OF_A_WEB_PROCESS = limits.WEB_THREADS + 2
# Besides those that read turns: the broker's, and one for chores, which can wait for one another.
OF_A_WORKER = 4
FOR_COMMANDS = 2
FEWEST_THREADS = 2


@dataclass
class Size:
    """Named as the settings are."""

    web_processes: int
    worker_threads: int
    import_threads: int

    @property
    def connections(self) -> int:
        count = FOR_COMMANDS + self.web_processes * OF_A_WEB_PROCESS
        if self.worker_threads:
            count += OF_A_WORKER + self.worker_threads + self.import_threads
        return count

    def shrink_to(self, room: int) -> None:
        while self.connections > room and self.web_processes > 1:
            self.web_processes -= 1
        while self.connections > room and self.import_threads > 1:
            self.import_threads -= 1
        while self.connections > room and self.worker_threads > FEWEST_THREADS:
            self.worker_threads -= 1


def fit_to_pool(only: str | None) -> str:
    """Lowers the settings if it must, for the processes to come, and then says so."""
    connection.close()
    if not pooler.is_used():
        return ""
    size = Size(settings.WEB_PROCESSES, settings.WORKER_THREADS, settings.IMPORT_THREADS)
    if only == "web":
        size.worker_threads = size.import_threads = 0
    if only == "worker":
        size.web_processes = 0
    wanted = size.connections
    room = pooler.room(wanted)
    if room == wanted:
        return ""
    size.shrink_to(room)
    advice = (
        f"The database's pooler has {room} connections free, and MemoryHub wants {wanted}. "
        "Raise its pool_size for this database."
    )
    if size.connections > room:
        raise CommandError(advice)
    lowered = {name.upper(): value for name, value in asdict(size).items() if value}
    for name, value in lowered.items():
        setattr(settings, name, value)
        os.environ[f"MEMORYHUB_{name}"] = str(value)
    used = ", ".join(f"MEMORYHUB_{name}={value}" for name, value in lowered.items())
    return f"{advice} Until then it runs with {used}."
