import pytest

from memories.extraction import endpoints
from memories.models import Endpoint, SiteSettings
from tests.support import dump
from tests.support.llm import Raw, ScriptedLLM

KEY = "site-secret-123"
URL = "https://llm.example/v1"


@pytest.fixture
def save(pages):
    others = {"shown_memories": 5, "shown_distance": 0.75}
    return lambda **fields: pages.post("memories_sitesettings", "change", 1, **others | fields)


def test_the_connection_is_tested_with_the_saved_key_which_is_never_shown(admin, pages, save):
    with ScriptedLLM() as llm:
        shown = save(url=llm.url, model="first", key=f" {KEY} ") + save(url=llm.url, model="second")
        llm.say("OK", Raw(401))
        works, fails = (admin.browser.post("/admin/test-llm", follow=True).text for _ in range(2))
    assert "The connection works: second answered." in works
    assert "status 401. Check its key." in fails
    assert llm.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in shown + works + fails + pages.get("memories_sitesettings") + dump.everything()


def test_the_key_does_not_follow_to_another_url(save):
    save(url=URL, model="one", key=KEY)
    assert "Enter the key for the new URL" in save(url="https://other.example/v1", model="one")
    save(url="https://other.example/v1", model="one", remove_key="on")
    assert endpoints.for_site().key == ""
    save()
    assert not Endpoint.objects.exists()


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"url": "llm.example/v1", "model": "one"}, "must start with http"),
        ({"url": "https://me:pw@llm.example/v1", "model": "one"}, "hold no password"),
        ({"url": "http://[::1/v1", "model": "one"}, "The URL must be like"),
        ({"url": "http://127.0.0.1:99999/v1", "model": "one"}, "The URL must be like"),
        ({"url": URL}, "Name the model"),
        ({"model": "one"}, "Give the URL too"),
        ({"url": URL, "model": "one", "key": "clé"}, "only ASCII"),
        ({"private_hosts": "http://ollama:11434"}, "host or host:port"),
        ({"shown_distance": 3}, "between 0 and 2"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(save, fields, error):
    assert error in save(**fields)
    assert not Endpoint.objects.exists()


def test_lists_are_typed_with_commas(save):
    save(
        private_hosts="Ollama:11434, gpu-box",
        trusted_models="llama3:8b, Qwen3",
        people_choose_model="on",
    )
    site = SiteSettings.objects.get()
    assert (site.private_hosts, site.people_choose_model) == (["ollama:11434", "gpu-box"], True)
    assert SiteSettings.trusts("Qwen3")


def test_a_service_lends_an_llm_without_naming_a_model(admin, pages):
    pages.post("accounts_service", "add", name="chat", url=URL, key=KEY)
    lent = Endpoint.objects.get(service__name="chat")
    assert (lent.url, lent.model, lent.key) == (URL, "", KEY)
    assert "each chat’s own model" in admin.browser.get("/admin/").text
    pages.post("accounts_service", "change", lent.service_id, name="chat", url=URL, model="small")
    assert (Endpoint.objects.get().model, Endpoint.objects.get().key) == ("small", KEY)
