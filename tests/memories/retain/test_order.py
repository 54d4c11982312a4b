"""A person's turns take effect in the order said, and only the latest message is a turn."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Source
from tests.support import importing
from tests.support.curation import erase, questions
from tests.support.dump import everything
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

WALNUTS = "I am allergic to walnuts."
FORGET = "Forget that I am allergic to walnuts."


@pytest.fixture
def flaky(llm, settings):
    """Fails once, with a long wait. After that it finds the allergy wherever it is stated."""
    settings.LLM_RETRY_DELAYS = [600]

    def read(request):
        if WALNUTS in request.turn["latest_message"].replace(FORGET, ""):
            return facts(fact("User is allergic to walnuts.", WALNUTS))
        return facts()

    llm.say(Raw(503))
    llm.default = read
    return llm


def wait_it_out():
    Source.objects.filter(attempts__gt=0).update(due_at=timezone.now())
    work()
    assert not Source.objects.exclude(status="done").exists()


@pytest.mark.parametrize(
    "request_", [FORGET, "pls forget my walnut allergy", "Forget about the walnuts"]
)
def test_a_retry_does_not_store_what_was_forgotten_meanwhile(owner, flaky, request_):
    assert owner.say(WALNUTS)["status"] == "queued"
    owner.say(request_)
    wait_it_out()
    assert owner.contents() == []


@pytest.mark.parametrize(
    ("named", "alike"),
    [
        ("I play the oboe in an orchestra.", "I play the oboe."),
        ("My locker is 214.", "My locker is 352."),
    ],
)
def test_a_request_to_forget_that_is_tried_again_takes_nothing_more(owner, flaky, named, alike):
    owner.add(alike)
    owner.add(named)
    assert owner.say(f"Forget that {named}")["status"] == "queued"
    wait_it_out()
    assert owner.contents() == [alike]
    assert owner.call("get", "reviews")["results"] == []


def test_nor_does_it_ask_about_another_once_the_named_one_is_erased(owner, flaky):
    owner.add("My locker is 352.")
    named = owner.add("My locker is 214.")["id"]
    owner.say("Forget that my locker is 214.")
    erase(owner, named)
    wait_it_out()
    assert "My locker is 214" not in everything().replace("my locker", "My locker")


def test_a_later_turn_is_read_after_the_one_that_backed_off(owner, flaky):
    owner.say(WALNUTS)
    assert owner.say("The test says that I can eat nuts after all.")["status"] == "queued"
    flaky.say(flaky.default, facts(fact("", "I can eat nuts after all", action="retire", ids=[1])))
    wait_it_out()
    assert [request.turn["latest_message"][:8] for request in flaky.requests] == [
        "I am all",
        "I am all",
        "The test",
    ]


def test_what_is_asked_for_outright_does_not_wait(owner, flaky):
    owner.add("I keep bees.")
    owner.say(WALNUTS)
    owner.say("Forget that I keep bees. Remember that I row. What a day!")
    assert owner.contents() == ["I row."]


@pytest.mark.parametrize(
    "request_", [FORGET, "Please forget my walnut allergy.", "Forget about the walnuts"]
)
def test_a_failed_turn_loses_the_sentence_and_keeps_the_rest(owner, llm, request_):
    llm.say(Raw(401))
    failed = owner.say(f"I keep bees. {WALNUTS}")
    owner.say(request_)
    assert "walnut" not in everything()
    owner.api.post(f"{failed['status_url']}/retry")
    work()
    assert llm.requests[-1].turn["latest_message"] == "I keep bees."


def test_an_imported_turn_that_still_waits_loses_it_too(owner):
    importing.send(owner, [importing.chat(WALNUTS)])
    importing.running.run_slice(owner.namespace.pk)
    owner.say(FORGET)
    assert "walnut" not in everything()


def test_a_retry_respects_what_the_person_did_about_the_first_attempt(owner, flaky):
    bees = owner.add("I keep bees.")["id"]
    first = owner.say(f"Remember that {WALNUTS} Forget that I keep bees.")
    [stored] = [result["id"] for result in first["results"] if result["outcome"] == "stored"]
    owner.call("delete", f"memories/{stored}")
    owner.call("post", f"memories/{bees}/restore")
    wait_it_out()
    assert owner.contents() == ["I keep bees."]


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}],
        [{"type": "tool_result", "tool_use_id": "1", "content": "42"}],
        "<details>and then",
        "<think>hm</think>",
        " ",
        None,
    ],
)
def test_a_last_message_with_no_words_teaches_nothing(owner, content):
    [result] = owner.say(WALNUTS)["results"]
    erase(owner, result["id"])
    chat = [
        {"role": "user", "content": WALNUTS},
        {"role": "assistant", "content": "Noted."},
        {"role": "user", "content": content},
    ]
    assert owner.say(chat)["status"] == "done"
    assert "walnut" not in everything()


@pytest.mark.parametrize(
    "ahead", [timedelta(seconds=20), timedelta(minutes=2), timedelta(days=999)]
)
def test_a_clock_that_runs_ahead_gets_no_turn_into_a_forgotten_chat(owner, ahead):
    owner.call("post", "forget", {"chat_id": "gone"})
    assert owner.say(WALNUTS, chat_id="gone", at=timezone.now() + ahead)["status"] == "forgotten"
    assert "walnut" not in everything()


@pytest.mark.parametrize(
    "store",
    [
        lambda person, at: person.add(WALNUTS, at=at),
        lambda person, at: person.say(WALNUTS, at=at),
        lambda person, at: importing.bring(person, [{"content": WALNUTS, "at": at}], "a.json"),
    ],
)
def test_a_fact_dated_in_the_future_can_be_forgotten(owner, store):
    store(owner, "2099-01-01T00:00:00Z")
    assert "2099" not in owner.recall("What am I allergic to?")["context"]
    owner.say(FORGET)
    assert owner.contents(status="trashed") == [WALNUTS]


def test_a_turn_dated_in_the_future_does_not_go_after_a_later_one(owner):
    owner.retain(WALNUTS, at="2099-01-01T00:00:00Z")
    owner.say("Forget about the walnuts")
    assert owner.contents() == []


@pytest.mark.parametrize(
    "remove", [erase, lambda person, memory_id: person.call("delete", f"memories/{memory_id}")]
)
def test_a_retry_does_not_bring_back_what_was_removed_by_hand_meanwhile(owner, flaky, remove):
    memory_id = owner.add("User is allergic to walnuts.")["id"]
    owner.say(WALNUTS)
    remove(owner, memory_id)
    wait_it_out()
    assert owner.contents() == []


def test_a_chat_that_is_imported_late_does_not_bring_it_back_either(owner):
    owner.say(WALNUTS)
    importing.send(owner, [importing.chat(WALNUTS)])
    owner.say(FORGET)
    importing.work()
    assert owner.contents() == []


def test_a_retried_request_to_forget_does_not_question_what_was_said_after_it(owner, flaky):
    owner.say("Forget that I keep bees.")
    owner.say("Remember that I keep bees.")
    wait_it_out()
    assert (owner.contents(), questions(owner)) == (["I keep bees."], [])


def test_an_undated_message_of_a_forgotten_chat_is_not_imported(owner):
    owner.call("post", "forget", {"chat_id": "chat-1"})
    chat = importing.chat(WALNUTS)
    del chat["chat"]["history"]["messages"]["m0"]["timestamp"]
    importing.bring(owner, [chat])
    assert "walnut" not in everything()
