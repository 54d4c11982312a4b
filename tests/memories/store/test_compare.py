"""Differences that the entailment model overlooks must never cost a statement."""

import pytest

from memories.language import speaker
from memories.language.comparing import contrast
from memories.store import gate
from memories.store.candidate import Candidate
from tests.support.curation import questions

CLOSE_BUT_OTHER = [
    ("My email is jo.lee@example.org", "My email is jolee@example.org"),
    ("User's handle is jo-lee.", "you can find me under the handle jo_lee"),
    ("Tôi thích ăn dưa.", "Tôi thích ăn dừa."),
    ("My son is called Rene.", "My son is called René."),
    ("I am engaged to Sam.", "I am married to Sam."),
    ("I need at least 8 hours of sleep.", "I need at most 8 hours of sleep."),
    ("I work up to 30 hours.", "I work 30 hours."),
    ("The report is due by Friday.", "The report is due on Friday."),
    ("User runs 5 miles a day.", "every day i do a run of 5 kilometres"),
    ("My budget is $900.", "My budget is €900."),
    ("User eats fish.", "User eats seafood."),
    ("User speaks Dutch.", "im dutch"),
    ("User is allergic to wasp stings.", "bee stings give me an allergic reaction"),
    ("用户的姐姐是老师。", "我妹妹是老师"),
]


@pytest.mark.parametrize(("old", "new"), CLOSE_BUT_OTHER)
def test_a_small_difference_keeps_both(owner, old, new):
    owner.add(old)
    candidate = Candidate(new, automatic=True)
    [result] = gate.admit(owner.caller, owner.namespace, [candidate])
    assert result.outcome == "stored"
    assert set(owner.contents()) == {old, new}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The ferry takes at least 3 hours.", "The ferry takes at most 3 hours."),
        ("The trail is 5 miles long.", "The length of the trail is 5 kilometres."),
        ("Reports are due at the end of October.", "Reports have to be handed in by 31 October."),
    ],
)
def test_the_public_layer_drops_no_correction(moderator, old, new):
    moderator.add(old, layer="public")
    assert moderator.add(new, layer="public")["outcome"] == "stored"


def test_two_spellings_of_one_address_are_asked_about(owner):
    old, new = "My handle is jo-lee", "My handle is jo_lee"
    owner.add_all([{"content": old}, {"content": new}])
    assert questions(owner) == [("conflict", new, old)]


def test_a_long_fact_from_a_chat_is_not_skipped_for_one_other_word(owner):
    frame = "On weekday mornings before work I take the ferry across the harbour and read {}."
    owner.add(frame.format("novels"))
    candidate = Candidate(frame.format("poems"), automatic=True)
    assert gate.admit(owner.caller, owner.namespace, [candidate])[0].outcome == "stored"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("User's mother has dementia.", "mum suffers from dementia"),
        ("User's twins are six years old.", "our twins are 6"),
        ("User's garden faces north.", "ive got a north facing garden"),
        ("User bought their house in 2007.", "User purchased their house in 2007."),
        ("User takes a 20% commission on sales.", "my cut of each sale is twenty percent"),
    ],
)
def test_a_rewording_merges_however_it_is_typed(owner, old, new):
    owner.add_all([{"content": old}, {"content": new}])
    assert owner.contents() == [new]


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("I weigh 70 kg", "my weight is 70 kilos", False),
        ("I weigh 140 lbs", "my weight is 140 kilos", True),
        ("I live in Valparaíso", "valparaiso is home", False),
        ("My site is jo.example", "jo.example is my site.", False),
        ("My mum is a vet", "my mother works as a vet", False),
    ],
)
def test_another_way_to_write_a_thing_is_no_contrast(first, second, differ):
    assert contrast.differ(first, second) == differ


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("The user studies law.", "I study law."),
        ("User doesn't ski.", "I don't ski."),
        ("User's dog bit the user.", "my dog bit me."),
        ("Kaffee schmeckt dem Nutzer.", "Kaffee schmeckt mir."),
        ("У пользователя есть кот.", "у меня есть кот."),
        ("用户会游泳。", "我会游泳。"),
        ("Users need a username.", "Users need a username."),
    ],
)
def test_user_is_read_as_i(written, said):
    assert speaker.as_i(written) == said
