"""The list of topics never to remember, and the offer to erase what is already there."""

import pytest

from memories import limits
from memories.language import secrets
from memories.models import Decision, Outcome
from tests.support import importing
from tests.support.dump import everything
from tests.support.forms import Form
from tests.support.llm import Raw, fact, facts

ADD = "#settings"
OFFER = 'form[aria-label="What is already there"]'
MIXED = "I live in Leeds and I take sertraline every morning."


def set_topics(person, *topics, status=None):
    return person.call("patch", "settings", {"never_remember": topics}, status)


def found(person):
    return {row["content"] for row in person.call("get", "settings/topics/memories")["results"]}


def test_the_list_is_tidied_and_is_ones_own(owner, outsider):
    reply = set_topics(owner, "  my \n health ", "My Health", "Dana")
    assert reply["never_remember"] == reply["new_topics"] == ["my health", "Dana"]
    assert owner.call("patch", "settings", {"recall": False})["never_remember"] == [
        "my health",
        "Dana",
    ]
    assert outsider.call("get", "settings")["never_remember"] == []


@pytest.mark.parametrize(
    "bad",
    [
        "my health",
        None,
        [""],
        [None],
        ["?!"],
        [["my health"]],
        ["x" * (limits.TOPIC_CHARS + 1)],
        [f"topic {number}" for number in range(limits.TOPICS + 1)],
    ],
)
def test_a_bad_list_changes_nothing(owner, bad):
    set_topics(owner, "Dana")
    owner.call("patch", "settings", {"never_remember": bad, "capture": False}, 400)
    assert (owner.namespace.never_remember, owner.namespace.capture) == (["Dana"], True)


def test_a_secret_in_a_topic_is_masked(owner):
    [topic] = set_topics(owner, "my card 4111 1111 1111 1111")["never_remember"]
    assert topic == f"my card {secrets.MASK}"


def test_adding_a_topic_erases_nothing_and_finds_every_status_and_old_wording(owner, outsider):
    owner.add("I take sertraline.")
    owner.add("I live in Leeds.")
    outsider.add("I have lupus.")
    owner.call("delete", f"memories/{owner.add('I have asthma.')['id']}")
    edited = owner.add("I swim on Mondays for my arthritis.")["id"]
    owner.call("patch", f"memories/{edited}", {"content": "I swim on Mondays."})
    assert found(owner) == set()
    set_topics(owner, "my health")
    assert found(owner) == {"I take sertraline.", "I have asthma.", "I swim on Mondays."}
    assert len(owner.contents()) == 3


def test_erasing_reaches_every_table_and_spares_the_rest(owner, outsider, llm):
    llm.say(
        facts(fact("User lives in Leeds.", MIXED)),
        facts(fact("User has lupus.", "I have lupus")),
        *[Raw(500)] * 3,
    )
    owner.say(MIXED)
    [lupus] = owner.say("I have lupus.")["results"]
    assert owner.say("I have a dog. I have epilepsy.")["status"] == "failed"
    Decision.objects.create(
        namespace=owner.namespace,
        outcome=Outcome.SKIPPED,
        candidate={"content": "User has asthma.", "quote": ""},
    )
    theirs = outsider.add("I have a cat.")["id"]
    set_topics(owner, "my health")
    owner.call("post", "settings/topics/erase", {"memory_ids": [lupus["id"], theirs]})
    left = everything()
    assert [word for word in ("sertraline", "lupus", "epilepsy", "asthma") if word in left] == []
    assert "I have a dog." in left
    assert (owner.contents(), outsider.contents()) == (["User lives in Leeds."], ["I have a cat."])
    assert owner.call("get", "settings")["new_topics"] == []


