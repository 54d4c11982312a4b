"""A job that kills its worker fails alone, whichever kind it is and whatever runs beside it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from django.db import connection

from memories import extraction
from memories.imports import admitting, intake, running
from memories.imports.uploads import worker
from memories.retain import processing
from tests.support import importing
from tests.support.people import Person

# By kind: how it is sent, the worker's step, and the call in which the worker dies.
KINDS = {
    "turn": (
        lambda person: person.retain("Remember that I row"),
        processing.process_live,
        (extraction, "extract"),
    ),
    "upload": (
        lambda person: importing.send(person, "I row", background=True, preview=True),
        worker.read_next,
        (intake, "read"),
    ),
    "import": (
        lambda person: importing.send(person, "I row"),
        running.run_slice,
        (admitting, "admit"),
    ),
}


class Killed(BaseException):
    pass


class Life:
    """One life of a worker with a thread for each job. All begin before any of them gets far."""

    def __init__(self):
        self.thread = threading.local()
        self.settled = threading.Semaphore(0)
        self.go_on = threading.Event()
        self.is_doomed = False

    def run(self, steps, guilty):
        with ThreadPoolExecutor(len(steps)) as threads:
            begun = []
            for person, step in steps:
                begun.append(threads.submit(self._work, step, person, person is guilty))
                assert self.settled.acquire(timeout=90)
            self.go_on.set()
        assert {type(work.exception()) for work in begun} <= {Killed, type(None)}

    def midway(self):
        self.is_doomed |= self.thread.is_guilty
        self.settled.release()
        self.go_on.wait()
        if self.is_doomed:
            raise Killed

    def _work(self, step, person, is_guilty):
        self.thread.is_guilty = is_guilty
        try:
            step(person.namespace.pk)
        finally:
            connection.close()
            self.settled.release()


@pytest.mark.parametrize("guilty_kind", KINDS)
def test_only_the_guilty_job_fails(transactional_db, monkeypatch, guilty_kind):
    def mortal(function):
        def call(*arguments):
            life.midway()
            return function(*arguments)

        return call

    jobs, steps = {}, []
    for number, kind in zip(count(), [guilty_kind, *KINDS]):
        send, step, _ = KINDS[kind]
        person = Person.named(f"person{number}")
        jobs[person] = send(person)
        steps.append((person, step))
    for *_, (module, name) in KINDS.values():
        monkeypatch.setattr(module, name, mortal(getattr(module, name)))

    guilty, *innocent = jobs
    for _ in range(processing.MOST_INTERRUPTIONS + 2 * len(jobs)):
        life = Life()
        life.run(steps, guilty)

    assert "interrupted each time" in guilty.status(jobs[guilty])["error"]
    ends = [person.status(jobs[person])["status"] for person in innocent]
    assert ends == ["done", "preview", "done"]
