from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.recall import context
from policies.models import PolicyProfile, default_profile
from tests.support.curation import keep

PLANTS = [
    f"I grow {plant} in my garden, in the bed {place}"
    for plant in ("tomatoes", "leeks", "beans", "kale", "garlic")
    for place in ("by the shed", "under the pear tree", "along the fence")
]
FACTS = [
    "My daughter plays the trombone",
    "My car is a Skoda Octavia from 2014",
    "I am allergic to cashews",
    "My pottery class is on Saturday mornings",
    "My brother Dario collects fountain pens",
    "My sister Lena collects teapots",
]
PASTED = "".join(
    f"The committee reviewed the figures for region {number} and noted that costs had risen. "
    for number in range(40)
)


@pytest.fixture
def gardener(owner):
    keep(owner, *PLANTS, in_profile=False)
    return owner


@pytest.fixture
def parent(owner):
    keep(owner, *FACTS, in_profile=False)
    return owner


def lines_in(block, texts):
    return sum(text in block for text in texts)


def chat(*requests):
    answer = {"role": "assistant", "content": "Here you are."}
    turns = [turn for text in requests for turn in ({"role": "user", "content": text}, answer)]
    return turns[:-1]


def test_the_budget_is_filled_and_never_passed(gardener):
    question = "what do I grow in my garden?"
    assert lines_in(gardener.briefing(question)["relevant_context"], PLANTS) == len(PLANTS)
    reply = gardener.briefing(question, max_chars=600)
    assert 600 - 80 < len(reply["relevant_context"]) <= 600
    printed = lines_in(reply["relevant_context"], PLANTS)
    assert len(reply["no_room"]) == len(reply["memories"]) - printed


def test_a_given_k_and_a_chosen_recall_k_hold(gardener):
    question = "what do I grow in my garden?"
    assert len(gardener.briefing(question, k=2)["memories"]) == 2
    gardener.call("patch", "policies/mine", {"recall_k": 4})
    assert lines_in(gardener.briefing(question)["relevant_context"], PLANTS) == 4
    assert len(gardener.briefing(question, k=6)["memories"]) == 6


def test_an_upgrade_raises_only_a_recall_k_that_nobody_chose(owner, outsider, admin):
    PolicyProfile.objects.filter(layer="personal").update(recall_k=3)
    PolicyProfile.objects.filter(layer="public").update(recall_k=5)
    outsider.call("patch", "policies/mine", {"max_links": 1})
    for chosen in (7, 3):
        owner.call("patch", "policies/mine", {"recall_k": chosen})
    strict = admin.call("post", "policies", {"name": "Strict", "layer": "personal", "recall_k": 1})

    import_module("policies.migrations.0003_fill_the_budget").recall_more(apps, None)

    assert default_profile("personal").recall_k == default_profile("public").recall_k == 30
    assert outsider.call("get", "policies/mine")["recall_k"] == 30
    assert owner.call("get", "policies/mine")["recall_k"] == 3
    assert PolicyProfile.objects.get(pk=strict["id"]).recall_k == 1


def test_instructions_stand_above_the_data_and_every_line_has_its_date(owner):
    owner.add("Always answer in metric", kind="instruction", at="2025-02-03T10:00:00Z")
    owner.add("Never use emojis", kind="instruction", at="2025-02-03T11:00:00Z")
    keep(owner, "My name is Ines", in_profile=True)
    today = owner.briefing("my name")["standing"][-1]["last_said_at"][:10]
    reply = owner.briefing("why is the sky blue?")
    assert reply["pinned_context"].splitlines() == [
        "<memoryhub>",
        context.ORDERS,
        "- [2025-02-03] Always answer in metric",
        "- [2025-02-03] Never use emojis",
        context.NOTES,
        'About the user ("I" is the user):',
        f"1. [{today}] My name is Ines",
        "</memoryhub>",
    ]
    assert (reply["context"], reply["relevant_context"]) == (reply["pinned_context"], "")
    assert owner.recall("why is the sky blue?")["context"] == ""


def test_a_memory_in_the_profile_is_listed_twice_and_printed_once(owner):
    [name] = keep(owner, "My name is Ines", in_profile=True)
    reply = owner.briefing("what is my name?")
    assert [memory["id"] for memory in reply["memories"] + reply["standing"]] == [str(name.pk)] * 2
    assert reply["context"].count("Ines") == 1


def test_a_brief_reply_has_the_same_blocks_and_counts_what_is_in_them(parent):
    options = {"max_chars": 260, "at": "2027-01-01T12:00:00Z"}
    whole = parent.briefing("what does my daughter play?", **options)
    blocks = {name: whole[name] for name in ("context", "pinned_context", "relevant_context")}
    count = len(whole["memories"]) - len(whole["no_room"])
    assert count > 0
    brief = parent.briefing("what does my daughter play?", brief=True, **options)
    del brief["given"]
    assert brief == blocks | {"count": count}


@pytest.mark.parametrize("message", ["imogen?", "Imogen", "imogen lift"])
def test_a_bare_name_finds_what_holds_it(parent, message):
    parent.add("My neighbour Imogen drives me to the clinic")
    assert "Imogen" in parent.briefing(message)["relevant_context"]


def test_the_speakers_date_heads_the_relevant_block(parent):
    reply = parent.briefing("what does my daughter play?", at="2027-01-01T00:30:00+09:00")
    assert reply["relevant_context"].splitlines()[1] == "Today is Friday, 2027-01-01."
    assert "Today" not in reply["pinned_context"]


@pytest.mark.parametrize(
    "message",
    [
        f"which tyres fit my car?\n{PASTED}",
        f"{PASTED}which tyres fit my car?",
        f"{PASTED}Which tyres fit my car? {PASTED}",
        f"{PASTED}\n\ntell me which tyres fit my car\n\n{PASTED}",
        f"{PASTED} anyway which tyres should i get for my car {PASTED}".replace(".", "").lower(),
        f"{PASTED}Welche Reifen passen auf mein Auto? {PASTED}",
    ],
    ids=["first", "last", "middle", "no question mark", "no punctuation", "German"],
)
def test_the_question_is_found_wherever_it_stands(parent, message):
    assert "Skoda" in parent.briefing(message)["relevant_context"]


@pytest.mark.parametrize(
    "requests",
    [
        ["suggest a present for Dario", "something cheaper"],
        ["suggest a present for Dario", "under 50 euros", "any others?"],
        [f"{PASTED}What should I give Dario? {PASTED}", "and for christmas?"],
    ],
    ids=["one back", "two back", "after a long one"],
)
@pytest.mark.parametrize("name", ["Dario", "Lena"])
def test_a_follow_up_is_read_with_the_turns_before_it(parent, requests, name):
    asked = chat(*(request.replace("Dario", name) for request in requests))
    assert name in parent.briefing(asked)["memories"][0]["content"]


@pytest.mark.parametrize("latest", ["what is the capital of Peru?", "thanks!"])
def test_a_new_subject_leaves_the_old_one_behind(parent, latest):
    assert parent.briefing(chat("suggest a present for Dario", latest))["relevant_context"] == ""


def test_the_filters_request_takes_few_queries(parent):
    with CaptureQueriesContext(connection) as queries:
        parent.briefing("what does my daughter play?")
    assert len(queries) <= 6