def test_a_wording_whose_quote_was_erased_still_goes_with_its_chat(owner, llm):
    first, later = "User lives in Leeds.", "User is living in Leeds."
    llm.say(facts(fact(first, "I live in Leeds.")), facts(fact(later, MIXED)))
    owner.say("I live in Leeds.", chat_id="first")
    owner.say(MIXED, chat_id="later")
    set_topics(owner, "my health")
    owner.call("post", "settings/topics/erase", {"memory_ids": []})
    assert owner.contents() == [later]
    owner.call("post", "forget", {"chat_id": "later"})
    assert owner.contents() == [first]
    assert "is living" not in everything()


def test_past_the_limit_old_wordings_are_found_by_their_words(owner, monkeypatch):
    monkeypatch.setattr(limits, "TOPIC_TRACES", 0)
    owner.add("I see Jo on Fridays.", tags=["therapist"])
    set_topics(owner, "my health")
    assert found(owner) == {"I see Jo on Fridays."}


def test_the_page_offers_to_erase_and_keeps_what_is_unticked(owner):
    owner.say("I am allergic to penicillin.")
    owner.add("I live in Leeds.")
    pills = owner.add("I take sertraline.")["id"]
    added = Form.open(owner, "/settings", ADD).save(save="all", topic="my health")
    assert added.url == "/settings/topics"
    assert "Erase or keep" in owner.browser.get("/").text
    offer = Form.open(owner, added.url, OFFER)
    assert len(offer.values["memory"]) == 2
    offer.save(answer="erase", memory=[pills])
    assert "sertraline" not in everything()
    kept = owner.namespace.memories.get(content="I am allergic to penicillin.")
    assert "penicillin" in kept.evidence.get().quote
    assert "Erase or keep" not in owner.browser.get("/").text


def test_keeping_settles_only_the_topics_that_were_shown(owner):
    owner.add("I take sertraline.")
    set_topics(owner, "my health")
    offer = Form.open(owner, "/settings/topics", OFFER)
    set_topics(owner, "my health", "Dana")
    offer.save(answer="keep")
    assert owner.contents() == ["I take sertraline."]
    assert owner.namespace.new_topics == ["Dana"]


def test_with_nothing_stored_there_is_no_offer(owner):
    added = Form.open(owner, "/settings", ADD).save(save="all", topic="my health")
    assert added.url == "/settings"
    assert (owner.namespace.never_remember, owner.namespace.new_topics) == (["my health"], [])


def test_the_page_shows_a_topic_as_text_and_removes_it(owner):
    set_topics(owner, '<b>"Dana"</b>', "my health")
    assert "<b>" not in owner.browser.get("/settings").text
    Form.open(owner, "/settings", "#no-topic").save(topic='<b>"Dana"</b>')
    assert owner.namespace.never_remember == owner.namespace.new_topics == ["my health"]


def test_the_page_says_why_a_topic_is_refused(owner):
    set_topics(owner, *[f"project {number}" for number in range(limits.TOPICS)])
    form = Form.open(owner, "/settings", ADD).refused(save="all", topic="my health")
    assert "holds up to 30 topics" in form.reply.text
    assert form.values["topic"] == ["my health"]


def test_a_bad_answer_erases_nothing(owner):
    owner.add("I take sertraline.")
    set_topics(owner, "my health")
    reply = Form.open(owner, "/settings/topics", OFFER).save(answer="erase", memory="nonsense")
    assert reply.status_code == 302
    assert owner.contents() == ["I take sertraline."]


def test_a_wipe_takes_the_list_only_if_asked(owner):
    set_topics(owner, "my bankruptcy")
    owner.call("post", "wipe", {"layer": "personal", "confirm": True})
    assert owner.namespace.never_remember == ["my bankruptcy"]
    form = Form.open(owner, "/settings", 'form[aria-label="Erase everything"]')
    form.save(confirm="erase everything")
    assert "bankruptcy" not in everything()


def test_neither_an_export_nor_an_admin_shows_the_list(owner, admin):
    set_topics(owner, "my bankruptcy")
    assert b"bankruptcy" not in importing.exported(owner)
    page = admin.browser.get(f"/admin/memories/namespace/{owner.namespace.pk}/change/")
    assert page.status_code == 200
    assert "bankruptcy" not in page.text
