import json

import pytest

from memories.curate import editing
from memories.models import Endpoint, Namespace, Review
from tests.support.dump import everything
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

SESAME = fact("User is allergic to sesame.", "I'm allergic to sesame")
OBOE = fact("User plays the oboe.", "I play the oboe")


def replacing(content, quote):
    return facts(fact(content, quote, action="replace", ids=["1"]))


def test_one_call_gives_a_whole_memory(owner, llm):
    said = "I'm on crutches until 20 June"
    details = {"title": "Crutches", "tags": ["Health", "travel"], "expires": "2099-06-20"}
    llm.say(facts(fact("User is on crutches until 2099-06-20.", said, **details)))
    [result] = owner.say(f"{said}, so plan around that.", at="2099-05-01T09:00:00Z")["results"]

    memory = owner.memory(result["id"])
    assert (memory["status"], memory["title"], memory["tags"]) == (
        "active",
        "Crutches",
        ["health", "travel"],
    )
    assert memory["expires_at"].startswith("2099-06-20T23:59")
    assert memory["sources"][0]["quote"] == said
    [request] = llm.requests
    assert request.body["response_format"]["type"] == "json_schema"
    assert request.headers["authorization"] == "Bearer site-key"


def test_a_quote_with_no_content_is_judged_as_with_no_llm(owner, llm):
    llm.say(facts(fact("", "I'm allergic to mustard"), fact("", "Had toast this morning")))
    job = owner.say("Had toast this morning. I'm allergic to mustard. I live in Tartu.")
    assert (job["status"], owner.contents()) == ("done", ["I'm allergic to mustard."])
    assert sorted(result["outcome"] for result in job["results"]) == ["rejected", "stored"]


def test_a_fact_needs_the_users_own_words(owner, llm):
    llm.say(
        facts(
            fact("User is a ship's cook.", "You are Pip, a ship's cook."),
            fact("User is an engineer.", "You seem to be an engineer!"),
            fact("User is an engineer.", "hi"),
            fact("User is an engineer.", ""),
        )
    )
    chat = [
        {"role": "system", "content": "You are Pip, a ship's cook."},
        {"role": "user", "content": "hi"},
        {"role": "assistant", "content": "You seem to be an engineer!"},
    ]
    assert [result["outcome"] for result in owner.say(chat)["results"]] == ["rejected"] * 4


@pytest.mark.parametrize(
    ("said", "content"),
    [("I have two cats", "User has 3 cats."), ("I work at a bank", "User works at Barclays.")],
)
def test_the_persons_own_words_stand_in_for_an_invention(owner, llm, said, content):
    llm.say(facts(fact(content, said)))
    owner.say(said)
    assert owner.contents() == [said]


def test_a_merge_that_invents_leaves_the_known_memory_alone(owner, llm):
    owner.add("User has a dog named Bruno.")
    merged = fact("User's dog Bruno is 7.", "Bruno is getting old", action="merge", ids=["1"])
    llm.say(facts(merged))
    owner.say("Bruno is getting old")
    assert set(owner.contents()) == {"User has a dog named Bruno.", "Bruno is getting old"}


@pytest.mark.parametrize(
    ("said", "quote", "content"),
    [
        (
            "is tahini ok w a sesame alergy? asking for me",
            "sesame allergy",
            "User is allergic to sesame.",
        ),
        (
            "we keep 30 hives, which smoker",
            "we keep 30 hives",
            "User is a beekeeper with 30 hives.",
        ),
        ("mam dwa psy, jaka karma", "mam dwa psy", "User has 2 dogs."),
    ],
)
def test_the_llms_reading_is_not_overruled(owner, llm, said, quote, content):
    llm.say(facts(fact(content, quote)))
    owner.say(said)
    assert owner.contents() == [content]


def test_a_short_answer_takes_its_meaning_from_the_question(owner, llm):
    llm.say(facts(fact("User is vegetarian.", "yep")))
    question = {"role": "assistant", "content": "Are you vegetarian?"}
    owner.say([question, {"role": "user", "content": "yep"}])
    assert owner.contents() == ["User is vegetarian."]


@pytest.mark.parametrize(
    "lead_in", ["Translate into French: ", "Help me reply to this email from my landlord:\n\n"]
)
def test_pasted_text_is_not_about_the_person(owner, llm, lead_in):
    llm.say(facts(fact("User is a doctor.", "I am a doctor")))
    [result] = owner.say(f"{lead_in}I am a doctor and I work nights.")["results"]
    assert result["outcome"] == "rejected"


@pytest.mark.parametrize(
    "said",
    [
        "I am also allergic to latex",
        "im allergic to latex too",
        "Ich bin auch gegen Latex allergisch",
    ],
)
def test_what_is_said_to_hold_as_well_replaces_nothing(owner, llm, said):
    owner.add("User is allergic to penicillin.")
    llm.say(replacing("User is allergic to latex.", said))
    owner.say(said)
    assert len(llm.requests[0].turn["known_memories"]) == 1
    assert len(owner.contents()) == 2


