"""`serve` on release 1's data and cache."""

import pytest
from django.conf import settings

from tests.support.caches import as_release_1_left_it, bring_model_for_recall
from tests.support.server import ROOT, Server, wait_for

pytestmark = pytest.mark.e2e

LACKING = "print(Memory.objects.filter(recall_embedding=None).count())"
FAILED = "The model for recall could not be fetched"


def home(mira):
    reply = mira.post("/api/v1/recall", json={"query": "Which city is my home?"})
    return [memory["content"] for memory in reply.raise_for_status().json()["memories"]]


def lacking_vectors(hub):
    return int(hub.run("shell", "--verbosity", "0", "-c", LACKING).stdout)


def test_it_recalls_with_no_network_and_takes_up_the_model_when_it_comes(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    hub = Server(SECRET_KEY="not-a-secret", WEB_PROCESSES=1)
    hub.folder.chmod(0o755)  # For Postgres's user, whose programs are in the cache.
    cache = hub.variables["CACHE_DIR"] = as_release_1_left_it(hub.folder / "cache")
    hub.run("restore", ROOT / "tests/releases/v1/backup.zip")
    with hub, hub.client(key="mh_mira-example") as mira:
        assert "User lives in Ghent." in home(mira)
        wait_for(lambda: FAILED in hub.output, 300)
        assert "User lives in Ghent." in home(mira)
        assert "Recall will be better with" in hub.run("doctor", check=False).stdout

        bring_model_for_recall(settings.CACHE_DIR, cache)
        wait_for(lambda: "User lives in Ghent." in home(mira) and not lacking_vectors(hub), 300)
        assert "User lives in Ghent." in home(mira)

        items = [{"content": "I am allergic to cashews"}]
        mira.post("/api/v1/memories", json={"items": items}).raise_for_status()
        assert not lacking_vectors(hub)
