"""MCP, agents and imports, through the processes that `serve` starts."""

import httpx2
import pytest

from tests.support.importing import as_bytes, chat
from tests.support.mcp import Assistant
from tests.support.server import Server, wait_for

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def server():
    with Server(WEB_PROCESSES=1, KEYLESS_AGENTS=True) as started:
        yield started


def test_the_official_mcp_client_remembers_and_searches(server):
    assistant = Assistant(
        server.url, {"Authorization": f"Bearer {server.service_key}", "X-MemoryHub-User": "ann"}
    )
    assistant.call("remember", content="I play the oboe")
    assert assistant.found("musical instrument") == ["I play the oboe"]


def test_a_restart_neither_drops_an_import_nor_revives_an_agents_forgotten_entry(server):
    def agent(path, **body):
        with httpx2.Client(trust_env=False, timeout=120) as keyless:
            return keyless.post(
                server.url + path, json={"agent_id": "scout", **body}
            ).raise_for_status()

    entry = {
        "id": "e1",
        "response": {"format": "json", "json": {"content": "The launch is on 14 April."}},
    }
    agent("/retain", entry=entry)
    assert len(agent("/recall").json()["memories"]) == 1
    agent("/forget", entry_ids=["e1"])
    lockers = "\n".join(f"Locker {number} is free" for number in range(1000, 1120))
    files = [as_bytes(lockers), as_bytes([chat("I'm allergic to sesame.")])]
    with server.client("bo") as client:
        jobs = [
            client.post("/api/v1/imports", files={"file": ("a.txt", file)}).json() for file in files
        ]
        wait_for(lambda: client.get(jobs[0]["status_url"]).json()["done"])
    server.stop()
    server.start()

    agent("/retain", entry=entry)
    assert agent("/recall").json() == {"memories": []}
    with server.client("bo") as client:
        wait_for(
            lambda: all(client.get(job["status_url"]).json()["status"] == "done" for job in jobs),
            300,
        )
        assert [client.get(job["status_url"]).json()["stored"] for job in jobs] == [120, 1]
        assert len(client.get("/api/v1/export").json()["memories"]) == 121
