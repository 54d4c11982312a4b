import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memories.extraction import client, endpoints
from memories.models import Endpoint, SiteSettings
from tests.support.curation import keep, told, undo
from tests.support.dump import everything
from tests.support.forms import Form
from tests.support.llm import Raw


def test_an_unticked_choice_is_saved_as_off(owner):
    owner.browser.post("/settings", {"save": "chats", "ask_first": "on", "context_messages": 7})
    saved = owner.call("get", "settings")
    assert (saved["capture"], saved["ask_first"], saved["context_messages"]) == (False, True, 7)
    assert "Nothing new is learnt" in owner.browser.get("/").text


def test_release_1s_sections_leave_alone_what_they_did_not_show(owner):
    owner.say("hi", places={"folder:1": "Folder: Work"})
    owner.call("patch", "settings", {"never_remember": ["my health"]})
    owner.browser.post("/settings", {"save": "scopes", "apart": "folder:1"})
    owner.browser.post("/settings", {"save": "llm", "url": "", "model": "small", "key": ""})
    owner.browser.post("/settings", {"save": "chats", "capture": "on", "context_messages": 7})
    saved = owner.call("get", "settings")
    assert (saved["profile"], saved["recall"]) == (True, False)
    assert owner.namespace.scopes.get().apart
    assert (saved["never_remember"], Endpoint.objects.get().model) == (["my health"], "small")

    Form.open(owner, "/settings", "#settings").save(save="all", profile=[])
    owner.browser.post("/settings", {"save": "chats", "context_messages": 7})
    assert not owner.namespace.profile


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


@pytest.fixture
def whole_page(owner, llm):
    """The settings, with something changed in each section."""
    SiteSettings.objects.update(private_hosts=["127.0.0.1"])
    owner.namespace.scopes.create(name="folder:work")
    form = Form.open(owner, "/settings", "#settings")
    form.values |= {"save": "all", "ask_first": "on", "apart": "folder:work", "topic": "my health"}
    form.values |= {"url": llm.url, "model": "mine", "key": "secret"}
    return form


def sections_saved(owner):
    namespace = owner.namespace
    apart = namespace.scopes.get().apart
    return [namespace.ask_first, apart, bool(namespace.never_remember), Endpoint.objects.exists()]


def test_one_save_saves_every_section_and_names_them(owner, whole_page):
    assert str(told(whole_page.save())) == (
        "Saved your changes under “Chats”, “Kept apart”, “My own LLM” and “Never remember”."
    )
    assert all(sections_saved(owner))
    untouched = Form.open(owner, "/settings", "#settings").save(save="all")
    assert str(told(untouched)) == "There was nothing new to save."


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"url": "", "model": ""}, "Give the URL that this key is for"),
        ({"url": "http://[::1/v1"}, "The URL must be like"),
        ({"url": "http://a..b/v1"}, "The URL must be like"),
        ({"topic": "?"}, "A topic needs a word"),
        ({"context_messages": 99}, "20"),
    ],
)
def test_a_fault_in_one_section_saves_none_and_keeps_the_rest(owner, whole_page, fault, cause):
    back = whole_page.refused(**fault)
    assert ("Nothing was saved" in back.reply.text, cause in back.reply.text) == (True, True)
    assert not any(sections_saved(owner))
    assert (back.values["ask_first"], back.values["apart"]) == (["on"], ["folder:work"])


def test_a_key_that_goes_with_its_url_is_mentioned(owner, whole_page, llm):
    whole_page.save()
    moved = Form.open(owner, "/settings", "#settings").save(save="all", url=f"{llm.url}/other")
    assert "The API key was for the old URL" in owner.browser.get(moved.url).text


def test_removing_a_topic_can_be_undone(owner):
    owner.call("patch", "settings", {"never_remember": ["my health & money"]})
    removed = owner.browser.post("/settings", {"save": "no-topic", "topic": "my health & money"})
    assert owner.namespace.never_remember == []
    undo(owner, removed)
    assert owner.namespace.never_remember == ["my health & money"]


@pytest.mark.parametrize("reply", ["", Raw(body=""), Raw(body='{"choices": []}')])
def test_an_empty_reply_is_no_working_connection(admin, llm, reply):
    llm.default = reply
    for path in ("/settings/llm/check", "/admin/test-llm"):
        assert told(admin.browser.post(path)).level_tag == "error"


def test_hanging_connections_hold_only_a_few_threads(admin, llm, monkeypatch):
    hanging, may_answer = threading.Semaphore(0), threading.Event()

    def hang(request):
        hanging.release()
        may_answer.wait(60)
        return "OK"

    llm.default = hang
    site = endpoints.for_site()
    monkeypatch.setattr(client.remembered, "forget", lambda connection: None)
    monkeypatch.setattr(client.remembered, "options_for", lambda connection: client.Options())
    with ThreadPoolExecutor() as threads:
        for _ in range(client.CHECKS_AT_ONCE):
            threads.submit(client.check, site, timeout=60)
            assert hanging.acquire(timeout=60)
        paths = ("/settings/llm/check", "/admin/test-llm")
        turned_away = [str(told(admin.browser.post(path))) for path in paths]
        may_answer.set()
    assert all("Other connections are being tested" in message for message in turned_away)
    assert "The connection works" in str(told(admin.browser.post("/settings/llm/check")))
