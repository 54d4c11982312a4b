import stat
from pathlib import Path

import pytest

from tests.operating import busy
from tests.operating.turns import assert_stored_once, import_chats, outcome, retain, upload
from tests.support import documents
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
RUN_IMPORTS = """
from memories.imports import running
from memories.imports.uploads import worker
while job := worker.due().first(): worker.read_next(job.namespace_id)
while job := running.due().first(): running.run_slice(job.namespace_id)
"""


def recalls(hub, key):
    with hub.client("ann", key) as ann:
        return [
            ann.post("/api/v1/recall", json={"query": query}).raise_for_status().json()
            for query in QUERIES
        ]


@pytest.fixture(scope="module")
def original(with_llm):
    """A server that was backed up while it ran, with a turn, imports and an upload waiting."""
    with Server("--only", "web", **with_llm) as hub, hub.client("ann") as ann:
        ann.post(
            "/api/v1/memories", json={"items": [{"content": text} for text in MEMORIES]}
        ).raise_for_status()
        with hub.client("ben") as ben, hub.client("cy") as cy:
            hub.waiting = retain(ben, 214)
            busy.join(cy, "crew")
            busy.send_handbook(cy, "crew", documents.FIRST)
            hub.chats = import_chats(cy, 7)
            set_key = f"{ENDPOINT}endpoint.key = 'not-a-real-key'; endpoint.save()"
            hub.run("shell", "-c", set_key + RUN_IMPORTS)
            hub.update = busy.send_handbook(cy, "crew", documents.SECOND, background="false")
            hub.unread = upload(cy, "hobbies.txt", b"I row")
        hub.changes = ann.get("/api/v1/changes").json()["results"]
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
    assert (restored.stdout, restored.stderr) == ("Restored. People: 4. Memories: 7.\n", "")
    with (
        hub,
        hub.client("ben", original.service_key) as ben,
        hub.client("new", original.service_key) as newcomer,
        hub.client("ann", original.service_key) as ann,
        hub.client("cy", original.service_key) as cy,
    ):
        assert recalls(hub, original.service_key) == original.recalls
        assert_stored_once(ben, original.waiting)
        assert_stored_once(newcomer, retain(newcomer, 1))
        busy.assert_handbook_was_updated_once(cy, "crew", original.update)
        assert_stored_once(cy, {7: original.chats})
        assert "Send it again" in outcome(cy, original.unread)["error"]
        changes = ann.get("/api/v1/changes").json()["results"]
        assert [(one["id"], one["content"]) for one in changes] == [
            (one["id"], one["content"]) for one in original.changes
        ]
        assert ann.post(f"/api/v1/changes/{changes[0]['id']}/undo").json()["undone_at"]
        assert "not-a-real-key" in hub.run("shell", "-c", f"{ENDPOINT}print(endpoint.key)").stdout
