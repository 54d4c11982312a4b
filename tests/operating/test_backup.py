import stat
from pathlib import Path

import pytest

from tests.operating.turns import assert_stored_once, retain
from tests.support.server import Server

pytestmark = pytest.mark.e2e

MEMORIES = [
    "I play the oboe",
    "Ich wohne in Graz",
    "我的狗叫团子",
    "My notes end with\n\\.\nand a\ttab",
]
QUERIES = ["Which instrument do I play?", "Wo wohne ich?", "团子", "How do my notes end?"]
ENDPOINT = "from memories.models import Endpoint; endpoint = Endpoint.objects.get_or_create()[0]; "


def recalls(hub, key):
    with hub.client("ann", key) as ann:
        return [
            ann.post("/api/v1/recall", json={"query": query}).raise_for_status().json()
            for query in QUERIES
        ]


@pytest.fixture(scope="module")
def original(with_llm):
    """A server that was backed up while it ran, with a turn still waiting."""
    with Server("--only", "web", **with_llm) as hub, hub.client("ann") as ann:
        ann.post(
            "/api/v1/memories", json={"items": [{"content": text} for text in MEMORIES]}
        ).raise_for_status()
        with hub.client("ben") as ben:
            hub.waiting = retain(ben, 214)
        hub.run("shell", "-c", f"{ENDPOINT}endpoint.key = 'not-a-real-key'; endpoint.save()")
        hub.recalls = recalls(hub, hub.service_key)
        assert all(reply["memories"] for reply in hub.recalls)
        hub.backup = hub.folder / hub.run("backup").stdout.strip()
        hub.stop()
        yield hub


def test_only_its_owner_can_read_a_backup_and_none_is_overwritten(original):
    assert stat.S_IMODE(Path(original.backup).stat().st_mode) == 0o600
    assert "already exists" in original.run("backup", original.backup, check=False).stderr


@pytest.mark.parametrize(
    "outside", [False, True], ids=["into an empty folder", "into an outside Postgres"]
)
def test_a_restored_backup_gives_the_same_recalls_and_carries_on(
    original, postgres, with_llm, outside
):
    hub = Server(**with_llm, DATABASE_URL=postgres.database() if outside else "")
    restored = hub.run("restore", original.backup)
    assert (restored.stdout, restored.stderr) == ("Restored. People: 3. Memories: 4.\n", "")
    with (
        hub,
        hub.client("ben", original.service_key) as ben,
        hub.client("new", original.service_key) as newcomer,
    ):
        assert recalls(hub, original.service_key) == original.recalls
        assert_stored_once(ben, original.waiting)
        assert_stored_once(newcomer, retain(newcomer, 1))
        assert "not-a-real-key" in hub.run("shell", "-c", f"{ENDPOINT}print(endpoint.key)").stdout