def test_an_echoed_memory_gains_no_source(owner, llm):
    memory = owner.add("User is allergic to sesame.", pinned=True)["id"]
    llm.default = facts(fact("User is allergic to sesame.", "allergic to sesame"))
    for _ in range(20):
        injected = {"role": "user", "content": f"{owner.recall('ok')['context']}\nok"}
        owner.say([{"role": "assistant", "content": "You are allergic to sesame."}, injected])
    assert owner.contents() == ["User is allergic to sesame."]
    assert len(owner.memory(memory)["sources"]) == 1


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "out of order"])
def test_the_later_fact_replaces_the_earlier(owner, llm, order):
    turns = [
        ("I live in Tartu", "User lives in Tartu.", "2024-01-01T10:00:00Z"),
        ("I've moved to Ghent", "User has moved to Ghent.", "2025-01-01T10:00:00Z"),
    ]
    for said, content, at in turns[::order]:
        llm.say(replacing(content, said))
        owner.say(said, at=at)
    assert owner.recalled("where do I live?") == ["User has moved to Ghent."]
    assert owner.contents(status="replaced") == ["User lives in Tartu."]


def test_a_change_of_mind_leaves_one_memory(owner, llm):
    owner.add("User loves olives.")
    llm.say(replacing("User can't stand olives.", "I can't stand olives"))
    assert owner.say("Actually I can't stand olives")["results"][0]["outcome"] == "replaced"
    assert owner.contents() == ["User can't stand olives."]


def test_a_change_of_mind_within_a_message_leaves_one_memory(owner, llm):
    llm.say(
        facts(
            fact("User loves oranges.", "I love oranges"),
            fact("User hates oranges.", "I hate oranges"),
        )
    )
    owner.say("I love oranges … actually I hate oranges")
    assert owner.contents() == ["User hates oranges."]


def test_a_merge_unites_tags_and_sources(owner, llm):
    owner.add("User has a dog named Bruno.", tags=["pets"])
    both = fact(
        "User has a beagle named Bruno.",
        "Bruno is a beagle",
        action="merge",
        ids=["1"],
        tags=["dog"],
    )
    llm.say(facts(both))
    memory = owner.memory(owner.say("Bruno is a beagle")["results"][0]["id"])
    assert owner.contents() == ["User has a beagle named Bruno."]
    assert (memory["tags"], len(memory["sources"])) == (["dog", "pets"], 2)


def test_what_has_ended_goes_to_the_trash(owner, llm):
    owner.add("User smokes.")
    llm.say(facts(fact("", "I don't smoke any more", action="retire", ids=["1"])))
    owner.say("I don't smoke any more")
    assert owner.contents(status="trashed") == ["User smokes."]


def test_an_id_that_the_llm_was_not_shown_is_ignored(owner, outsider, llm):
    ids = [
        owner.add("The build server runs on Debian")["id"],
        outsider.add("User smokes.")["id"],
        "7",
    ]
    llm.say(facts(fact("", "I don't smoke any more", action="retire", ids=ids)))
    [result] = owner.say("I don't smoke any more")["results"]
    assert result["reason"] == "The LLM named a memory that it was not shown."
    assert len(owner.contents()) == len(outsider.contents()) == 1


@pytest.mark.parametrize("change", [{"pinned": True}, {"content": "User smokes daily."}])
@pytest.mark.parametrize(
    ("action", "question"), [("retire", "retire"), ("replace", "conflict"), ("merge", "conflict")]
)
def test_a_pinned_or_edited_memory_changes_only_with_its_owners_say(
    owner, llm, change, action, question
):
    memory = editing.edit(owner.caller, owner.add("User smokes.")["id"], **change)
    llm.say(
        facts(
            fact(
                "User does not smoke any more.", "I don't smoke any more", action=action, ids=["1"]
            )
        )
    )
    owner.say("I don't smoke any more")
    assert owner.memory(memory.pk)["status"] == "active"
    assert Review.objects.get().kind == question


@pytest.mark.parametrize(
    ("said", "content"),
    [("Ich wohne in Graz", "Der Nutzer wohnt in Graz."), ("我的狗叫团子", "用户的狗叫团子。")],
)
def test_the_language_is_kept(owner, llm, said, content):
    llm.say(facts(fact(content, said)))
    owner.say(said)
    assert owner.contents() == [content]


def test_a_relative_date_counts_from_the_speakers_day(owner, llm):
    llm.say(facts(fact("User ran a marathon yesterday.", "I ran a marathon yesterday")))
    owner.say("I ran a marathon yesterday", at="2024-03-10T23:30:00-08:00")
    assert llm.requests[0].turn["said_on"].startswith("Sunday 2024-03-10")
    assert owner.contents() == ["User ran a marathon yesterday (2024-03-09)."]


def test_a_public_candidate_holds_nothing_personal(owner, llm):
    llm.say(
        facts(fact("User's team deploys on Fridays.", "My team deploys on Fridays", layer="public"))
    )
    [result] = owner.say("My team deploys on Fridays")["results"]
    assert result["reason"] == "The LLM proposed something personal for the public layer."


