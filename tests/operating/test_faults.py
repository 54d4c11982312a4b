"""Accepted means kept: whatever breaks, a turn is stored once, or visibly failed and retryable."""

import pytest

from tests.operating.turns import (
    Hang,
    assert_stored_once,
    echo,
    outcome,
    recalled,
    retain,
    statement,
)
from tests.support.llm import Raw
from tests.support.server import Server, alive, kill, wait_for

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def shared_hub(with_llm):
    with Server(**with_llm) as server:
        yield server


@pytest.fixture
def hub(shared_hub):
    return shared_hub if shared_hub.process.poll() is None else shared_hub.start()


@pytest.fixture
def person(hub, request):
    with hub.client(request.node.name) as client:
        yield client


def test_a_killed_web_process_is_replaced(hub):
    with hub.client("ann") as before, hub.client("ann") as after:
        jobs = retain(before, 1, 2)
        kill(hub.processes("gunicorn")[1:])
        assert_stored_once(after, jobs | retain(after, 3))


@pytest.mark.parametrize(("program", "name"), [("gunicorn", "web server"), ("celery", "worker")])
def test_a_child_that_is_killed_in_mid_job_is_named_and_nothing_is_lost(
    hub, person, llm, program, name
):
    everything = hub.processes()
    with Hang() as hang:
        llm.say(hang)
        jobs = retain(person, 1, 2)
        assert hang.asked.wait(90)
        kill(hub.processes(program)[:1])
        assert hub.process.wait(90) == 1
    assert f"The {name} stopped" in hub.output
    wait_for(lambda: not alive(everything), 5)
    hub.start()
    assert_stored_once(person, jobs)


@pytest.mark.parametrize("victims", [slice(1), slice(None)], ids=["serve alone", "everything"])
def test_after_kill_9_the_next_start_recovers(hub, person, llm, victims):
    with Hang() as hang:
        llm.say(hang)
        jobs = retain(person, 1, 2)
        assert hang.asked.wait(90)
        orphans = hub.processes("gunicorn") + hub.processes("celery")
        kill(hub.processes()[victims])
        hub.process.wait()
        hub.start()
    assert not alive(orphans)
    assert_stored_once(person, jobs)


def test_a_slow_llm_holds_up_neither_recall_nor_other_people(hub, person, llm):
    with Hang() as hang, hub.client("someone else") as other:
        llm.say(hang)
        backlog = retain(person, *range(20))
        assert hang.asked.wait(90)
        assert_stored_once(other, retain(other, 214))
        assert recalled(other) == [statement(214)]
        assert recalled(person) == []
    assert_stored_once(person, backlog)


def test_an_llm_that_returns_garbage_fails_the_turn_until_it_is_retried(person, llm):
    llm.say("Entendu !", Raw(body="<html>\0"), Raw(502))
    jobs = retain(person, 1)
    assert outcome(person, jobs[1])["status"] == "failed"
    assert person.post(f"{jobs[1]}/retry").status_code == 202
    assert_stored_once(person, jobs)


def test_an_llm_that_hangs_fails_the_turn_until_it_is_retried(hub, person, llm):
    hub.stop()
    hub.variables |= {"LLM_TIMEOUT": 1}
    hub.start()
    del hub.variables["LLM_TIMEOUT"]
    with Hang() as llm.default:
        jobs = retain(person, 1)
        assert "did not answer within 1 seconds" in outcome(person, jobs[1])["error"]
    llm.default = echo
    person.post(f"{jobs[1]}/retry")
    assert_stored_once(person, jobs)
    hub.stop()


def test_when_its_postgres_dies_serve_says_so_and_stops(hub):
    everything = hub.processes()
    kill([process for process in alive(everything) if process.name() == "postgres"])
    assert hub.process.wait(90) == 1
    assert "Postgres stopped" in hub.output
    wait_for(lambda: not alive(everything), 5)
