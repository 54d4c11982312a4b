import uuid
from contextlib import contextmanager

import httpx2
import pytest

from memories.extraction.calling.transport import ONCE_HEADER
from tests.support.llm import fact, facts
from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

OBOE = "I play the oboe."
PIPE = """
import asyncio


class Pipe:
    async def pipe(self, body, __task__=None):
        with open({calls!r}, "a") as calls:
            print(__task__, file=calls)
        if not __task__:
            return "Noted."
        {then}
"""


@contextmanager
def default_params(webui, **params):
    route = "/api/v1/configs/models"
    with webui.changed(route, route, DEFAULT_MODEL_PARAMS=params):
        yield


@pytest.fixture
def add_pipe(webui, tmp_path):
    """Returns its id, and the file in which it notes the task of each call."""
    name, calls = f"pipe_{uuid.uuid4().hex}", tmp_path / "calls"

    def add(then):
        content = PIPE.format(calls=str(calls), then=then)
        form = {"id": name, "name": name, "content": content, "meta": {}}
        webui.admin.post("/api/v1/functions/create", form)
        webui.admin.post(f"/api/v1/functions/id/{name}/toggle")
        webui.add_model(name)
        return name, calls

    yield add
    webui.admin.call("DELETE", f"/api/v1/functions/id/{name}/delete")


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


def test_ollama_runs_the_model_for_us_as_it_did_for_the_chat(hub, webui, ollama, ada):
    own = {"num_ctx": 16384, "think": False, "keep_alive": "2h", "temperature": 1.5, "stop": ["}"]}
    with default_params(webui, num_ctx=8192, num_gpu=20, max_tokens=50, stop=["]"]):
        ada.chat(OBOE, model="local:8b", params=own)
        hub.wait_for_turns(ada)
    [chat], [extraction] = ollama.chats, ollama.extractions
    loaded = {"num_ctx": 16384, "num_gpu": 20}
    assert chat.body["options"].items() >= loaded.items()
    assert extraction.body["options"] == loaded | {"temperature": 0, "num_predict": 1000}
    assert (extraction.body["think"], extraction.body["keep_alive"]) == (False, "2h")


def test_another_ollama_model_gets_the_admins_options_and_room_for_our_prompt(
    hub, webui, ollama, ada
):
    webui.add_model("reader", base_model_id="local:8b", params={"num_gpu": 10})
    choose_model(hub, ada, "reader")
    with default_params(webui, num_ctx=2048, num_gpu=20, think=False):
        ada.chat(OBOE, model="local:8b", params={"num_ctx": 16384})
        hub.wait_for_turns(ada)
    [extraction] = ollama.extractions
    assert extraction.body["options"].items() >= {"num_ctx": 4096, "num_gpu": 10}.items()
    assert extraction.body["think"] is False


def test_a_provider_gets_the_admins_defaults_but_for_those_that_cut_a_reply(
    hub, webui, provider, ada
):
    custom = {"chat_template_kwargs": '{"enable_thinking": false}', "stop": '["}"]'}
    with default_params(webui, temperature=1.5, max_tokens=50, custom_params=custom):
        ada.chat(OBOE)
        hub.wait_for_turns(ada)
    [extraction] = provider.extractions
    assert extraction.body["chat_template_kwargs"] == {"enable_thinking": False}
    assert (extraction.body["temperature"], extraction.body["max_tokens"]) == (0, 1000)
    assert not extraction.body.keys() & {"stop", "metadata", "model_options"}


@pytest.mark.parametrize(
    ("then", "status"),
    [
        (f"return {facts(fact(OBOE, OBOE))!r}", "done"),
        ("return 'Your ticket was filed.'", "failed"),
        ("raise OSError", "failed"),
    ],
    ids=["answers", "does something else", "fails"],
)
def test_a_pipe_is_called_once_more_and_told_of_the_task(hub, add_pipe, ada, then, status):
    pipe, calls = add_pipe(then)
    ada.chat(OBOE, model=pipe)
    hub.wait_for_turns(ada)
    assert hub.sources(ada) == [status]
    assert calls.read_text().split() == ["None", "memory_extraction"]


def test_a_pipe_that_hangs_is_known_for_a_pipe_all_the_same(webui, add_pipe, ada):
    pipe, _ = add_pipe("await asyncio.Event().wait()")
    llm_key = webui.admin.get("/api/v1/functions/id/memoryhub_events/valves")["llm_key"]
    with webui.http.stream(
        "POST",
        "/api/memoryhub/chat/completions",
        json={"model": pipe, "user": ada.id, "messages": [{"role": "user", "content": OBOE}]},
        headers={"Authorization": f"Bearer {llm_key}"},
    ) as reply:
        assert ONCE_HEADER in reply.headers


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
