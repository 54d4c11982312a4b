"""Files that are nearly, but not quite, in the shape that their reader knows best."""

import json

import pytest

from memories.errors import RefusedError
from memories.models import Memory
from policies.models import INSTRUCTION, PolicyProfile
from tests.memories.imports.test_files import contents, problems, read
from tests.support.importing import bring, chat, send, work

SAID = "I keep bees."
CHATGPT = {
    "current_node": "a",
    "mapping": {
        "a": {
            "message": {
                "author": {"role": "user"},
                "recipient": "all",
                "content": {"content_type": "text", "parts": [SAID]},
            }
        }
    },
}
CLAUDE = {"chat_messages": [{"sender": "human", "content": [{"type": "text", "text": SAID}]}]}
GEMINI = {"header": "Gemini Apps", "title": f"Prompted {SAID}", "time": "2024-03-10T12:00:00Z"}


@pytest.mark.parametrize(
    "pasted",
    [
        "Sure, here you go:\n```\nkeeps bees\nrows on Sundays\n```\nAnything else?",
        "First part:\n```\n[2024-01-02] - keeps bees\n```\nThe rest:\n```\n- rows on Sundays\n```",
        "Here is the export.\n```\nkeeps bees\nrows on Sundays\n```\n- Nothing else is stored.",
    ],
)
def test_an_answers_blocks_are_its_list(pasted):
    assert contents(pasted) == ["keeps bees", "rows on Sundays"]


@pytest.mark.parametrize("above", ["Notes:", "Here is what I know:\n- Rows on Sundays"])
def test_a_command_among_notes_is_no_list(above):
    assert "Keeps bees" in contents(f"{above}\n```\nmake hives\nmake honey\n```\n- Keeps bees")[-1]


def test_fields_that_are_not_filled_in_stay_out():
    notes = "- **Town:** [Your town]\n- Diet: _(not set)_\n- Pet: —\n- Stack: [Go, Elm]\n- Car: no"

    assert contents(notes, "USER.md") == ["Stack: [Go, Elm]", "Car: no"]
    assert list(problems(notes, "USER.md")) == ["Line 1", "Line 2", "Line 3"]


@pytest.mark.parametrize("item", [CHATGPT, CLAUDE, GEMINI, chat(SAID)])
def test_keywords_may_be_in_capitals(item):
    text = json.dumps([item])
    for keyword in (': "user"', ': "human"', ': "text"', ': "all"', "Prompted"):
        text = text.replace(keyword, keyword.upper())

    [entry] = read(text, "conversations.json")

    assert [(said.role, said.content) for said in entry.value.messages] == [("user", SAID)]


def test_a_faqs_question_may_be_called_a_query():
    assert contents("query,response\nWhen?,At six.", "faq.csv") == ["Q: When?\nA: At six."]


def test_a_transcript_and_a_program_are_refused():
    turns = [{"role": "user", "content": SAID}, {"role": "assistant", "content": "Buy a veil."}]

    with pytest.raises(RefusedError, match="a chat of no known shape"):
        read(turns, "messages.json")
    with pytest.raises(RefusedError, match="source code"):
        read("hives = 3\n", "bees.py")
    assert len(contents([{"role": turn["role"], "memory": SAID} for turn in turns])) == 2


def test_without_the_kind_a_marked_instruction_is_an_ordinary_memory(owner):
    bring(owner, SAID)
    for policy in PolicyProfile.objects.all():
        kinds = [kind for kind in policy.allowed_kinds if kind != INSTRUCTION]
        PolicyProfile.objects.filter(pk=policy.pk).update(allowed_kinds=kinds)

    job = send(owner, "# Instructions\n- Always answer in metric", "CLAUDE.md", preview=True)
    owner.call("post", f"imports/{job['id']}/start", status=202)
    work()

    assert job["instructions"] == []
    assert not Memory.objects.get(content="Always answer in metric").is_instruction


def test_two_fields_with_one_value_are_two_memories(owner):
    fields = ["Name: Ines", "What to call them: Ines", "Home town: Faro", "Place of birth: Faro"]

    bring(owner, "\n".join(f"- {field}" for field in fields), "USER.md")

    active = Memory.objects.filter(status="active")
    assert set(active.values_list("content", flat=True)) == set(fields)
