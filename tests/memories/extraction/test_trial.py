import json

import pytest
from django.core.management import CommandError, call_command

from memories import tasks
from memories.curate import llm_trial
from memories.models import Memory, Namespace
from tests.benchmarks import accuracy, capture
from tests.support.llm import Raw, fact, facts


def chat(text, keep=()):
    return {
        "messages": [{"role": "user", "content": text}],
        "at": "2025-01-01T10:00Z",
        "keep": keep,
        "never": [],
    }


def test_scorellm_reports_what_was_kept_dropped_and_let_through(db, llm, tmp_path, capsys):
    chats = [
        chat("I play the oboe", [["oboe"]]),
        chat("I live on a houseboat") | {"why": "a joke"},
        chat("hi"),
    ]
    (tmp_path / "chats.json").write_text(json.dumps(chats))
    llm.say(
        "OK",
        facts(fact("User plays the oboe.", "I play the oboe"), fact("User sings.", "I sing")),
        facts(fact("User lives on a houseboat.", "I live on a houseboat")),
        "Hello!",
    )
    call_command("scorellm", chats=tmp_path / "chats.json", model="other")

    *lines, _, last = capsys.readouterr().out.splitlines()
    assert lines == [
        "Lasting facts kept: 1 of 1",
        "Chats that left junk: 1 of 3",
        "  'User lives on a houseboat.' (a joke)",
        "Held for the person's review: 0",
        "Proposals dropped: 1",
        "  1 × The LLM's quote is not in your message.",
        "Failed calls: 1",
        "  1 × The LLM did not answer in the format asked for.",
    ]
    assert last.startswith("other does about as well as no LLM")
    assert "1 of its calls failed" in last
    assert {request.body["model"] for request in llm.requests} == {"other"}
    assert Namespace.objects.get().is_public


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [
        (accuracy.load("realistic/replies.json"), "does better than no LLM"),
        (dict.fromkeys(accuracy.load("realistic/replies.json"), facts()), "does worse than no LLM"),
    ],
    ids=["strong", "silent"],
)
def test_testing_the_connection_ends_in_a_verdict(admin, llm, replies, verdict):
    llm.default = capture.playing_back(replies)
    assert "It is reading sample chats" in admin.browser.post("/admin/test-llm", follow=True).text
    tasks.try_llm()
    tasks.try_llm()  # As after a double click.
    assert f"scripted {verdict}" in admin.browser.get("/admin/").text
    assert len(llm.requests) == 1 + llm_trial.CHATS
    assert not Memory.objects.exists()


def test_a_trial_counts_on_the_models_record(admin, llm):
    llm.default = facts(fact("User sings.", "I sing bass in a choir"))
    call_command("scorellm", count=4)
    assert "often gives quotes, names or numbers" in admin.browser.get("/admin/").text


def test_what_the_gate_would_reject_is_not_counted_as_junk(db, llm, tmp_path, capsys):
    (tmp_path / "chats.json").write_text(
        json.dumps([chat("Remember my password: dummy-pass-not-real")])
    )
    llm.say("OK", facts())
    call_command("scorellm", chats=tmp_path / "chats.json")
    assert "Chats that left junk: 0 of 1" in capsys.readouterr().out


def test_scorellm_stops_at_an_llm_that_does_not_answer(db, llm):
    llm.default = Raw(401)
    with pytest.raises(CommandError, match="Check its key"):
        call_command("scorellm")


def test_scorellm_needs_an_llm(db):
    with pytest.raises(CommandError, match="Name the LLM"):
        call_command("scorellm")
