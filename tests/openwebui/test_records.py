"""What the filter and the tools record of each answer."""

import pytest

from tests.openwebui.instance import Chat
from tests.openwebui.models import tool_call
from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

OBOE = "I play the oboe."


def reasons(hub, chat):
    """Of the memories that were recalled for its latest answer."""
    asked = {"answer_id": chat.answer_id, "source_id": f"openwebui:{chat.message['id']}"}
    sections = hub.call(chat.account, "post", "openwebui/panel", asked)["sections"]
    lines = [line for section in sections for line in section["lines"]]
    return {line["text"]: line["note"] for line in lines if line["key"].startswith("given:")}


def test_each_of_two_models_answers_has_its_record(hub, ada):
    hub.add(ada, OBOE, in_profile=False)
    chat = Chat(ada, ["cloud", "cloud"]).send("Which reeds suit my oboe?")
    query = "SELECT answer_id FROM memories_briefing WHERE chat_id = %s"
    wait_for(lambda: len(set(hub.sql(query, chat.id))) == 2)
    assert "shares words" in reasons(hub, chat)[OBOE]


def test_what_the_model_searched_for_is_recorded(hub, provider, ada):
    hub.add(ada, OBOE, in_profile=False)
    provider.say(tool_call("search_memory", query="my instrument"))
    chat = ada.chat("What is 17 times 23?")
    wait_for(lambda: "searched" in reasons(hub, chat).get(OBOE, ""))
