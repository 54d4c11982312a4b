import re

import pytest

from memories.models import Endpoint
from tests.support.curation import keep, told
from tests.support.dump import everything


def test_an_unticked_choice_is_saved_as_off(owner):
    owner.browser.post("/settings", {"save": "chats", "ask_first": "on", "context_messages": 7})
    saved = owner.call("get", "settings")
    assert (saved["capture"], saved["ask_first"], saved["context_messages"]) == (False, True, 7)
    assert "Nothing new is learnt" in owner.browser.get("/").text


def test_a_bad_choice_saves_nothing(owner):
    reply = owner.browser.post("/settings", {"save": "chats", "context_messages": 99})
    assert "context_messages" in reply.context["chats"].errors
    assert owner.namespace.capture


def test_a_refused_llm_keeps_what_was_typed_but_not_the_key(owner, llm):
    page = owner.browser.post(
        "/settings", {"save": "llm", "url": llm.url, "model": "mine", "key": "not-real"}
    ).text
    assert ("private network" in page, llm.url in page, "not-real" in page) == (True, True, False)


def test_scopes_are_kept_apart_by_ticking_them(owner):
    owner.say("hi", places={"folder:1": "Folder: Work", "model:x": "Model: x"})
    owner.browser.post("/settings", {"save": "scopes", "apart": "folder:1"})
    assert dict(owner.namespace.scopes.values_list("name", "apart")) == {
        "folder:1": True,
        "model:x": False,
    }


def test_a_wipe_gives_the_count_and_needs_the_typed_words(owner):
    trashed, _ = keep(owner, "I ski.", "I skate.")
    owner.call("delete", f"memories/{trashed.pk}")
    assert "<strong>2 memories</strong>" in owner.browser.get("/settings").text
    assert "Nothing was erased" in str(
        told(owner.browser.post("/settings/wipe", {"confirm": "yes"}))
    )
    assert owner.namespace.memories.count() == 2
    owner.browser.post("/settings/wipe", {"confirm": " Erase everything "})
    assert owner.namespace.memories.count() == 0


@pytest.mark.parametrize("ticked", [[], ["llm"], ["llm", "keys", "scopes"]])
def test_a_wipe_lists_what_would_stay_and_removes_what_is_ticked(owner, outsider, ticked):
    for person in (owner, outsider):
        Endpoint.objects.create(namespace=person.namespace, model="small")
        person.namespace.scopes.create(name="folder:clinic", apart=True)
    owner.say("I ski.", scope="folder:secret-garden", model="private-model")

    def offered(person):
        return re.findall(
            r'name="also" value="(\w+)" checked', person.browser.get("/settings").text
        )

    assert offered(owner) == ["llm", "keys", "scopes"]
    owner.browser.post("/settings/wipe", {"confirm": "erase everything", "also": ticked})
    assert set(offered(owner)) == {"llm", "keys", "scopes"} - set(ticked)
    assert offered(outsider) == ["llm", "keys", "scopes"]
    assert not re.search("secret-garden|private-model", everything())
