import httpx2
import pytest

from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

OBOE = "I play the oboe."


def choose_model(hub, account, model):
    hub.call(account, "PUT", "settings/llm", {"url": "", "model": model})


def extractors(provider):
    return [request.body["model"] for request in provider.extractions]


def test_the_chats_own_model_extracts_without_its_persona(hub, provider, webui, ada):
    webui.add_model("pip", base_model_id="other", params={"system": "You are Pip, a ship's cook."})
    ada.chat(OBOE, model="pip")
    hub.wait_for_turns(ada)
    assert hub.contents(ada) == [OBOE]
    [extraction] = provider.extractions
    assert extraction.body["model"] == "other"
    assert extraction.headers["authorization"] == "Bearer provider-key"
    assert "Pip" in provider.prompt
    assert "Pip" not in extraction.text
    assert ada.id not in extraction.text


def test_a_chat_with_ollama_stays_with_ollama(hub, provider, ollama, ada):
    ada.chat(OBOE, model="local:8b")
    hub.wait_for_turns(ada)
    assert hub.contents(ada) == [OBOE]
    [extraction] = ollama.extractions
    assert extraction.path == "/api/chat"
    assert "memories" in extraction.body["format"]["properties"]
    assert extraction.body["options"]["temperature"] == 0
    assert OBOE not in str(provider.requests)


def test_the_admin_can_fix_the_model_and_a_person_can_pick_their_own(hub, provider, ada, ben):
    assert "by small, through Open WebUI" in hub.connect("--model", "small")
    try:
        choose_model(hub, ben, "other")
        for account in (ada, ben):
            account.chat(OBOE)
            hub.wait_for_turns(account)
    finally:
        hub.sql("UPDATE memories_endpoint SET model = '' WHERE service_id IS NOT NULL")
    assert extractors(provider) == ["small", "other"]


def test_a_person_cannot_extract_with_a_model_that_is_closed_to_them(hub, provider, ada):
    choose_model(hub, ada, "restricted")
    chat = ada.chat(OBOE)
    assert wait_for(lambda: chat.statuses) == ["Could not learn from this message"]
    assert hub.sources(ada) == ["failed"]
    assert extractors(provider) == []


def test_memoryhubs_credential_opens_nothing_else_and_no_other_opens_the_relay(webui, ada):
    llm_key = webui.admin.get("/api/v1/functions/id/memoryhub_events/valves")["llm_key"]

    def status(key, method, route):
        form = {
            "model": "cloud",
            "user": ada.id,
            "messages": [{"role": "user", "content": "Hello"}],
        }
        return httpx2.request(
            method, webui.url + route, json=form, headers={"Authorization": f"Bearer {key}"}
        ).status_code

    assert status(llm_key, "POST", "/api/memoryhub/chat/completions") == 200
    assert status(llm_key, "GET", "/api/v1/chats/") == 401
    assert status(llm_key, "POST", "/api/memoryhub/built-in-memories") == 401
    assert status(ada.token, "POST", "/api/memoryhub/built-in-memories") == 401
    assert status(ada.token, "POST", "/api/memoryhub/chat/completions") == 401


def test_an_extraction_never_becomes_a_turn_even_through_the_ordinary_api(hub, provider, ada):
    hub.add(ada, "Call me Captain.", pinned=True)
    ada.chat(OBOE)
    hub.wait_for_turns(ada)
    [extraction] = provider.extractions
    ada.complete("", messages=extraction.body["messages"])
    assert provider.extractions[-1].body["messages"] == extraction.body["messages"]
    hub.settle()
    assert len(hub.sources(ada)) == 1
