import pytest

from memories import limits
from memories.imports.readers import conversation
from memories.models import Source
from tests.support.exports import (
    START,
    chatgpt_chat,
    chatgpt_message,
    chatgpt_page,
    chatgpt_zip,
    id_of,
)
from tests.support.importing import bring
from tests.support.reading import chats_in, problems_in, reading, said_in, texts, turns_in

TEXTS = ("I row", "Since when?", "Since May", "Nice")


def test_the_persons_messages_are_turns_with_their_dates_and_the_answers_between():
    said = said_in([chatgpt_chat(*TEXTS)])
    assert [(one.role, one.content, one.at.timestamp() - START) for one in said] == [
        ("user", "I row", 0),
        ("assistant", "Since when?", 60),
        ("user", "Since May", 120),
    ]


@pytest.mark.parametrize(
    ("current", "last"), [(id_of("one", 3), "Since May"), (None, "Since June")]
)
def test_only_the_current_branch_is_read_or_else_the_newest(current, last):
    chat = chatgpt_chat(*TEXTS, current_node=current)
    edited = chatgpt_message("user", "Since June", id="edited", create_time=START + 999)
    chat["mapping"] = {"edited": {"message": edited, "parent": id_of("one", 1)}} | chat["mapping"]
    assert texts(turns_in([chat])) == ["I row", last]


def test_a_loop_among_the_parents_ends():
    chat = chatgpt_chat(*TEXTS)
    chat["mapping"][id_of("one", 0)]["parent"] = id_of("one", 2)
    assert texts(turns_in([chat])) == ["I row", "Since May"]


@pytest.mark.parametrize(
    "message",
    [
        chatgpt_message("system", "Be kind"),
        chatgpt_message("tool", "Model set context updated."),
        chatgpt_message("assistant", "Has a boat", recipient="bio"),
        chatgpt_message("assistant", "They may row", channel="analysis"),
        chatgpt_message("assistant", "print(1)", content_type="code"),
        chatgpt_message("assistant", content={"content_type": "thoughts", "thoughts": [{}]}),
        chatgpt_message(
            "assistant",
            content={"content_type": "model_editable_context", "model_set_context": "Has a boat"},
        ),
        chatgpt_message(
            "user", content={"content_type": "user_editable_context", "user_profile": "A vet"}
        ),
        chatgpt_message("user", "Go on", metadata={"is_visually_hidden_from_conversation": True}),
        chatgpt_message("user", "I am a vet", metadata={"is_user_system_message": True}),
        chatgpt_message("user", "I am a vet", metadata={"shared_conversation_id": "link"}),
        chatgpt_message("user", content=None),
    ],
)
def test_what_neither_said_to_the_other_is_left_out(message):
    assert texts(said_in([chatgpt_chat("I row", message, "I ski")])) == ["I row", "I ski"]


def test_what_was_spoken_or_typed_beside_a_picture_is_read():
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"}
    spoken = {"content_type": "audio_transcription", "text": "I sing", "direction": "in"}
    chat = chatgpt_chat(
        chatgpt_message("user", picture, "My boat", content_type="multimodal_text"),
        "A skiff\ue200cite\ue202turn0search1\ue201.",
        chatgpt_message("user", spoken, content_type="multimodal_text"),
    )
    assert texts(said_in([chat])) == ["My boat", "A skiff.", "I sing"]


def test_each_chat_that_is_left_out_is_named_with_its_reason():
    chats = [chatgpt_chat("I row", is_do_not_remember=True), chatgpt_chat(""), 7]
    assert problems_in(chats) == {
        "Chat 1": 'It is marked "do not remember".',
        "Chat 2": "You said nothing in it.",
        "Chat 3": "It is not a chat.",
    }


def test_a_message_with_no_date_has_that_of_the_one_before_or_of_its_chat():
    undated = chatgpt_message("user", "I row", create_time=None)
    said = turns_in([chatgpt_chat(undated, "Nice", undated)])
    assert [one.at.timestamp() - START for one in said] == [0, 60]


def test_the_page_holds_the_same_turns_as_the_json():
    chats = [chatgpt_chat("I write </script> and ]; a lot"), chatgpt_chat(*TEXTS, name="two")]
    assert said_in(chatgpt_page(chats), "chat.html") == said_in(chats)
    assert reading(chatgpt_page(chats), "pasted").origin == "ChatGPT's chats"


def test_of_a_long_answer_the_ends_are_kept_and_no_half_of_a_word(settings):
    settings.LLM_CONTEXT = 4096
    answer = said_in([chatgpt_chat("I row", "Start " + "rowing " * 2000 + "Where?", "Here")])[1]
    assert set(answer.content.split()) == {"Start", "rowing", "…", "Where?"}
    assert 1200 < len(answer.content) < 1300


def test_a_long_chat_comes_in_parts_and_no_turn_loses_the_answer_before_it(monkeypatch):
    monkeypatch.setattr(conversation, "PART_MESSAGES", 3)
    parts = chats_in([chatgpt_chat(*"abcdefgh")])
    assert [texts(part.messages) for part in parts] == [list("abc"), list("defg")]
    assert len({part.id for part in parts}) == 1


def test_a_chat_that_is_too_large_is_left_out_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ITEM_BYTES", 20_000)
    chats = [chatgpt_chat(*["I row " * 100] * 100), chatgpt_chat("I ski", name="two")]
    assert "too large" in problems_in(chats)["Chat 1"]
    assert texts(turns_in(chats)) == ["I ski"]


def test_next_years_export_repeats_nothing_and_names_no_model(owner, llm):
    bring(owner, chatgpt_zip([chatgpt_chat("I row")]), "export.zip")
    later = [chatgpt_chat("I ski", name="two"), chatgpt_chat(*TEXTS, title="Renamed")]
    bring(owner, chatgpt_zip(later), "export.zip")
    read = [request.turn["latest_message"] for request in llm.requests]
    assert sorted(read) == ["I row", "I ski", "Since May"]
    assert set(Source.objects.values_list("model", "scope")) == {("", "")}
