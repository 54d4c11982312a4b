import pytest

pytestmark = pytest.mark.e2e


def test_what_is_said_in_one_chat_is_known_in_the_next_to_that_person_until_forgotten(
    hub, provider, open_app, ada, ben
):
    question = "What am I allergic to?"
    adas, bens = open_app(ada), open_app(ben)
    adas.chat("I am allergic to sesame.")
    adas.wait_for("Saved 1")

    adas.chat(question)
    assert "I am allergic to sesame." in provider.prompt
    adas.wait_for("Recalled 1 memory")

    bens.chat(question)
    assert "sesame" not in provider.prompt

    hub.call(ada, "POST", "forget", {"memory_ids": [memory["id"] for memory in hub.memories(ada)]})
    for app in (adas, bens):
        app.chat(question)
        assert "sesame" not in provider.prompt

    hub.stop()
    try:
        adas.chat("Are you still there?")
        adas.wait_for("Memory is unavailable")
    finally:
        hub.start()
    assert provider.chats[-1].body["messages"][-1]["content"] == "Are you still there?"
    # What was said meanwhile arrives late, but it arrives.
    hub.wait_for_turns(ada, 4)
    hub.wait_for_turns(ben, 2)
