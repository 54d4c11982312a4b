import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest

from memories import limits
from tests.operating.turns import assert_stored_once, recalled, retain, sign_in, statement
from tests.support.llm import Raw
from tests.support.metrics import samples
from tests.support.server import Server, alive, wait_for

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def hub(with_llm):
    with Server(**with_llm | {"WEB_PROCESSES": 2, "LLM_KEY": "not-a-real-key"}) as server:
        yield server


def test_it_says_where_it_is_how_to_sign_in_and_what_comes_next(hub):
    assert f"running at {hub.url}" in hub.output
    assert "manage.py connect" in hub.output
    with httpx2.Client(base_url=hub.url, trust_env=False, timeout=60) as browser:
        assert sign_in(browser, hub.output).headers["Location"] == "/"
        assert "DEBUG" not in browser.get("/no-such-page").text


def test_only_the_web_server_listens_and_only_on_loopback(hub):
    sockets = [found for process in alive(hub.started) for found in process.net_connections()]
    assert {found.laddr for found in sockets if found.status == "LISTEN"} == {
        ("127.0.0.1", hub.port)
    }


def test_it_writes_nothing_into_the_folder_that_it_was_started_in(hub):
    assert set(hub.folder.iterdir()) == {hub.data_dir, hub.log}


def test_the_worker_has_no_child_that_could_die_unnoticed(hub):
    [worker] = hub.processes("celery")
    assert worker.children() == []


def test_a_turn_is_recalled_and_neither_it_nor_a_key_reaches_a_log(hub):
    with hub.client("ann") as ann:
        assert_stored_once(ann, retain(ann, 214))
        assert recalled(ann) == [statement(214)]
    logs = hub.output + (hub.data_dir / "postgres" / "log").read_text()
    assert not any(private in logs for private in ("locker", "not-a-real-key", hub.service_key))


def test_metrics_count_the_recalls_of_every_web_process(hub):
    def recalls():
        with hub.client() as scraper:
            return samples(scraper.get("/metrics").text).get("memoryhub_recall_seconds_count", 0)

    before, processes = recalls(), hub.processes("gunicorn")[1:]
    assert len(processes) == 2
    for paused in processes:
        paused.suspend()
        try:
            with hub.client("ann") as ann:
                recalled(ann)
        finally:
            paused.resume()
    assert recalls() == before + 2


def test_outsized_requests_are_refused_under_a_memory_cap(hub):
    room = limits.BODY_BYTES - 100
    bodies = [
        (b"x" * (limits.BODY_BYTES + 1), 413),
        (b"[" + b"{}," * (room // 3) + b"{}]", 413),
        (b"[" * 900_000, 400),
        (json.dumps({"items": [{}] * 400_000}).encode(), 400),
        (json.dumps({"items": [{"content": "x" * room}]}).encode(), 400),
    ]
    processes, unlimited = hub.processes("gunicorn")[1:], psutil.RLIM_INFINITY
    with hub.client("ann") as ann, ThreadPoolExecutor(16) as threads:
        list(threads.map(recalled, [ann] * 64))  # So that the threads' stacks are counted.
        try:
            for process in processes:
                process.rlimit(
                    psutil.RLIMIT_DATA, (process.memory_info().data + 300 * limits.MIB, unlimited)
                )
            for body, status in bodies:
                reply = ann.post(
                    "/api/v1/memories", content=body, headers={"Content-Type": "application/json"}
                )
                assert reply.status_code == status, reply.text
        finally:
            for process in processes:
                process.rlimit(psutil.RLIMIT_DATA, (unlimited, unlimited))
    assert alive(processes) == processes


@pytest.mark.parametrize(
    "command", [["serve", "--port", "0"], ["restore", "--replace", "backup.zip"]]
)
def test_a_second_serve_or_a_restore_keeps_off_its_data(hub, command):
    assert "already runs" in hub.run(*command, check=False).stderr
    assert httpx2.get(f"{hub.url}/health", trust_env=False, timeout=60).status_code == 200


def test_doctor_finds_every_part_well(hub):
    lines = hub.run("doctor").stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["ok", part] for part in ("Database", "Worker", "Models", "LLM", "Open", "Sign-in")
    ]


def test_ctrl_c_leaves_nothing_behind_and_commands_still_work(hub, llm):
    processes = hub.processes()
    assert {"postgres"} <= {process.name() for process in alive(processes)}
    assert hub.stop() == 0
    wait_for(lambda: not alive(processes), 5)
    assert "Traceback" not in hub.output
    try:
        key = hub.run("createkey", "--user", "admin").stdout
        llm.default = Raw(401)
        doctor = hub.run("doctor", check=False)
        assert not (hub.data_dir / "postgres" / "postmaster.pid").exists()
    finally:
        hub.start()
    assert doctor.returncode == 1
    assert "Start `serve`" in doctor.stdout
    assert "Check its key" in doctor.stdout
    assert "with the password" not in hub.output
    with hub.client(key=key.removesuffix("\n")) as admin:
        assert recalled(admin) == []
