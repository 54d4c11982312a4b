from datetime import timedelta

import pytest
from django.utils import timezone

from memories import limits
from memories.curate import upkeep
from tests.support.curation import conflict, fresh, keep


@pytest.fixture
def memory(owner):
    return keep(owner, "I play the oboe.", tags=["music"])[0]


def test_an_edit_is_recalled_at_once_and_kept_in_the_history(owner, memory):
    owner.call("patch", f"memories/{memory.pk}", {"content": "My dog is called Pepper."})
    assert owner.recalled("What is my dog's name?") == ["My dog is called Pepper."]
    revisions = owner.call("get", f"memories/{memory.pk}/revisions")["results"]
    assert [(row["action"], row["actor"], row["content"]) for row in revisions] == [
        ("edited", "owner", "My dog is called Pepper."),
        ("created", "owner", "I play the oboe."),
    ]


def test_an_edit_of_an_older_version_is_refused(owner, memory):
    owner.call("patch", f"memories/{memory.pk}", {"content": "I play the harp.", "version": 1})
    owner.call("patch", f"memories/{memory.pk}", {"content": "I play the tuba.", "version": 1}, 409)
    assert owner.contents() == ["I play the harp."]


def test_an_edit_into_another_memorys_words_is_refused(owner, memory):
    keep(owner, "I play the harp.")
    owner.call("patch", f"memories/{memory.pk}", {"content": "i play the harp"}, 409)


def test_an_earlier_wording_comes_back_as_a_new_revision(owner, memory):
    owner.call("patch", f"memories/{memory.pk}", {"content": "I play the harp.", "tags": ["x"]})
    restored = owner.call("post", f"memories/{memory.pk}/revisions/1/restore")
    assert (restored["content"], restored["tags"], restored["version"]) == (
        "I play the oboe.",
        ["x"],
        3,
    )
    owner.call("post", f"memories/{memory.pk}/revisions/9/restore", status=404)


def test_a_paused_memory_is_not_recalled_and_leaves_the_trash_paused(owner, memory):
    owner.call("patch", f"memories/{memory.pk}", {"status": "paused"})
    assert owner.recalled("Which instrument do I play?") == []
    owner.call("delete", f"memories/{memory.pk}")
    assert owner.call("post", f"memories/{memory.pk}/restore")["status"] == "paused"


def test_a_restored_memory_loses_the_expiry_that_ended_it(owner):
    [memory] = keep(owner, "I am in Rome.", expires_at=timezone.now() - timedelta(days=1))
    upkeep.run()
    restored = owner.call("post", f"memories/{memory.pk}/restore")
    assert (restored["status"], restored["expires_at"]) == ("active", None)


def test_a_replaced_memory_leaves_the_trash_as_replaced_and_then_asks_which_holds(owner):
    question = conflict(owner)
    owner.call("post", f"reviews/{question.pk}/answer", {"answer": "new"})
    old = f"memories/{question.other_id}"
    owner.call("delete", old)
    assert owner.call("post", f"{old}/restore")["status"] == "replaced"
    assert owner.call("post", f"{old}/restore")["status"] == "active"
    assert [link["kind"] for link in owner.call("get", f"{old}/links")["results"]] == ["conflicts"]
    assert [row["kind"] for row in owner.call("get", "reviews")["results"]] == ["conflict"]


def test_no_more_can_be_pinned_than_are_always_recalled(owner, memory, monkeypatch):
    monkeypatch.setattr(limits, "PINNED", 1)
    keep(owner, "I am allergic to sesame.", pinned=True)
    assert (
        "There is room for no more."
        in owner.call("patch", f"memories/{memory.pk}", {"pinned": True}, 400)["error"]["message"]
    )
    owner.call("post", "memories/bulk", {"action": "pin", "ids": [memory.pk]}, 400)
    assert not fresh(memory).pinned


def test_a_link_is_made_once_and_can_be_removed(owner, memory):
    [other] = keep(owner, "I live in Ghent.")
    link = owner.call("post", "links", {"origin": memory.pk, "target": other.pk})
    assert owner.call("post", "links", {"origin": other.pk, "target": memory.pk}) == link
    assert owner.call("get", f"memories/{other.pk}/links")["results"] == [link]
    owner.call("delete", f"links/{link['id']}")
    assert owner.call("get", f"memories/{other.pk}/links")["results"] == []


def test_a_link_stays_within_one_layer_of_one_person(owner, outsider, moderator, memory):
    public = moderator.add("A fathom is six feet.", layer="public")["id"]
    for target, status in [(memory.pk, 400), (public, 400), (keep(outsider, "I ski.")[0].pk, 404)]:
        owner.call("post", "links", {"origin": memory.pk, "target": target}, status)


def test_only_moderators_change_a_public_memory_or_read_its_history(owner, moderator):
    route = f"memories/{moderator.add('A fathom is six feet.', layer='public')['id']}"
    owner.call("patch", route, {"content": "A fathom is a fish."}, 403)
    assert owner.call("get", f"{route}/revisions")["results"] == []
    assert len(moderator.call("get", f"{route}/revisions")["results"]) == 1


def test_a_suggestion_is_a_reworded_copy_that_waits_for_a_moderator(owner, moderator, memory):
    result = owner.call(
        "post", f"memories/{memory.pk}/suggest", {"content": "An oboe has a double reed."}
    )
    assert result["outcome"] == "pending"
    assert moderator.contents(layer="public", status="pending") == ["An oboe has a double reed."]
    assert owner.contents() == ["I play the oboe."]
