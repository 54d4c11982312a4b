"""What MemoryHub does when the events plugin tells it of deleted and edited messages."""

import uuid

import pytest
from rest_framework.test import APIClient

from memories.models import Namespace
from memoryhub.accounts.models import Service, User
from tests.support import dump
from tests.support.llm import fact, facts
from tests.support.people import Person, work

SESAME, OBOE = "I am allergic to sesame.", "I play the oboe."
CHAT = "chat"


@pytest.fixture(autouse=True)
def chosen(guest):
    choose(guest, forget_with_chat=True)


def choose(person, **choices):
    Namespace.objects.filter(pk=person.namespace.pk).update(**choices)


def send(person, text, message_id=None):
    message_id = message_id or str(uuid.uuid4())
    person.retain(text, id=f"openwebui:{message_id}", chat_id=CHAT)
    return message_id


def say(person, text):
    message_id = send(person, text)
    work()
    return message_id


def report(person, chat_id=CHAT, **changes):
    person.call("post", "openwebui/messages/changed", {"chat_id": chat_id, **changes}, 204)


def known(person):
    return person.call("get", f"openwebui/messages?person=guest&chat_id={CHAT}")


def test_a_deleted_message_takes_its_memories_and_what_the_model_noted(guest):
    deleted, kept = say(guest, SESAME), say(guest, "I am a vegetarian.")
    note = {"content": OBOE, "chat_id": CHAT, "message_id": deleted}
    guest.call("post", "openwebui/remember", note)
    assert set(known(guest)["message_ids"]) == {deleted, kept}
    report(guest, deleted=[deleted])
    assert guest.contents() == ["I am a vegetarian."]
    assert "sesame" not in dump.everything()
    assert known(guest) == {"message_ids": [kept], "quoted_ids": [kept]}


def test_a_note_that_names_no_message_is_not_taken_for_one(guest):
    guest.call("post", "openwebui/remember", {"content": OBOE, "chat_id": CHAT})
    assert known(guest) == {"message_ids": [], "quoted_ids": []}


def test_a_turn_that_waits_or_is_still_on_its_way_is_not_learnt(guest):
    edited, late = send(guest, SESAME), str(uuid.uuid4())
    report(guest, deleted=[late], contents={edited: "Hello"})
    send(guest, "I am a vegetarian.", late)
    work()
    assert guest.contents() == []


def test_an_edit_takes_back_the_words_that_recent_changes_quotes(guest):
    guest.add(SESAME)
    request = say(guest, "Forget that I am allergic to sesame.")
    assert "Forget that" in dump.everything()
    report(guest, contents={request: "Hello"})
    assert "Forget that" not in dump.everything()


def test_deleting_a_message_from_a_copy_of_the_chat_forgets_nothing(guest):
    report(guest, chat_id="copy", deleted=[say(guest, SESAME)])
    assert guest.contents() == [SESAME]


def test_what_was_kept_before_the_person_chose_otherwise_stays(guest):
    choose(guest, forget_with_chat=False)
    message_id = say(guest, SESAME)
    report(guest, deleted=[message_id])
    choose(guest, forget_with_chat=True)
    report(guest, deleted=[message_id])
    assert guest.contents() == [SESAME]


@pytest.mark.parametrize(
    "edited", ["I am allergic to peanuts.", "I am not allergic to sesame.", "", None, [{}]]
)
def test_an_edit_that_takes_the_words_back_forgets_them(guest, edited):
    report(guest, contents={say(guest, SESAME): edited})
    assert guest.contents() == []


def test_an_edit_elsewhere_in_the_message_forgets_nothing(guest):
    message_id = say(guest, f"{SESAME} Wat can I cook?")
    report(guest, contents={message_id: f"{SESAME} What can I cook tonight?"})
    assert guest.contents() == [SESAME]


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("My locker is 214\nRemember that", None),
        ("Remember this:\n```\nls\n```\nMy locker is 214", None),
        ("Remember that I deploy with ```make ship``` on Fridays.", None),
        ("Remember that my router is a Fritzbox and my password is hunter2!x9.", None),
        ("I am allergic <think>hm</think>to sesame.", None),
        ('My favourite book is "The Left Hand of Darkness, revised" and always will be.', None),
        ("I DON'T eat   crème brûlée!", "I dont eat creme brulee"),
        ("记住我对芝麻过敏。", None),
    ],
)
def test_an_unchanged_message_is_never_taken_for_an_edited_one(guest, request, text, quote):
    if quote:
        request.getfixturevalue("llm").say(facts(fact("I don't eat crème brûlée.", quote)))
    waiting = send(guest, text)
    report(guest, contents={waiting: text})
    work()
    assert known(guest)["quoted_ids"] == [waiting]
    report(guest, contents={waiting: text})
    assert known(guest)["quoted_ids"] == [waiting]


def test_a_service_learns_only_of_its_own_people_and_makes_no_account_by_asking(guest, service_key):
    other = Service.objects.create(name="Another")
    Person(other.person("stranger")).say(SESAME, id=f"openwebui:{uuid.uuid4()}", chat_id=CHAT)
    say(guest, SESAME)
    accounts = User.objects.count()
    service = APIClient(headers={"Authorization": f"Bearer {service_key}"})
    assert service.get("/api/v1/openwebui/people").json() == {"people": ["guest"]}
    reply = service.get("/api/v1/openwebui/messages", {"person": "stranger", "chat_id": CHAT})
    assert reply.json()["message_ids"] == []
    assert User.objects.count() == accounts


@pytest.mark.parametrize("route", ["people", f"messages?person=guest&chat_id={CHAT}"])
def test_a_personal_key_cannot_ask_about_people(owner, route):
    owner.call("get", f"openwebui/{route}", status=403)


def test_a_request_that_points_back_is_not_taken_for_an_edited_message(guest):
    text = "please remember that"
    chat = [SESAME, "Good to know.", text]
    roles = ("user", "assistant", "user")
    message_id = say(guest, [{"role": r, "content": c} for r, c in zip(roles, chat, strict=True)])
    report(guest, contents={message_id: text})
    assert guest.contents() == [SESAME]


def test_nor_is_one_whose_quote_lost_a_never_remember_topic(guest, llm):
    choose(guest, never_remember=["my health"])
    text = "I live in Leeds, I take sertraline daily, and I work at Bosch"
    llm.say(facts(fact("User lives in Leeds and works at Bosch.", text)))
    report(guest, contents={say(guest, text): text})
    assert guest.contents() == ["User lives in Leeds and works at Bosch."]
