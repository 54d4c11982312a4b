"""From "remember for the support team that…" to the team, by the filter's route or by Review."""

import pytest

from memories.curate import groups
from memories.models import Channel, Memory, Namespace, Source
from memories.retain import turns
from tests.support import dump
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

FACT = "Refunds take five days."
ASK = "Between calls now. Remember for the support team that refunds take five days."


@pytest.fixture
def ada(guest, support):
    guest.call("put", "person", {"name": "Ada"})
    return guest.join(support)


def turn(text=ASK, **fields):
    return {"id": "m1", "chat_id": "c1", "messages": [{"role": "user", "content": text}], **fields}


def ask(person, text=ASK, **fields):
    return person.call("post", "openwebui/shares", turn(text, **fields))


def answer(person, question, choice, status=None, **fields):
    body = {"answer": choice, **fields}
    return person.call("post", f"reviews/{question['id']}/answer", body, status)


def questions(person):
    return person.call("get", "reviews")["results"]


def of_the_team(team):
    return list(team.memories.values_list("content", flat=True))


def test_nothing_reaches_the_team_before_the_yes_and_then_only_the_text(ada, support, colleague):
    asked = ask(ada)
    [question] = asked["questions"]
    assert (question["title"], question["text"]) == ("Share this with Support?", FACT)
    assert "confirm" in asked["note"]
    assert "Support" not in asked["note"]
    assert (of_the_team(support), ada.contents()) == ([], [])

    shared = answer(ada, question, "share", shown=FACT)
    assert colleague.recalled("How long do refunds take?") == [FACT]
    seen = (
        str(colleague.memory(shared["id"]))
        + colleague.browser.get(f"/memories/{shared['id']}").text
    )
    assert not [secret for secret in ("Between calls", "emember for", "'c1'") if secret in seen]
    assert not ada.namespace.memories.exists()
    assert ada.browser.get("/changes").status_code == 200


def test_a_list_reaches_the_team_whole(ada, support):
    steps = "steps are:\n1. open a ticket\n2. call Ann"
    [question] = ask(ada, f"Remember for the support team that the {steps}")["questions"]
    answer(ada, question, "share")
    assert of_the_team(support) == [f"The {steps}"]


@pytest.mark.parametrize("choice", ["share", "discard"])
def test_a_message_is_asked_about_once(ada, llm, choice):
    llm.default = facts(fact(FACT, "refunds take five days"))
    answer(ada, ask(ada)["questions"][0], choice)
    before = list(Memory.objects.values_list("pk", "status"))
    again = ask(ada)
    assert again["questions"] == []
    assert "you don't know" in again["note"]
    ada.call("post", "retain", turn())
    work()
    assert llm.requests
    assert list(Memory.objects.values_list("pk", "status")) == before
    assert questions(ada) == []


def test_with_no_dialog_it_waits_in_review_where_a_button_shares_it(ada, support):
    assert [result["outcome"] for result in ada.say(ASK, id="m1")["results"]] == ["pending"]
    assert ask(ada)["questions"] == []
    [question] = questions(ada)
    assert (question["team"], question["text_for_team"]) == ("support", FACT)
    assert "Share this with <bdi>Support</bdi>?" in ada.browser.get("/review").text
    assert of_the_team(support) == []
    form = {"answer": "share", "shown": FACT}
    page = ada.browser.post(f"/review/{question['id']}", form, follow=True)
    assert "Shared with Support." in page.text
    assert of_the_team(support) == [FACT]


def test_a_turn_that_is_tried_again_does_not_ask_again(ada, support, llm):
    llm.default = Raw(503)
    ada.say(ASK)
    answer(ada, questions(ada)[0], "share")
    llm.default = facts()
    Source.objects.update(due_at="2020-01-01T00:00Z")
    work()
    assert (questions(ada), of_the_team(support)) == ([], [FACT])


