"""Taking the assistant's advice is a decision."""

import pytest

from memories.models import SiteSettings
from tests.support.llm import fact, facts

ADVICE = "Good question. For a shop of that size I recommend PostgreSQL. It copes well with growth."
DECISION = "User decided to use PostgreSQL for the shop."


def answering(advice, reply):
    return [
        {"role": "user", "content": "Which should I choose?"},
        {"role": "assistant", "content": advice},
        {"role": "user", "content": reply},
    ]


@pytest.mark.parametrize("quote", ["OK, agreed, let's go with that", "I recommend PostgreSQL"])
def test_an_llm_may_quote_the_assent_or_the_advice(owner, llm, quote):
    llm.say(facts(fact(DECISION, quote, kind="decision")))
    [result] = owner.say(answering(ADVICE, "OK, agreed, let's go with that"))["results"]
    memory = owner.memory(result["id"])
    assert (memory["content"], memory["status"]) == (DECISION, "active")
    assert memory["sources"][0]["quote"] == "OK, agreed, let's go with that"


@pytest.mark.parametrize("quote", ["hmm", "I recommend PostgreSQL"])
def test_advice_that_was_not_taken_is_no_decision(owner, llm, quote):
    llm.say(facts(fact(DECISION, quote, kind="decision")))
    owner.say(answering(ADVICE, "hmm, what else is there"))
    assert owner.contents() == []


@pytest.mark.parametrize(
    ("advice", "reply", "word"),
    [
        (ADVICE, "OK, agreed, let's go with that", "PostgreSQL"),
        ("I'd go with **Caddy** as your proxy.", "yeah ok ill use that one. thx", "Caddy"),
        ("Ich würde dir einen Dacia Jogger empfehlen.", "Gut, den nehmen wir.", "Dacia"),
    ],
)
def test_with_no_llm_the_advice_is_kept_as_a_decision(owner, advice, reply, word):
    [result] = owner.say(answering(advice, reply))["results"]
    memory = owner.memory(result["id"])
    assert (memory["kind"], memory["status"]) == ("decision", "active")
    assert word in memory["content"]


@pytest.mark.parametrize(
    ("advice", "reply"),
    [
        (ADVICE, "ok thanks"),
        (ADVICE, "No, let's not go with that"),
        (ADVICE, "OK, let's go with MySQL"),
        (ADVICE, "Should we go with that?"),
        ("Lima is the capital of Peru.", "OK, agreed"),
        ("I recommend Go for speed. For ease I recommend Python.", "Agreed, let's go with that"),
    ],
)
def test_with_no_llm_anything_less_clear_leaves_nothing(owner, advice, reply):
    assert owner.say(answering(advice, reply))["results"] == []


def test_advice_that_repeats_a_local_only_memory_is_local_only(owner):
    SiteSettings.objects.update(trusted_models=["home"])
    owner.add("I take dolutegravir", local_only=True)
    chat = answering("With dolutegravir, I recommend calcium at night.", "OK, let's go with that")
    [result] = owner.say(chat, model="home")["results"]
    assert owner.memory(result["id"])["local_only"]
