"""What Recent changes lists and counts, and who may see it."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.curate import changes, upkeep
from memories.models import Change, Effect, Status
from tests.support import curation, importing
from tests.support.changes import latest, learn, listed, summary, undo
from tests.support.llm import fact, facts

SESAME = "I am allergic to sesame."
REWORDED = "I have a sesame allergy."


def test_an_addition_says_when_where_and_in_which_words(owner, llm):
    llm.say(facts(fact("I keep bees.", "I keep bees now")))
    owner.say("I keep bees now. Any tips?", id="turn-1", chat_id="chat-1")
    [change] = listed(owner)
    assert change["memory"] == owner.call("get", "memories")["results"][0]
    assert (
        change.items()
        >= {
            "action": "added",
            "content": "I keep bees.",
            "before": [],
            "quote": "I keep bees now",
            "channel": "chat",
            "source_id": "turn-1",
            "chat_id": "chat-1",
            "undone_at": None,
            "can_undo": True,
            "obstacle": "",
        }.items()
    )


def test_each_action_is_one_entry_and_the_newest_comes_first(owner):
    learn(owner, SESAME)
    learn(owner, REWORDED)
    oslo = learn(owner, "I live in Oslo.")
    learn(owner, "I live in Ghent.", replaces=[oslo.pk])
    owner.say("Forget that I live in Ghent.")
    assert summary(owner) == [
        ("removed", "I live in Ghent.", ["I live in Ghent."]),
        ("replaced", "I live in Ghent.", ["I live in Oslo."]),
        ("added", "I live in Oslo.", []),
        ("reworded", REWORDED, [SESAME]),
        ("added", SESAME, []),
    ]
    assert "I live in Ghent" in latest(owner)["quote"]
    assert [change["content"] for change in listed(owner, action="reworded")] == [REWORDED]
    owner.call("get", "changes", {"action": "eaten"}, status=400)


def test_a_merge_is_one_replacement_of_all_its_parts(owner):
    parts = curation.keep(owner, "I have a dog.", "My pet is called Pepper.")
    learn(owner, "I have a dog called Pepper.", merges=[part.pk for part in parts])
    action, _, before = summary(owner)[0]
    assert (action, before) == ("replaced", [part.content for part in parts])


def test_what_changes_nothing_in_use_is_not_listed(owner, moderator):
    ghent = learn(owner, "I live in Ghent.")
    learn(owner, "I live in Ghent.", tags=["home"])
    learn(owner, "I might take up fencing.", status=Status.PENDING)
    learn(owner, "A fathom is six feet.", status=Status.DRAFT, kind="definition")
    learn(owner, "I live in Oslo.", replaces=[ghent.pk], at=timezone.now() - timedelta(days=9))
    entry = moderator.add("Saffron comes from a crocus.", "public")["id"]
    moderator.call("delete", f"memories/{entry}")
    assert summary(owner) == [("added", "I live in Ghent.", [])]
    assert Change.objects.count() == 1


def test_what_is_done_with_a_key_is_listed(owner):
    memory = owner.add("I row on Sundays.")["id"]
    owner.call("patch", f"memories/{memory}", {"pinned": True})
    owner.call("patch", f"memories/{memory}", {"content": "I row on Mondays."})
    owner.call("delete", f"memories/{memory}")
    owner.call("delete", f"memories/{memory}")
    assert [change["action"] for change in listed(owner)] == ["removed", "reworded", "added"]
    assert changes.count_new(owner.caller) == 3


def test_so_are_an_agents_exchanges(service, service_key, guest):
    entry = {
        "id": "1",
        "request_original": {"messages": [{"role": "user", "content": "Where is the hive?"}]},
    }
    guest.api.post("/retain", {"agent_id": "scout", "entry": entry})
    [change] = Change.objects.all()
    assert (change.namespace.owner.is_agent, change.channel) == (True, "agent")


def test_what_a_person_does_on_the_pages_is_not(owner):
    owner.browser.post("/memories/new", {"content": "I row on Sundays.", "kind": "fact"})
    [memory] = owner.namespace.memories.all()
    owner.browser.post("/memories/act", {"action": "trash", "ids": [memory.pk]})
    assert curation.fresh(memory).status == Status.TRASHED
    assert listed(owner) == []


def test_a_file_lists_only_its_rewordings_and_no_import_buries_the_count(owner):
    learn(owner, SESAME)
    importing.bring(owner, f"I ski.\nI play the oboe.\n{REWORDED}", "notes.txt")
    importing.bring(owner, [importing.chat("Remember that I keep bees.")], "chats.json")
    assert [change["action"] for change in listed(owner)] == ["added", "reworded", "added"]
    assert "bees" in latest(owner)["content"]
    assert changes.count_new(owner.caller) == 1


def test_nobody_else_sees_or_undoes_one(owner, outsider, moderator, admin):
    learn(owner, SESAME)
    for other in (outsider, moderator, admin):
        assert listed(other) == []
        undo(other, latest(owner), status=404)
        assert other.browser.post(f"/changes/{latest(owner)['id']}/undo").status_code == 404
    assert owner.contents() == [SESAME]


def test_it_is_paged_like_other_lists(owner):
    curation.keep(owner, *(f"Crate {number} is full." for number in range(3)))
    first = owner.call("get", "changes", {"limit": 2})
    rest = owner.api.get(first["next"]).json()
    shown = [change["content"] for change in first["results"] + rest["results"]]
    assert (first["count"], shown) == (3, [f"Crate {number} is full." for number in (2, 1, 0)])


@pytest.mark.parametrize("path", ["/api/v1/changes", "/changes"])
def test_the_queries_stay_as_many_as_the_list_grows(owner, path):
    def queries(numbers):
        for number in numbers:
            old = learn(owner, f"Crate {number} is full.", verbatim=True)
            new = learn(owner, f"Crate {number} is empty.", verbatim=True, replaces=[old.pk])
            owner.call("delete", f"memories/{new.pk}")
        owner.browser.get(path, headers=owner.headers)
        with CaptureQueriesContext(connection) as captured:
            assert owner.browser.get(path, headers=owner.headers).status_code == 200
        return len(captured)

    assert queries([0]) == queries(range(1, 6))


def test_upkeep_prunes_old_entries_and_leaves_their_memories(owner):
    learn(owner, SESAME)
    Change.objects.update(created_at=timezone.now() - timedelta(days=upkeep.CHANGE_DAYS, hours=1))
    learn(owner, "I keep bees.")
    upkeep.run()
    assert summary(owner) == [("added", "I keep bees.", [])]
    assert (Effect.objects.count(), len(owner.contents())) == (1, 2)
