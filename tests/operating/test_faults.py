"""Accepted means kept: whatever breaks, a turn is stored once, or visibly failed and retryable."""

import psutil
import pytest

from memories import limits
from memoryhub.postgres.cluster import Cluster
from tests.operating import busy
from tests.operating.turns import (
    Hang,
    assert_stored_once,
    echo,
    outcome,
    recalled,
    retain,
    statement,
    upload,
)
from tests.support import documents
from tests.support.llm import Raw
from tests.support.server import Server, alive, kill, wait_for

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def shared_hub(with_llm):
    with Server(**with_llm, WORKER_THREADS=4) as server:
        yield server


@pytest.fixture
def hub(shared_hub):
    return shared_hub if shared_hub.process.poll() is None else shared_hub.start()


@pytest.fixture
def person(hub, request):
    with hub.client(request.node.name) as client:
        yield client


@pytest.fixture
def long_jobs(hub, request):
    return busy.LongJobs(hub.client, Cluster(hub.data_dir).url, request.node.name[-30:])


def test_a_killed_web_process_is_replaced(hub):
    with hub.client("ann") as before, hub.client("ann") as after:
        jobs = retain(before, 1, 2)
        kill(hub.processes("gunicorn")[1:])
        assert_stored_once(after, jobs | retain(after, 3))


def kill_in_mid_job(hub, person, llm, program):
    everything = hub.processes()
    with Hang() as hang:
        llm.say(hang)
        jobs = retain(person, 1, 2)
        assert hang.asked.wait(90)
        kill(hub.processes(program)[:1])
        assert hub.process.wait(90) == 1
    wait_for(lambda: not alive(everything), 5)
    return jobs


def test_a_worker_that_is_killed_in_mid_job_is_named_and_nothing_is_lost(
    hub, person, llm, long_jobs
):
    with long_jobs:
        jobs = kill_in_mid_job(hub, person, llm, "celery")
    assert "The worker stopped" in hub.output
    hub.start()
    assert_stored_once(person, jobs)
    long_jobs.assert_done_once()


@pytest.mark.parametrize("victims", [slice(1), slice(None)], ids=["serve alone", "everything"])
def test_after_kill_9_the_next_start_recovers(hub, person, llm, long_jobs, victims):
    with long_jobs, Hang() as hang:
        llm.say(hang)
        jobs = retain(person, 1, 2)
        assert hang.asked.wait(90)
        orphans = hub.processes("gunicorn") + hub.processes("celery")
        kill(hub.processes()[victims])
        hub.process.wait()
        hub.start()
    assert not alive(orphans)
    assert_stored_once(person, jobs)
    long_jobs.assert_done_once()


def test_live_turns_go_before_imports_and_imports_take_turns(long_jobs, llm):
    with long_jobs:
        calls = busy.assert_live_turns_go_first(long_jobs, llm, people=6, import_threads=2)
    long_jobs.assert_done_once()
    assert [turn for _, turn in calls[:5]] == [0] * 5  # The sixth may be overtaken on its way.


def test_a_full_disk_refuses_an_upload_and_keeps_nothing_of_it(hub, person):
    def send():
        file = {"file": ("stamps.txt", b"I own a stamp\n" * 400_000)}
        reply = person.post("/api/v1/imports", data={"background": "true"}, files=file)
        assert reply.status_code == 503
        return reply.json()["error"]["message"]

    [web], unlimited = hub.processes("gunicorn")[1:], psutil.RLIM_INFINITY
    web.rlimit(psutil.RLIMIT_FSIZE, (2 * limits.MIB, unlimited))
    try:
        assert "can't hold this file" in send()
    finally:
        web.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    with busy.full_disk(Cluster(hub.data_dir).url, "memories_piece"):
        assert "disk is full" in send()
    assert person.get("/api/v1/imports").json()["results"] == []


def test_jobs_that_meet_a_full_disk_say_so_and_can_be_taken_up_again(hub, person):
    database = Cluster(hub.data_dir).url
    with busy.full_disk(database, "memories_importrow"):
        assert "disk is full" in outcome(person, upload(person, "a.txt", b"I row"))["error"]
    with hub.client("editor") as editor:
        busy.join(editor, "crew")
        outcome(editor, busy.send_handbook(editor, "crew", documents.FIRST))
        with busy.full_disk(database, "memories_memory"):
            update, jobs = busy.send_handbook(editor, "crew", documents.SECOND), retain(person, 1)
            assert "disk is full" in outcome(editor, update)["error"]
            assert "disk is full" in outcome(person, jobs[1])["error"]
        editor.post(f"{update}/start").raise_for_status()
        busy.assert_handbook_was_updated_once(editor, "crew", update)
    person.post(f"{jobs[1]}/retry").raise_for_status()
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


def test_a_killed_web_server_is_named_and_an_llm_that_hangs_fails_a_turn_until_it_is_retried(
    hub, person, llm
):
    """Two in one, and nearly last, since a short time-out takes a restart too."""
    jobs = kill_in_mid_job(hub, person, llm, "gunicorn")
    assert "The web server stopped" in hub.output
    hub.variables |= {"LLM_TIMEOUT": 1}
    hub.start()
    del hub.variables["LLM_TIMEOUT"]
    assert_stored_once(person, jobs)

    with Hang() as llm.default:
        jobs |= retain(person, 3)
        assert "did not answer within 1 seconds" in outcome(person, jobs[3])["error"]
    llm.default = echo
    person.post(f"{jobs[3]}/retry")
    assert_stored_once(person, jobs)


def test_when_its_postgres_dies_serve_says_so_and_stops(hub):
    everything = hub.processes()
    kill([process for process in alive(everything) if process.name() == "postgres"])
    assert hub.process.wait(90) == 1
    assert "Postgres stopped" in hub.output
    wait_for(lambda: not alive(everything), 5)
