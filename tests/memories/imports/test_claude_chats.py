import pytest

from memories.errors import RefusedError
from tests.support.exports import CLAUDE_ROOT, START, claude_chat, id_of, iso
from tests.support.reading import problems_in, said_in, texts, turns_in

TEXTS = ("I row", "Since when?", "Since May", "Nice")


def with_an_edit(parent, **fields):
    chat = claude_chat(*TEXTS, **fields)
    [edited] = claude_chat("Since June", name="edit")["chat_messages"]
    edited |= {"parent_message_uuid": parent, "created_at": iso(START + 999)}
    chat["chat_messages"].insert(3, edited)
    return [chat]


def test_turns_have_their_dates_and_lasting_ids():
    assert [(one.id, one.at.timestamp(), one.model) for one in turns_in([claude_chat(*TEXTS)])] == [
        (f"claude:{id_of('one', 0)}", START, ""),
        (f"claude:{id_of('one', 2)}", START + 120, ""),
    ]


def test_the_branch_that_was_written_in_last_is_read_unless_the_file_names_one():
    assert texts(turns_in(with_an_edit(id_of("one", 1)))) == ["I row", "Since June"]
    assert texts(turns_in(with_an_edit(CLAUDE_ROOT))) == ["Since June"]
    named = with_an_edit(id_of("one", 1), current_leaf_message_uuid=id_of("one", 3))
    assert texts(turns_in(named)) == ["I row", "Since May"]


def test_an_older_export_has_neither_parents_nor_blocks():
    chat = claude_chat(*TEXTS)
    for message in chat["chat_messages"]:
        del message["parent_message_uuid"], message["content"]
    assert texts(said_in([chat])) == list(TEXTS[:3])


def test_attachments_reasoning_and_tools_are_nobodys_words():
    chat = claude_chat("Read this", "", "Thanks")
    asked, answer, _ = chat["chat_messages"]
    asked["attachments"] = [{"file_name": "cv.txt", "extracted_content": "I am a vet"}]
    answer["text"] = "A vet, it seems. Done."
    answer["content"] = [
        {"type": "thinking", "thinking": "A vet, it seems."},
        {"type": "tool_result", "content": [{"type": "text", "text": "A page"}]},
        {"type": "text", "text": "Done."},
    ]
    assert texts(said_in([chat])) == ["Read this", "Done.", "Thanks"]


def test_an_empty_or_an_incognito_chat_is_left_out():
    assert problems_in([claude_chat(), claude_chat("I row", is_temporary=True)]) == {
        "Chat 1": "You said nothing in it.",
        "Chat 2": "It is an incognito chat.",
    }


def test_an_organisations_export_does_not_become_one_persons():
    chats = [claude_chat("I row", account="ann"), claude_chat("I ski", name="two", account="bo")]
    with pytest.raises(RefusedError, match=r"2 people.*'ann', 'bo'"):
        turns_in(chats)
    assert texts(turns_in(chats, user_id="bo")) == ["I ski"]