@pytest.mark.parametrize(("choice", "own"), [("discard", []), ("keep", [FACT])])
def test_declining_keeps_it_out_of_the_team(ada, support, choice, own):
    answer(ada, ask(ada)["questions"][0], choice)
    assert (of_the_team(support), ada.contents(), questions(ada)) == ([], own, [])


@pytest.mark.parametrize("choice", ["share", "discard"])
def test_a_memory_that_they_had_before_stays(ada, choice):
    ada.add(FACT)
    answer(ada, ask(ada)["questions"][0], choice)
    assert ada.contents() == [FACT]


def test_each_of_two_teams_is_confirmed_by_itself(ada, support, service):
    sales = groups.named(service, "sales", "Sales")
    asked = ask(ada.join(sales), "remember for sales and support that refunds take five days.")
    answer(ada, asked["questions"][0], "discard")
    answer(ada, asked["questions"][1], "share")
    assert (of_the_team(sales), of_the_team(support)) == ([], [FACT])


def test_a_text_that_changed_or_a_team_that_was_left_gets_nothing(ada, support):
    [question] = ask(ada)["questions"]
    answer(ada, question, "share", 409, shown="Refunds take four days.")
    support.memberships.all().delete()
    answer(ada, question, "share", 409)
    assert "no longer in that team" in ada.browser.get("/review").text
    assert of_the_team(support) == []


def test_with_approval_it_goes_to_the_teams_moderators(ada, support):
    Namespace.objects.filter(pk=support.pk).update(approval=True)
    [question] = ask(ada)["questions"]
    assert "moderators" in question["help"]
    assert answer(ada, question, "share")["status"] == "pending"


def test_an_i_gets_its_name_and_a_day_its_date(ada):
    text = "remember for support that I am away tomorrow"
    [question] = ask(ada, text, at="2026-03-10T09:00:00+01:00")["questions"]
    assert question["text"].startswith("Ada: I am away")
    assert "2026" in question["text"]


def test_a_team_that_is_not_theirs_reads_as_one_that_does_not_exist(ada, service):
    billing = groups.named(service, "billing", "Billing")
    told = [
        ask(ada, f"remember for the {name} team that refunds take five days.", id=name)
        for name in ("billing", "juggling")
    ]
    assert told[0] == told[1]
    assert told[0]["refusals"] == [
        "Nothing was shared: you are in no team of that name. Yours: Support."
    ]
    results = ada.say("remember for the billing team that refunds take five days.")["results"]
    assert told[0]["refusals"][0] in [result["reason"] for result in results]
    assert (of_the_team(billing), questions(ada), ada.contents()) == ([], [], [FACT])


def test_my_team_must_be_one_team(ada, service):
    text = "remember for my team that refunds take five days"
    assert ask(ada, text)["questions"]
    asked = ask(ada.join(groups.named(service, "all", "Everyone")), text, id="m2")
    assert asked["questions"] == []
    assert "Name one of: Everyone, Support." in asked["refusals"][0]


def test_a_fact_about_a_team_is_personal(ada):
    text = "Remember that the support team meets on Mondays."
    assert ask(ada, text) == {"note": "", "questions": [], "refusals": []}
    assert not Source.objects.exists()
    ada.say(text)
    assert (ada.contents(), questions(ada)) == (["The support team meets on Mondays."], [])


@pytest.mark.parametrize("role", ["assistant", "tool", "system"])
def test_only_the_persons_words_ask(ada, role):
    chat = [{"role": role, "content": ASK}, {"role": "user", "content": "Yes, go on."}]
    assert ask(ada, messages=chat)["questions"] == []
    ada.say(chat)
    assert questions(ada) == []


@pytest.mark.parametrize("channel", [Channel.IMPORT, Channel.AGENT])
def test_an_imported_chat_or_an_agents_asks_nothing(ada, support, channel):
    turns.retain(ada.caller, "old", turn()["messages"], channel=channel)
    work()
    assert (questions(ada), of_the_team(support)) == ([], [])


