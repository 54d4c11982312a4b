"""Nothing goes public without a decision on it, and nobody's suggestion is lost with another's."""

import pytest

from memories.models import Memory
from tests.support.curation import erase, keep
from tests.support.dump import everything
from tests.support.importing import bring
from tests.support.llm import fact, facts

CANTEEN, REWORDED = "The canteen opens at noon.", "The canteen is open from noon."
PRIVATE = {"title": "For my affair", "tags": ["rendezvous"]}


def sent(person):
    rows = person.call("get", "suggestions")["results"]
    return [(row["content"], row["title"], row["status"]) for row in rows]


def queue(moderator):
    return moderator.call("get", "moderation/candidates")["results"]


@pytest.mark.parametrize("words", [CANTEEN, REWORDED])
@pytest.mark.parametrize(
    "add",
    [
        lambda person, words: person.add(words, layer="public"),
        lambda person, words: person.browser.post(
            "/public/add", {"content": words, "kind": "claim"}
        ),
        lambda person, words: bring(person, words, layer="public"),
    ],
    ids=["API", "page", "import"],
)
def test_a_moderators_entry_publishes_nothing_of_a_suggestion(owner, moderator, add, words):
    suggestion = owner.add(CANTEEN, layer="public", **PRIVATE)["id"]
    add(moderator, words)
    [entry] = owner.call("get", "memories", {"layer": "public"})["results"]
    assert (entry["content"], entry["title"], entry["tags"]) == (words, "", [])
    assert owner.memory(suggestion)["status"] == {CANTEEN: "rejected", REWORDED: "pending"}[words]


def test_a_waiting_suggestion_is_not_merged_past_the_queue(owner, moderator):
    ids = [
        owner.add(CANTEEN, layer="public", **PRIVATE)["id"],
        moderator.add("The lifts are slow.", layer="public")["id"],
    ]
    refusal = moderator.call("post", "memories/merge", {"ids": ids}, 409)
    assert "still waits" in refusal["error"]["message"]


def test_a_moderators_own_draft_adds_no_tag_to_an_entry(moderator):
    entry = moderator.add(CANTEEN, layer="public")["id"]
    [draft] = keep(moderator, CANTEEN, status="draft", kind="claim", **PRIVATE)
    moderator.call("post", f"memories/{draft.pk}/suggest")
    assert moderator.memory(entry)["tags"] == []


@pytest.mark.parametrize(("scope", "shared"), [("", 1), ("folder:clinic", 0)])
def test_what_is_kept_apart_is_not_shared_without_asking(owner, moderator, llm, scope, shared):
    owner.call("patch", "settings", {"always_share": True})
    said = "A fathom is six feet."
    llm.say(facts(fact(said, said, layer="public", kind="definition")))
    owner.say(said, scope=scope)
    assert len(queue(moderator)) == shared
    assert len(owner.contents(status="draft")) == 1 - shared


LEAVINGS = {
    "withdraws": lambda person, own, entry: person.call("delete", f"suggestions/{entry}"),
    "forgets it": lambda person, own, entry: erase(person, entry),
    "erases the original": lambda person, own, entry: erase(person, own.pk),
    "wipes": lambda person, own, entry: person.call(
        "post", "wipe", {"layer": "personal", "confirm": True}
    ),
}
leavings = pytest.mark.parametrize("leave", LEAVINGS.values(), ids=LEAVINGS)


def suggest(person, words, title):
    [own] = keep(person, "A note.")
    body = {"content": words, "title": title}
    return own, person.call("post", f"memories/{own.pk}/suggest", body)["id"]


@leavings
@pytest.mark.parametrize("words", [CANTEEN, REWORDED])
def test_a_suggestion_still_waits_under_the_second_name(owner, outsider, moderator, leave, words):
    own, entry = suggest(owner, CANTEEN, "For my affair")
    assert suggest(outsider, words, "Lunch")[1] == entry
    assert sent(outsider) == [(words, "Lunch", "pending")]
    leave(owner, own, entry)
    assert (sent(owner), sent(outsider)) == ([], [(words, "Lunch", "pending")])
    assert Memory.objects.get(pk=entry).author == outsider.user
    assert [row["id"] for row in queue(moderator)] == [entry]
    assert "affair" not in everything()


@leavings
def test_the_second_can_take_theirs_back_too(owner, outsider, leave):
    first = suggest(owner, CANTEEN, "Lunch")
    leave(outsider, *suggest(outsider, REWORDED, "For my affair"))
    assert (sent(owner), sent(outsider)) == ([(CANTEEN, "Lunch", "pending")], [])
    assert "affair" not in everything()
    leave(owner, *first)
    assert "canteen" not in everything()


def test_both_hear_of_the_decision(owner, outsider, moderator):
    _, entry = suggest(owner, CANTEEN, "")
    suggest(outsider, REWORDED, "")
    moderator.call("post", f"moderation/candidates/{entry}/approve")
    assert sent(owner) == sent(outsider) == [(CANTEEN, "", "active")]


def test_the_second_suggestion_keeps_its_own_limits(owner, outsider):
    entry = owner.add(CANTEEN, layer="public", local_only=True)["id"]
    outsider.add(CANTEEN, layer="public", expires_at="2100-01-01T00:00:00Z")
    erase(owner, entry)
    left = outsider.memory(entry)
    assert (left["local_only"], left["expires_at"]) == (False, "2100-01-01T00:00:00Z")


def test_a_moderators_rewording_on_the_page_changes_no_entry(moderator):
    entry = moderator.add(CANTEEN, layer="public")["id"]
    form = {"content": REWORDED, "kind": "claim", "tags": "oops"}
    assert "” already." in moderator.browser.post("/public/add", form, follow=True).text
    assert moderator.memory(entry)["tags"] == []


def test_a_draft_that_restates_a_local_only_memory_is_not_shared_unasked(owner, moderator, llm):
    said = "Project Heron ships in March."
    owner.add(said.replace("ships", "will ship"), local_only=True)
    owner.call("patch", "settings", {"always_share": True})
    llm.say(facts(fact(said, said, layer="public", kind="claim")))
    owner.say(said)
    assert (queue(moderator), owner.contents(status="draft")) == ([], [said])


def test_the_second_person_is_shown_their_own_limits_and_not_the_firsts(owner, outsider):
    owner.add(CANTEEN, layer="public", local_only=True, expires_at="2090-01-01T00:00:00Z")
    outsider.add(CANTEEN, layer="public", expires_at="2100-01-01T00:00:00Z")
    [listed] = outsider.call("get", "suggestions")["results"]
    assert (listed["local_only"], listed["expires_at"]) == (False, "2100-01-01T00:00:00Z")
