import json

import pytest

from tests.openwebui.models import ANSWER, tool_call

pytestmark = pytest.mark.e2e

OBOE, JOB = "I play the oboe.", "I work as a ferry pilot."
OURS = {"search_memory", "remember", "link_memories", "forget_memory", "wipe_memory"}


def use(provider, account, name, **arguments):
    """What the tool tells the model."""
    provider.say(tool_call(name, **arguments))
    account.chat("Go ahead.")
    result = provider.chats[-1].body["messages"][-1]
    assert result["role"] == "tool"
    return result["content"]


def test_the_model_can_remember_search_and_link(hub, provider, ada):
    assert "stored" in use(provider, ada, "remember", content=OBOE)
    [oboe], job = hub.memories(ada), hub.add(ada, JOB)
    found = use(provider, ada, "search_memory", query="my instrument")
    assert OBOE in found
    assert oboe["id"] in found
    assert use(provider, ada, "link_memories", first_id=oboe["id"], second_id=job) == "Linked."
    assert hub.sql(
        "SELECT target_id::text FROM memories_link WHERE origin_id = %s", oboe["id"]
    ) == [job]


def test_the_model_cannot_remember_what_is_not_to_be_saved(hub, provider, ada):
    provider.say(tool_call("remember", content=OBOE))
    ada.chat(f"Please don't save this. {OBOE}")
    assert "not be saved" in provider.chats[-1].body["messages"][-1]["content"]
    assert hub.memories(ada) == []


def test_a_search_dates_a_memory_by_when_it_was_last_said(hub, provider, ada):
    for at in ("2024-01-10T12:00:00Z", "2024-06-10T12:00:00Z"):
        hub.add(ada, OBOE, at=at)
    assert '"date": "2024-06-10"' in use(provider, ada, "search_memory", query="my instrument")


def test_the_model_cannot_choose_whose_memory(hub, provider, ada, ben):
    job = hub.add(ben, JOB)
    posing = {
        "person": ben.id,
        "__user__": {"id": ben.id},
        "__metadata__": {"memoryhub": {"person": ben.id}},
    }
    assert use(provider, ada, "search_memory", query="my job", **posing).count("[]") == 2
    assert "no such memory" in use(provider, ada, "forget_memory", memory_id=job, **posing)
    assert hub.contents(ben) == [JOB]
    offered = [
        tool["function"]
        for tool in provider.chats[-1].body["tools"]
        if tool["function"]["name"] in OURS
    ]
    parameters = {name for tool in offered for name in tool["parameters"]["properties"]}
    assert len(offered) == len(OURS)
    assert parameters == {"query", "content", "first_id", "second_id", "memory_id"}


def test_nothing_is_erased_with_nobody_there_to_confirm(hub, provider, ada):
    job = hub.add(ada, JOB)
    assert "did not confirm" in use(provider, ada, "forget_memory", memory_id=job)
    assert "did not confirm" in use(provider, ada, "wipe_memory")
    assert hub.contents(ada) == [JOB]


def test_the_tools_decline_where_memory_is_off(hub, provider, ada):
    ada.switch_memory(False)
    provider.say(tool_call("remember", content=OBOE))
    ada.chat("Go ahead.", tool_ids=["memoryhub_tools"])
    assert "Memory is off in this chat." in provider.prompt
    assert hub.contents(ada) == []


def test_forget_and_wipe_ask_the_person(hub, provider, open_app, ada):
    motto = "My motto is **bold** <b>and</b> [plain](x)."
    hub.add(ada, JOB)
    forget = tool_call("forget_memory", memory_id=hub.add(ada, motto))
    app = open_app(ada)
    for call, shown, button, left in [
        (forget, motto, "Cancel", [JOB, motto]),
        (forget, motto, "Confirm", [JOB]),
        (tool_call("wipe_memory"), "Erase all your memories?", "Confirm", []),
    ]:
        provider.say(call)
        app.start_chat("Go ahead.")
        app.wait_for(shown)
        app.page.get_by_role("button", name=button).click()
        app.wait_for(ANSWER)
        assert hub.contents(ada) == left


def test_a_search_gives_the_speakers_day_an_events_days_and_marks_the_past(hub, provider, ada):
    # In UTC, both were said on the day before.
    hub.add(ada, "I live in Tartu.", at="2024-03-11T09:00:00+13:00")
    hub.add(ada, "I moved to Ghent on 2 June 2024.", at="2024-06-11T09:00:00+13:00")
    hub.sql(
        "UPDATE memories_memory SET status = 'replaced', held_until = now() WHERE content = %s",
        "I live in Tartu.",
    )
    found = json.loads(use(provider, ada, "search_memory", query="Where did I live before?"))
    by_day = {each["date"]: each for each in found["matches"] + found["weaker_matches"]}
    assert by_day["2024-03-11"]["past"] == "This is no longer true."
    assert "past" not in by_day["2024-06-11"]
    assert by_day["2024-06-11"]["event"] == {"from": "2024-06-02", "until": "2024-06-02"}