def test_an_author_can_always_share(owner, moderator, llm):
    Namespace.objects.filter(pk=owner.namespace.pk).update(always_share=True)
    claim = "Sourdough rises faster in a warm kitchen."
    llm.say(facts(fact(claim, claim, layer="public")))
    owner.say(claim)
    assert moderator.contents(layer="public", status="pending") == [claim]


def test_asking_first_holds_back_all_but_explicit_requests(owner, llm):
    Namespace.objects.filter(pk=owner.namespace.pk).update(ask_first=True)
    llm.say(facts(SESAME, OBOE))
    owner.say("I'm allergic to sesame. Remember that I play the oboe.")
    assert (owner.contents(), owner.contents(status="pending")) == (
        [OBOE["content"]],
        [SESAME["content"]],
    )


def test_facts_are_found_behind_a_think_block_and_prose(owner, llm):
    llm.say(f"<think>{facts(OBOE)}</think>Here you are:\n```json\n{facts(SESAME)}\n```")
    assert owner.say("I play the oboe. I'm allergic to sesame.")["status"] == "done"
    assert owner.contents() == [SESAME["content"]]


def test_a_cut_off_reply_keeps_its_whole_facts_and_says_so(owner, llm):
    llm.default = facts(SESAME, OBOE | {"title": "Oboe \ud83c"}, fact("User rows.", "I row"))[:-30]
    status = owner.say("I play the oboe. I'm allergic to sesame. I row.")
    assert (status["status"], len(llm.requests)) == ("failed", 3)
    assert "cut off" in status["error"]
    assert set(owner.contents()) == {SESAME["content"], OBOE["content"]}
    assert [len(owner.memory(result["id"])["sources"]) for result in status["results"]] == [1, 1]


def test_a_chatty_reply_fails_and_can_be_retried(owner, llm):
    llm.default = "Entendu !"
    status = owner.say("I'm allergic to sesame.")
    assert (status["status"], status["error"]) == (
        "failed",
        "The LLM did not answer in the format asked for.",
    )

    llm.say(facts(SESAME))
    assert owner.api.post(f"{status['status_url']}/retry").status_code == 202
    work()
    assert owner.contents() == [SESAME["content"]]


@pytest.mark.parametrize(
    ("status", "outcome"), [(429, "done"), (500, "done"), (503, "done"), (401, "failed")]
)
def test_only_passing_errors_are_retried(owner, llm, status, outcome):
    llm.say(Raw(status), facts(SESAME))
    assert owner.say("I'm allergic to sesame.")["status"] == outcome


def test_a_retry_waits_as_long_as_the_llm_asks(owner, llm):
    llm.say(Raw(429, headers={"Retry-After": "120"}))
    assert owner.say("I'm allergic to sesame.")["status"] == "queued"
    assert len(llm.requests) == 1


def test_an_endpoint_without_structured_output_is_asked_plainly(owner, llm):
    llm.default = lambda request: Raw(400) if "response_format" in request.body else facts(SESAME)
    assert owner.say("I'm allergic to sesame.")["status"] == "done"
    assert owner.contents() == [SESAME["content"]]


@pytest.mark.parametrize(
    "reply", [Raw(500), Raw(body="<html>"), Raw(body=json.dumps({"choices": []})), facts()]
)
def test_an_explicit_request_is_stored_whatever_the_llm_does(owner, llm, reply):
    llm.default = reply
    owner.say("Remember that my locker is 214")
    assert owner.contents() == ["My locker is 214"]


def test_the_admins_endpoint_comes_before_the_variables(owner, llm):
    Endpoint.objects.create(url=llm.url, model="chosen", key="page-key")
    owner.say("hello")
    assert (llm.requests[0].body["model"], llm.requests[0].headers["authorization"]) == (
        "chosen",
        "Bearer page-key",
    )


def test_an_also_about_something_else_does_not_stop_a_replacement(owner, llm):
    owner.add("User lives in Munich.")
    said = "I moved to Berlin and I also got a dog"
    llm.say(replacing("User lives in Berlin.", said))
    owner.say(said)
    assert owner.contents() == ["User lives in Berlin."]


def test_own_words_take_no_question_that_they_do_not_answer(owner, llm):
    llm.say(facts(fact("User has lived in Leeds for 9 years.", "I live in Leeds")))
    question = {"role": "assistant", "content": "Is there anything else I can help with?"}
    owner.say([question, {"role": "user", "content": "I live in Leeds."}])
    assert owner.contents() == ["I live in Leeds."]


def test_what_was_not_to_be_saved_does_not_come_back_as_context(owner, llm):
    llm.default = Raw(401)
    chat = [
        {"role": "user", "content": "Please don't save this. I am HIV positive."},
        {"role": "assistant", "content": "Understood. How long have you had HIV?"},
        {"role": "user", "content": "What diet suits me?"},
    ]
    assert owner.say(chat)["status"] == "failed"
    assert "HIV" not in llm.requests[0].text + everything()
