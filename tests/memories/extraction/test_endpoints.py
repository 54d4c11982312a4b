"""Which LLM reads a turn, and whose key it is shown. Every URL here leads to a mock on loopback."""

import pytest

from memories.errors import ForbiddenError, RefusedError
from memories.extraction import endpoints
from memories.models import Endpoint, SiteSettings
from tests.support.dump import everything
from tests.support.llm import Raw, ScriptedLLM

SAID = "I take medicine for my asthma."


@pytest.fixture
def own(db):
    """A person's own LLM, on a host that the admin has listed."""
    with ScriptedLLM() as scripted:
        SiteSettings.objects.update(private_hosts=[f"127.0.0.1:{scripted.port}"])
        yield scripted


def calls(llm):
    return [
        (request.body["model"], request.headers["authorization"].split()[1])
        for request in llm.requests
    ]


@pytest.mark.parametrize(("key", "shown"), [("own-key", "own-key"), ("", "none"), (None, "none")])
def test_a_persons_url_never_gets_the_admins_key(owner, llm, own, monkeypatch, key, shown):
    monkeypatch.setenv("OPENAI_API_KEY", "site-key")
    endpoints.set_own(owner.namespace, own.url, "mine", key)
    assert owner.say(SAID)["status"] == "done"
    assert (calls(own), calls(llm)) == ([("mine", shown)], [])
    assert "site-key" not in str(own.requests)


def test_the_admins_key_pays_for_a_persons_model_only_while_that_is_allowed(owner, llm):
    with pytest.raises(ForbiddenError):
        endpoints.set_own(owner.namespace, "", "dear")
    SiteSettings.objects.update(people_choose_model=True)
    endpoints.set_own(owner.namespace, "", "dear")
    owner.say(SAID)
    SiteSettings.objects.update(people_choose_model=False)
    owner.say(SAID, model="dearer")
    assert calls(llm) == [("dear", "site-key"), ("scripted", "site-key")]


def test_a_key_is_kept_for_its_url_and_does_not_follow_to_another(owner, own):
    endpoints.set_own(owner.namespace, own.url, "mine", "own-key")
    endpoints.set_own(owner.namespace, own.url, "another")
    owner.say(SAID)
    endpoints.set_own(owner.namespace, f"{own.url}/elsewhere", "another")
    owner.say(SAID)
    assert calls(own) == [("another", "own-key"), ("another", "none")]


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"]
)
def test_a_private_host_is_refused_however_it_is_spelt(owner, llm, host):
    with pytest.raises(RefusedError, match="private network"):
        endpoints.set_own(owner.namespace, f"http://{host}:{llm.port}/v1", "mine")
    assert not Endpoint.objects.exists()


def test_listing_one_port_opens_no_other_and_listing_the_host_opens_all(owner, llm, own):
    with pytest.raises(RefusedError, match="private network"):
        endpoints.set_own(owner.namespace, llm.url, "mine")
    SiteSettings.objects.update(private_hosts=["LocalHost"])
    endpoints.set_own(owner.namespace, f"http://localhost:{own.port}/v1", "mine")
    owner.say(SAID)
    assert [request.headers["host"] for request in own.requests] == [f"localhost:{own.port}"]


def test_a_host_is_checked_again_at_each_call(owner, llm, own):
    endpoints.set_own(owner.namespace, own.url, "mine")
    SiteSettings.objects.update(private_hosts=[])
    status = owner.say(SAID)
    assert status["status"] == "failed"
    assert "private network" in status["error"]
    assert own.requests == llm.requests == []


def test_a_persons_url_cannot_redirect_to_a_host_that_is_not_listed(owner, llm, own):
    own.default = Raw(307, headers={"Location": f"{llm.url}/chat/completions"})
    endpoints.set_own(owner.namespace, own.url, "mine")
    assert owner.say(SAID)["status"] == "failed"
    assert own.requests
    assert llm.requests == []


@pytest.mark.parametrize(
    "url", ["127.0.0.1:{}/v1", "ftp://127.0.0.1:{}", "http://me:pw@127.0.0.1:{}/v1", "http://:{}"]
)
def test_a_malformed_url_is_refused(owner, own, url):
    with pytest.raises(RefusedError, match="URL"):
        endpoints.set_own(owner.namespace, url.format(own.port), "mine")


def test_keys_are_encrypted_at_rest(owner, own, lent):
    endpoints.set_own(owner.namespace, own.url, "mine", "own-key")
    Endpoint.objects.create(url=own.url, model="site", key="site-key")
    keys = {"own-key", "site-key", "service-key"}
    assert {endpoint.key for endpoint in Endpoint.objects.all()} == keys
    assert not [key for key in keys if key in everything() + repr(endpoints.for_site())]


def test_a_key_from_under_another_secret_key_fails_the_turn_and_says_why(owner, own, settings):
    endpoints.set_own(owner.namespace, own.url, "mine", "own-key")
    settings.SECRET_KEY = "another"
    assert "Enter it again" in owner.say(SAID)["error"]
    assert own.requests == []


def test_a_services_models_are_the_chats_then_the_admins_then_the_persons(guest, owner, lent):
    guest.say(SAID, model="chat")
    Endpoint.objects.update(model="fixed")
    guest.say(SAID, model="chat")
    endpoints.set_own(guest.namespace, "", "picked")
    guest.say(SAID, model="chat")
    owner.say(SAID, model="chat")
    assert [(request.body["model"], request.body["user"]) for request in lent.requests] == [
        (model, "guest") for model in ("chat", "fixed", "picked")
    ]


def test_the_sites_llm_comes_before_a_services(guest, llm, lent):
    guest.say(SAID, model="chat")
    assert (calls(llm), calls(lent)) == ([("scripted", "site-key")], [])


def test_a_chat_that_saw_local_only_memories_is_read_by_no_untrusted_model(guest, owner, llm, lent):
    SiteSettings.objects.update(trusted_models=["local"])
    chat = [
        {"role": "assistant", "content": "Mind your asthma."},
        {"role": "user", "content": "I will."},
    ]
    for person in (guest, owner):
        person.add(SAID, local_only=True)
        assert person.say(chat, model="local")["status"] == "done"
    assert (calls(llm), calls(lent)) == ([], [("local", "service-key")])


def test_a_trusted_name_at_a_persons_own_url_earns_no_trust(owner, own):
    SiteSettings.objects.update(trusted_models=["local"])
    endpoints.set_own(owner.namespace, own.url, "local")
    owner.add(SAID, local_only=True)
    owner.say("I take my medicine daily.")
    [request] = own.requests
    assert "asthma" not in request.text
