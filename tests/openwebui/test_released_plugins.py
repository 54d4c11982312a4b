"""The plugins of release 1 work against today's server, until `connect` replaces them."""

from pathlib import Path

import pytest

from memoryhub.openwebui import bridge
from memoryhub.openwebui.plugin import EVENTS, PLUGINS
from memoryhub.openwebui.session import Session
from tests.openwebui.models import tool_call
from tests.openwebui.test_shared_chats import share
from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

RELEASED = Path(__file__).parents[1] / "releases" / "v1" / "plugins"
SESAME, OBOE, JOB = "I am allergic to sesame.", "I play the oboe.", "I work as a ferry pilot."


def reported_versions(webui):
    llm_key = webui.admin.get(f"{EVENTS.route}/valves")["llm_key"]
    return bridge.round_trip(webui.url, llm_key).get("versions")


def install_released(webui):
    """The same ids, valves and switches as that release's `connect` set, with its code."""
    for plugin in PLUGINS:
        source = (RELEASED / f"{plugin.name}.py").read_text(encoding="utf-8")
        title = source.splitlines()[1].removeprefix("title: ")
        form = {"id": plugin.id, "name": title, "content": source, "meta": {}}
        webui.admin.post(f"{plugin.route}/update", form)
        assert webui.admin.get(plugin.route)["content"] == source
    wait_for(lambda: reported_versions(webui) is None)


@pytest.fixture(scope="module", autouse=True)
def released(connected):
    webui = connected.webui
    install_released(webui)
    yield
    if reported_versions(webui) is None:
        connected.connect()


def test_the_filter_carries_a_fact_to_the_next_chat_and_the_action_opens_it(
    hub, provider, open_app, ada
):
    app = open_app(ada)
    app.chat(SESAME)
    app.wait_for("Saved 1")
    assert provider.extractions, "The events plugin lends the chat's model."
    app.chat("What am I allergic to?")
    assert SESAME in provider.prompt
    with app.page.context.expect_page() as opened:
        app.page.get_by_role("button", name="Open MemoryHub").click()
    opened.value.get_by_text(SESAME).first.wait_for()
    assert opened.value.url == f"{hub.url}/"


def test_the_tools_remember_search_link_and_ask_before_they_erase(hub, provider, ada):
    job = hub.add(ada, JOB)
    provider.say(
        tool_call("remember", content=OBOE), tool_call("search_memory", query="my instrument")
    )
    ada.chat("Go ahead.")
    [oboe] = [memory["id"] for memory in hub.memories(ada) if memory["content"] == OBOE]
    assert oboe in provider.chats[-1].body["messages"][-1]["content"]
    provider.say(
        tool_call("link_memories", first_id=oboe, second_id=job),
        tool_call("forget_memory", memory_id=job),
    )
    ada.chat("Go on.")
    assert "Linked." in provider.prompt
    assert "did not confirm" in provider.prompt


def test_they_get_no_teams_text_and_a_request_to_share_waits_in_review(hub, provider, ada, ben):
    """They know neither who is in a group, nor that a chat is shared."""
    hub.call(ada, "PUT", "person", {"teams": [{"id": "old", "name": "Harbour"}]})
    item = {"content": "The ferry leaves at noon.", "pinned": True}
    hub.call(ada, "POST", "memories", {"layer": "team", "team": "old", "items": [item]})
    chat = ada.chat("Remember for the harbour team that the crane is out of order.")
    share(chat, ben)
    provider.say(tool_call("search_memory", query="When does the ferry leave?"))
    chat.send("When does the ferry leave?")
    assert "weaker_matches" in provider.prompt
    assert "noon" not in str(provider.requests)
    hub.wait_for_turns(ada, 2)
    assert [one["team"] for one in hub.call(ada, "GET", "reviews")["results"]] == ["old"]


def test_the_events_report_a_deleted_chat_and_a_deleted_person(hub, webui, ada):
    hub.choose(ada, forget_with_chat=True)
    job, chat = hub.add(ada, JOB), ada.chat(OBOE)
    hub.wait_for_turns(ada)
    assert hub.contents(ada) == [OBOE, JOB]
    ada.call("DELETE", f"/api/v1/chats/{chat.id}")
    wait_for(lambda: hub.contents(ada) == [JOB])
    webui.admin.call("DELETE", f"/api/v1/users/{ada.id}")
    wait_for(lambda: not hub.sql("SELECT id FROM memories_memory WHERE id = %s", job))


def test_chats_recall_and_search_after_each_step_of_connect(hub, provider, webui, ada):
    hub.add(ada, SESAME)
    hub.add(ada, OBOE, in_profile=False)
    try:
        for step in PLUGINS:
            assert step.install(Session(webui.url, webui.admin.token), {}) == "code updated"
            provider.say(tool_call("search_memory", query="Which instrument do I play?"))
            ada.chat("What am I allergic to?")
            assert SESAME in provider.chats[-2].text, step
            assert OBOE in provider.chats[-1].body["messages"][-1]["content"], step
    finally:
        install_released(webui)


def test_doctor_says_that_they_are_old_and_connect_replaces_them(hub, webui):
    """It comes last, and leaves today's plugins."""
    report = hub.run("doctor", check=False).stdout
    assert f"out of date (version 1.0.0). Run: memoryhub connect {webui.url}" in report
    assert hub.connect().count("code updated\n") == 4
    assert f"{webui.url} can reach MemoryHub." in hub.run("doctor", check=False).stdout
