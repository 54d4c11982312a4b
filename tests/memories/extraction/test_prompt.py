"""What the LLM is shown."""

import pytest

from memories.extraction.calling.options import MAX_TOKENS
from memories.extraction.llm import fitting, prompt
from memories.models import Namespace, SiteSettings

FILLER = "The committee then reviewed the quarterly figures and noted them. "


def test_the_llm_sees_a_few_messages_and_the_nearest_memories(owner, outsider, llm):
    owner.add("I live in Tartu")
    owner.add("The build server runs on Debian")
    outsider.add("I live in Lyon")
    chat = [
        {"role": role, "content": f"message {n}"}
        for n, role in enumerate(["user", "assistant"] * 4)
    ]
    system = {"role": "system", "content": "You are Pip"}
    owner.say([system, *chat, {"role": "user", "content": "I live in Ghent"}])

    turn = llm.requests[0].turn
    assert turn["latest_message"] == "I live in Ghent"
    assert [message["content"] for message in turn["earlier_messages"]] == [
        f"message {n}" for n in range(4, 8)
    ]
    assert [memory["content"] for memory in turn["known_memories"]] == ["I live in Tartu"]


@pytest.mark.parametrize(("trusted", "shown"), [(["scripted"], 1), ([], 0)])
def test_only_a_trusted_llm_sees_local_only_memories(owner, llm, trusted, shown):
    SiteSettings.objects.update(trusted_models=trusted)
    owner.add("I take sertraline", local_only=True)
    owner.say("I take sertraline in the morning")
    assert len(llm.requests[0].turn["known_memories"]) == shown


def test_each_subject_of_a_long_message_brings_its_own_memory(owner, llm):
    dishes = ["risotto", "ramen", "paella", "curry", "lasagne", "tacos", "pho", "pizza", "soup"]
    owner.add_all([{"content": f"I like to cook {dish}", "verbatim": True} for dish in dishes])
    owner.add("I drive a Skoda Fabia")
    owner.add("My dentist is Dr Okafor")
    cooking = "What could I cook tonight? I like to cook something warm. " * 6
    owner.say(f"{cooking}Sold the skoda btw, and okafor retired so i need someone new.")
    shown = {memory["content"] for memory in llm.requests[0].turn["known_memories"]}
    assert {"I drive a Skoda Fabia", "My dentist is Dr Okafor"} <= shown


@pytest.mark.parametrize("filler", [FILLER, "委员会随后审查了季度数据。", "0x1f, 0x2e; "])
def test_a_long_turn_fits_a_small_context_and_keeps_the_persons_own_words(owner, llm, filler):
    Namespace.objects.update(never_remember=[f"the affairs of cousin {n}" for n in range(40)])
    owner.add(f"The committee's minutes say: {FILLER * 100}")
    padding = filler * 100
    chat = [{"role": role, "content": padding} for role in ["user", "assistant"] * 2]
    owner.say([*chat, {"role": "user", "content": f"{padding}\nI live in Ghent.\n{padding}"}])

    [request] = llm.requests
    size = prompt.FIXED_TOKENS + fitting.tokens(request.body["messages"][-1]["content"])
    assert size + MAX_TOKENS <= 4096
    assert "I live in Ghent." in request.turn["latest_message"]


def test_a_larger_context_is_used(owner, llm, settings):
    settings.LLM_CONTEXT = 32_000
    said = (FILLER * 60).strip()
    owner.say(said)
    assert llm.requests[0].turn["latest_message"] == said


def test_all_but_the_turn_is_the_same_for_everyone(owner, outsider, llm):
    owner.say("I live in Tartu")
    outsider.say("I play the oboe")
    first, second = (request.body["messages"] for request in llm.requests)
    assert first[:-1] == second[:-1]
