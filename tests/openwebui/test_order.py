"""One person's turns reach MemoryHub in the order said."""

import threading

import pytest

from tests.openwebui.instance import Chat
from tests.openwebui.models import ANSWER
from tests.support.server import free_port, wait_for

pytestmark = pytest.mark.e2e

WALNUTS, FORGET = "I am allergic to walnuts.", "Forget that I am allergic to walnuts."
ARRIVALS = "SELECT chat_id FROM memories_source WHERE chat_id = ANY(%s) ORDER BY created_at"


def arrivals(hub, *chats):
    return hub.sql(ARRIVALS, [chat.id for chat in chats])


def test_a_turn_does_not_overtake_those_that_waited_out_an_outage(hub, webui, ada):
    with webui.valves(url=f"http://127.0.0.1:{free_port()}"):
        chats = [ada.chat(WALNUTS), ada.chat("Hello"), ada.chat("Hello again")]
    chats.append(ada.chat(FORGET))
    hub.wait_for_turns(ada, 4)
    assert arrivals(hub, *chats) == [chat.id for chat in chats]
    assert hub.contents(ada) == []


def test_a_turn_does_not_overtake_one_whose_answer_is_slow(hub, provider, ada):
    finish = threading.Event()
    provider.say(lambda request: finish.wait(120) and ANSWER)
    slow = Chat(ada).send(WALNUTS, wait=False)
    try:
        wait_for(lambda: provider.chats)
        quick = ada.chat(FORGET)
        wait_for(lambda: arrivals(hub, quick))
    finally:
        finish.set()
    hub.wait_for_turns(ada, 2)
    assert arrivals(hub, slow, quick) == [slow.id, quick.id]
    assert hub.contents(ada) == []
