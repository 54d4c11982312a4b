"""A model's record decides how far it is believed."""

import pytest

from memories.extraction import endpoints
from memories.extraction.llm import record
from memories.models import Review, TrackRecord
from tests.support.llm import fact, facts

TOAST = fact("User had toast this morning.", "Had toast this morning")
SESAME = fact("User is allergic to sesame.", "I'm allergic to sesame")
INVENTED = fact("User is a pilot.", "I fly jumbo jets")


def is_doubted():
    return record.of(endpoints.for_site()).is_doubted


@pytest.fixture
def poor(outsider, llm):
    for _ in range(3):
        llm.say(facts(INVENTED))
        outsider.say("What is the capital of Peru?")
    return llm


def test_one_slip_is_forgiven(owner, llm):
    llm.say(facts(INVENTED), facts(TOAST))
    owner.say("What is the capital of Peru?")
    owner.say("Had toast this morning.")
    assert owner.contents() == [TOAST["content"]]


@pytest.mark.parametrize(
    ("says", "proposal", "slips"),
    [
        ("I'm allergic to sesame", SESAME, 0),
        ("I'm allergic to sesame", INVENTED, 1),
        (
            "I'm allergic to sesame",
            SESAME | {"content": "User's son Tom is allergic to sesame."},
            1,
        ),
        ("I'm allergic to sesame", SESAME | {"action": "replace", "ids": ["7"]}, 1),
        ("I'm allergic to sesame", SESAME | {"action": "replace", "ids": []}, 1),
        ("Translate this:\n```\nI'm allergic to sesame\n```", SESAME, 1),
    ],
)
def test_what_counts_against_a_model(owner, llm, says, proposal, slips):
    llm.say(facts(proposal))
    owner.say(says)
    assert record.of(endpoints.for_site()).slips == slips


def test_a_poor_model_is_checked_and_nobody_is_asked(owner, poor):
    poor.say(facts(TOAST, SESAME))
    owner.say("Had toast this morning. I'm allergic to sesame.")
    assert (owner.contents(), owner.contents(status="pending")) == ([SESAME["content"]], [])


def test_what_a_poor_model_misses_is_found_without_it(owner, poor):
    poor.say(facts(SESAME))
    owner.say("I'm allergic to sesame. I work as a midwife.")
    assert set(owner.contents()) == {SESAME["content"], "I work as a midwife."}


@pytest.mark.parametrize("action", ["replace", "merge", "retire"])
def test_a_poor_model_takes_nothing_away(owner, poor, action):
    owner.add("User is allergic to penicillin.")
    poor.say(facts(SESAME | {"action": action, "ids": ["1"]}))
    owner.say("I'm allergic to sesame")
    assert "User is allergic to penicillin." in owner.contents()


def test_a_poor_model_can_raise_a_real_conflict(owner, poor):
    owner.add("User smokes.")
    poor.say(facts(fact("", "I don't smoke any more", action="retire", ids=["1"])))
    owner.say("I don't smoke any more")
    assert Review.objects.filter(kind="retire").count() == 1


def test_sound_answers_win_trust_back_and_empty_ones_do_not(owner, poor):
    for _ in range(20):
        owner.say("Hello")
    assert is_doubted()
    poor.default = facts(SESAME)
    for _ in range(20):
        owner.say("I'm allergic to sesame")
    assert not is_doubted()


def test_each_model_has_its_own_record(poor, settings):
    assert is_doubted()
    settings.LLM_MODEL = "another"
    assert not is_doubted()


def test_the_record_does_not_name_a_persons_own_model(db):
    record.open_for(endpoints.Connection("https://mine.example/v1", "mine", personal=True))
    assert TrackRecord.objects.get().model == ""


def test_a_poor_models_merge_copies_nothing_from_the_other_memory(owner, poor):
    owner.add("User is allergic to penicillin.")
    merged = "User is allergic to penicillin and sesame."
    poor.say(facts(SESAME | {"content": merged, "action": "merge", "ids": ["1"]}))
    owner.say("I'm allergic to sesame")
    assert set(owner.contents()) == {"User is allergic to penicillin.", "I'm allergic to sesame"}
