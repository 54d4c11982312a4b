"""Forget and wipe against a job that is under way, each on a connection of its own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection

from memories.retain import processing
from memories.store import gate
from tests.support import dump
from tests.support.llm import fact, facts
from tests.support.people import work
from tests.support.server import wait_for

pytestmark = pytest.mark.django_db(transaction=True)

OBOE = facts(fact("User plays the oboe", "I play the oboe"))
ERASURES = [
    ("wipe", {"layer": "personal", "confirm": True}),
    ("forget", {"source_ids": ["turn"]}),
    ("forget", {"chat_id": "chat"}),
]


class Pause:
    """Holds a job at one point, until the test lets it go on."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def then(self, action):
        def paused(*arguments, **options):
            self.reached.set()
            assert self.released.wait(60)
            return action(*arguments, **options)

        return paused

    @contextmanager
    def holding(self, job):
        with elsewhere(job):
            assert self.reached.wait(60)
            try:
                yield
            finally:
                self.released.set()


@contextmanager
def elsewhere(action):
    def run():
        try:
            action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(run)
        yield
        done.result()


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()


@pytest.fixture(autouse=True)
def _patient_llm(settings):
    settings.LLM_TIMEOUT = 60


@pytest.mark.parametrize(("route", "body"), ERASURES)
def test_erasing_while_the_llm_thinks(owner, llm, route, body):
    pause = Pause()
    llm.say(pause.then(lambda request: OBOE))
    job = owner.retain("I play the oboe", id="turn", chat_id="chat")
    with pause.holding(work):
        owner.call("post", route, body)
    assert owner.status(job)["status"] == "forgotten"
    assert "oboe" not in dump.everything()


@pytest.mark.parametrize(("route", "body"), ERASURES)
def test_erasing_while_the_job_writes(owner, llm, monkeypatch, route, body):
    pause = Pause()
    monkeypatch.setattr(gate, "admit", pause.then(gate.admit))
    llm.say(OBOE)
    job = owner.retain("I play the oboe", id="turn", chat_id="chat")
    with pause.holding(work), elsewhere(lambda: owner.call("post", route, body)):
        try:
            wait_for(someone_waits_for_a_lock)
        finally:
            pause.released.set()
    assert owner.status(job)["status"] == "forgotten"
    assert "oboe" not in dump.everything()


def test_a_job_that_was_shown_a_forgotten_memory_starts_again_without_it(owner, llm):
    old = owner.add("User plays the oboe")["id"]
    pause, said = Pause(), "I play the flute"
    merged = fact("User plays the oboe and the flute", said, action="merge", ids=["1"])
    llm.say(pause.then(lambda request: facts(merged)), facts(fact("User plays the flute", said)))
    owner.retain(said)
    with pause.holding(work):
        owner.call("post", "forget", {"memory_ids": [old]})
    assert ["oboe" in request.text.partition("known_memories")[2] for request in llm.requests] == [
        True,
        False,
    ]
    assert owner.contents() == ["User plays the flute"]
    assert "oboe" not in dump.everything()


def test_a_second_worker_leaves_a_busy_person_alone_and_serves_the_others(owner, outsider, llm):
    pause = Pause()
    llm.say(pause.then(lambda request: OBOE))
    job = owner.retain("I play the oboe")
    with pause.holding(lambda: processing.process_namespace(owner.namespace.pk)):
        assert outsider.say("Remember that I live in Tartu")["status"] == "done"
        assert owner.status(job)["status"] == "running"
    assert len(llm.requests) == 2
    assert owner.contents() == ["User plays the oboe"]