@pytest.mark.parametrize(
    ("choices", "text"),
    [
        ({"capture": False}, "remember for support that Jo has diabetes"),
        ({"never_remember": ["health"]}, "remember for support that Jo has diabetes"),
        ({}, "Off the record. Remember for support that Jo has diabetes"),
    ],
)
def test_what_is_not_to_be_kept_is_not_kept_for_a_team(ada, choices, text):
    ada.call("patch", "settings", choices)
    assert ask(ada, text)["questions"] == []
    ada.say(text)
    assert "diabetes" not in dump.everything()


def test_a_secret_is_masked_before_it_is_shown(ada):
    [question] = ask(
        ada,
        "remember for support that the guest router is in the hall cupboard, password Xk29!mfQ7z",
    )["questions"]
    answer(ada, question, "share")
    assert "Xk29" not in question["text"] + dump.everything()


def test_a_place_that_is_kept_apart_stays_so(ada, colleague):
    ada.namespace.scopes.create(name="model:local", apart=True)
    [question] = ask(ada, places={"model:local": "Local"})["questions"]
    assert "recalled only here" in question["help"]
    assert answer(ada, question, "share")["scope"] == "model:local"
    assert colleague.recalled("How long do refunds take?") == []


def test_the_model_cannot_save_it_on_the_side(ada):
    note = {"content": FACT, "messages": turn()["messages"]}
    assert ada.call("post", "openwebui/remember", note)["outcome"] == "rejected"
    assert not Memory.objects.exists()


def test_deleting_the_chat_erases_what_waits_but_not_what_was_shared(ada, support):
    ada.call("patch", "settings", {"forget_with_chat": True})
    answer(ada, ask(ada, id="openwebui:1")["questions"][0], "share")
    ask(ada, "remember for support that the lift is broken", id="openwebui:2")
    ada.call("post", "openwebui/chats/deleted", {"chat_ids": ["c1"]})
    assert "lift" not in dump.everything()
    assert of_the_team(support) == [FACT]


def test_a_chat_neither_forgets_a_teams_memory_nor_shows_it_to_the_extractor(ada, support, llm):
    ada.add("I handle the refunds.")
    ada.add(FACT, team=support)
    llm.default = facts()
    ada.say("Refunds are quicker now.")
    assert "I handle the refunds." in llm.requests[-1].text
    assert "five days" not in llm.requests[-1].text
    ada.say("Forget that refunds take five days.")
    assert support.memories.get().status == "active"


def test_the_routes_for_the_built_in_memory_leave_teams_alone(ada, support):
    memory_id = ada.add(FACT, team=support)["id"]
    base = "/openwebui/api/v1/memories"
    found = [
        ada.api.get(f"{base}/"),
        ada.api.post(f"{base}/query", {"content": FACT}),
        ada.api.post(f"{base}/search", {"query": "refunds"}),
    ]
    assert [(reply.status_code, "Refunds" in reply.text) for reply in found] == [(200, False)] * 3
    assert ada.api.post(f"{base}/{memory_id}/update", {"content": "No."}).status_code == 404
    assert ada.api.delete(f"{base}/{memory_id}").status_code == 404
    assert ada.api.delete(f"{base}/delete/user").json() is True
    assert of_the_team(support) == [FACT]


def test_the_directory_has_only_this_services_people_and_open_teams(ada, service, member):
    ada.join(groups.named(service, "gone", "Gone"))
    groups.close(service, "gone")
    assert ada.call("get", "openwebui/directory") == {
        "teams": [{"id": "support", "name": "Support"}],
        "people": [
            {"id": "guest", "name": "Ada", "email": "", "active": True, "teams": ["support"]}
        ],
    }


def test_someone_who_is_switched_off_can_be_deleted(ada):
    ada.add(FACT)
    ada.call("put", "person", {"active": False})
    ada.call("delete", "openwebui/person")
    assert not Memory.objects.exists()
