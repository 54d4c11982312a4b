import pytest

from memories.models import SiteSettings
from tests.support.dump import everything
from tests.support.llm import Raw, ScriptedLLM


@pytest.fixture
def own_llm(db):
    with ScriptedLLM() as scripted:
        SiteSettings.objects.update(private_hosts=[f"127.0.0.1:{scripted.port}"])
        yield scripted


def test_a_change_leaves_the_other_choices_and_people_alone(owner, outsider):
    before = owner.call("get", "settings")
    assert owner.call("patch", "settings", {"recall": False}) == before | {"recall": False}
    assert owner.call("get", "settings") == before | {"recall": False}
    assert outsider.call("get", "settings") == before


@pytest.mark.parametrize("count", [0, 21, "many"])
def test_messages_to_consider_stay_in_range(owner, count):
    assert (
        "context_messages"
        in owner.call("patch", "settings", {"context_messages": count}, 400)["error"]["fields"]
    )


def test_what_is_learnt_in_a_scope_kept_apart_is_recalled_only_there(owner):
    places = {"folder:1": "Folder: Work"}
    owner.say("hi", places=places)
    owner.call("patch", "settings", {"apart": ["folder:2"]}, 404)
    scopes = owner.call("patch", "settings", {"apart": ["folder:1"]})["scopes"]
    assert scopes == [{"name": "folder:1", "label": "Folder: Work", "apart": True}]
    owner.say("Remember that my locker is 214.", places=places)
    assert owner.recalled("Which is my locker?") == []
    assert len(owner.recalled("Which is my locker?", scopes=["folder:1"])) == 1
    assert not owner.call("patch", "settings", {"apart": []})["scopes"][0]["apart"]


def test_an_own_llm_is_called_with_a_key_that_is_never_shown(owner, own_llm):
    chosen = {"url": own_llm.url, "model": "mine"}
    assert owner.call("put", "settings/llm", chosen | {"key": "not-a-real-key"}) == chosen | {
        "has_key": True
    }
    owner.call("put", "settings/llm", chosen)
    assert owner.call("post", "settings/llm/check") == {"model": "mine"}
    assert own_llm.requests[0].headers["authorization"] == "Bearer not-a-real-key"
    assert "not-a-real-key" not in everything()
    assert owner.call("put", "settings/llm", {}) == {"url": "", "model": "", "has_key": False}


def test_a_failed_check_says_why(owner, own_llm):
    assert (
        "no fixed LLM" in owner.call("post", "settings/llm/check", status=400)["error"]["message"]
    )
    owner.call("put", "settings/llm", {"url": own_llm.url, "model": "mine"})
    own_llm.say(Raw(401))
    assert (
        "Check its key" in owner.call("post", "settings/llm/check", status=400)["error"]["message"]
    )
