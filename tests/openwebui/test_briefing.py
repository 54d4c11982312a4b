"""What the model behind Open WebUI is told of the person: instructions, profile and dates."""

import uuid
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from memories.recall import context
from tests.openwebui.instance import Chat
from tests.openwebui.models import tool_call

pytestmark = pytest.mark.e2e

METRIC = "Always answer in metric units."
NAME, JOB = "My name is Ada Lindqvist.", "I work as a ferry pilot."
OBOE = "I play the oboe."
UNRELATED = "How tall is the Eiffel Tower?"


def system_message(request):
    first = request.body["messages"][0]
    return first["content"] if first["role"] == "system" else ""


def last_message(request):
    return request.body["messages"][-1]["content"]


def introduce(hub, account):
    hub.add(account, METRIC, kind="instruction")
    hub.add(account, NAME)
    hub.add(account, JOB)


def far_zone():
    """One in which it is now another day than in UTC."""
    is_morning = datetime.now(ZoneInfo("UTC")).hour < 11
    return ZoneInfo("Etc/GMT+12" if is_morning else "Pacific/Kiritimati")


def test_an_instruction_said_in_one_chat_is_given_in_the_next_to_that_person_alone(
    hub, provider, open_app, ada, ben
):
    app = open_app(ada)
    app.chat("From now on, always answer in metric units.")
    app.wait_for("Saved 1")
    [instruction] = hub.memories(ada)
    assert instruction["kind"] == "instruction"

    app.chat(UNRELATED)
    system = system_message(provider.chats[-1])
    assert system.index(context.ORDERS) < system.index(instruction["content"])
    assert last_message(provider.chats[-1]) == UNRELATED

    ben.chat(UNRELATED)
    assert "metric" not in provider.prompt


def test_a_bio_gets_the_name_and_the_job_that_were_said_in_other_chats(hub, provider, ada, ben):
    ada.chat("I am called Ada Lindqvist.")
    ada.chat(JOB)
    hub.wait_for_turns(ada, 2)
    ada.chat("Write my bio")
    system = system_message(provider.chats[-1])
    assert "Ada Lindqvist" in system
    assert JOB in system
    assert provider.prompt.count(JOB) == 1

    ben.chat("Write my bio")
    assert "<memoryhub>" not in provider.prompt


def test_the_system_message_stays_the_same_whatever_is_asked_or_learnt(hub, provider, ada):
    introduce(hub, ada)
    hub.add(ada, "The spare key is under the blue flowerpot.", in_profile=False)
    chat = ada.chat(UNRELATED)
    assert chat.statuses == []
    chat.send("What is my job?").send("Where did I leave the spare key?")
    assert "flowerpot" in last_message(provider.chats[-1])
    provider.say(tool_call("get_current_timestamp"))
    chat.regenerate()
    ada.chat("Hello")
    [system] = {system_message(request) for request in provider.chats}
    assert all(content in system for content in (METRIC, NAME, JOB))
    assert [request.text.count(METRIC) for request in provider.chats] == [1] * 6
    assert [request.text.count(JOB) for request in provider.chats] == [1] * 6
    assert "metric" not in str(chat.saved)


def test_next_week_is_counted_from_the_persons_today(hub, provider, ada, ben):
    zone = far_zone()
    ada.post("/api/v1/auths/update/timezone", {"timezone": zone.key})
    now = datetime.now(zone)
    soon, later = now + timedelta(days=7), now + timedelta(days=70)
    dentist = f"I see the dentist on {soon.day} {soon:%B %Y}."
    hub.add(ada, f"I fly to Lisbon on {later.day} {later:%B %Y}.")
    hub.add(ada, dentist)
    chat = Chat(ada)
    # Answered again long after it was sent, it still gets the true date.
    chat.message = {
        "id": str(uuid.uuid4()),
        "parentId": None,
        "role": "user",
        "content": "What's on next week?",
        "timestamp": 1710100800,
    }
    chat.regenerate()
    block = last_message(provider.chats[-1])
    heading, _, lines = block.partition("\n1. ")
    assert any(f"{moment:%F}" in heading for moment in (now, datetime.now(zone)))
    assert dentist in lines.splitlines()[0]

    ben.chat("What's on next week?")
    assert "<memoryhub>" not in provider.prompt


def test_a_follow_up_is_read_with_the_question_before_it(hub, provider, ada):
    hub.add(ada, "I can't stand coriander.", in_profile=False)
    ada.chat("What should I cook for dinner on Friday?").send("And for Saturday?")
    assert "coriander" in last_message(provider.chats[-1])


def test_a_program_is_briefed_and_the_briefing_teaches_nothing(hub, provider, ada):
    introduce(hub, ada)
    ada.complete(UNRELATED)
    block = system_message(provider.chats[-1]).strip()
    assert METRIC in block
    hub.wait_for_turns(ada)
    hub.call(ada, "POST", "wipe", {"layer": "personal", "confirm": True})
    before = len(hub.sources(ada))
    ada.chat(f"{block}\n\n{OBOE}")
    hub.wait_for_turns(ada, before + 1)
    assert hub.contents(ada) == [OBOE]
    assert not any("metric" in request.text for request in provider.extractions)


def test_no_briefing_goes_where_memory_is_off(hub, provider, webui, open_app, ada, ben):
    introduce(hub, ada)
    open_app(ada).chat(UNRELATED, "&temporary-chat=true")
    folder = ada.add_folder("Ours")
    ada.post(f"/api/v1/folders/{folder}/access/update", {"access_grants": ben.grants()})
    ada.chat(UNRELATED, folder_id=folder)
    ada.complete(UNRELATED, features={"memory": False})
    with webui.valves(layers="public"):
        ada.chat(UNRELATED)
    hub.choose(ada, recall=False)
    assert ada.chat(UNRELATED).statuses == []
    assert len(provider.chats) == 5
    assert not any("metric" in each.text or "ferry" in each.text for each in provider.chats)


def test_the_status_line_counts_no_memory_that_there_was_no_room_for(hub, provider, ada):
    hub.add(ada, OBOE * 200, pinned=True)
    assert ada.chat(UNRELATED).statuses == []
    assert "oboe" not in provider.prompt
