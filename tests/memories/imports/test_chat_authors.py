"""Of an exported chat, only what the person typed is theirs, with the answers to it."""

import pytest

from memories.errors import RefusedError
from memories.imports import chats
from memories.imports.entry import Hints
from tests.support.importing import bring, chat

TEXTS = ("I row", "Nice", "I am pregnant", "Congratulations", "I ski", "Brr")
OWN = ["I row", "Nice", "I ski", "Brr"]


def with_third_message(changes, **fields):
    item = chat(*TEXTS, **fields)
    item["chat"]["history"]["messages"]["m2"] |= changes
    return item


def said(item, **hints):
    [entry] = chats.read([item], Hints(**hints))
    return entry.problem or [message.content for message in entry.value.messages]


@pytest.mark.parametrize(
    "changes",
    [{"user_id": "bo"}, {"user": {"id": "bo"}}, {"user_id": "ann", "meta": {"internal": True}}],
)
def test_anothers_message_or_a_programs_is_left_out_with_its_answer(changes):
    item = with_third_message(changes, user_id="ann")
    assert said(item) == OWN
    assert said(item, user_id="ann") == OWN


def test_a_guest_can_take_their_own_part():
    item = with_third_message({"user_id": "bo"}, user_id="ann")
    assert said(item, user_id="bo") == ["I am pregnant", "Congratulations"]


def test_a_chat_with_two_authors_and_no_owner_is_not_guessed_at():
    item = with_third_message({"user_id": "bo"})
    for name in ("m0", "m4"):
        item["chat"]["history"]["messages"][name]["user_id"] = "ann"
    with pytest.raises(RefusedError, match="2 people"):
        said(item)
    assert said(item, user_id="ann") == OWN


def test_a_sub_agents_chat_is_left_out_but_not_a_notes():
    assert "sub-agent" in said(chat(*TEXTS, meta={"internal": True, "type": "subagent"}))
    assert said(chat(*TEXTS, meta={"internal": True, "type": "note"})) == list(TEXTS)


def test_an_automations_prompt_is_left_out_but_not_what_the_person_replied():
    item = chat(*TEXTS)
    item["chat"]["meta"] = {"automation_id": "daily"}
    assert said(item) == list(TEXTS[2:])


def test_anothers_words_reach_neither_the_llm_nor_the_memories(owner, llm):
    bring(owner, [with_third_message({"user_id": "bo"}, user_id="ann")])
    assert [request.turn["latest_message"] for request in llm.requests] == ["I row", "I ski"]
    assert "pregnant" not in str(llm.requests)
