"""Undoing an import takes back what only it brought, and leaves all else as it was."""

from datetime import UTC, datetime

import pytest

from memories.models import Import, Memory
from tests.support.curation import answer, erase, keep, merged, questions, told
from tests.support.dump import everything
from tests.support.importing import bring, chat, comparable, exported, send, undo, work
from tests.support.llm import fact, facts

BEES = "I keep bees."
SESAME = "I'm allergic to sesame."
FILES = {
    "list": lambda text: text,
    "chats": lambda text: [chat(text)],
    "another chat": lambda text: [chat(text, chat_id="other")],
}


@pytest.mark.parametrize("first", ["list", "chats"])
@pytest.mark.parametrize("second", FILES)
@pytest.mark.parametrize("order", [1, -1])
def test_what_two_imports_held_stays_until_both_are_undone(owner, first, second, order):
    jobs = [bring(owner, FILES[kind](SESAME)) for kind in (first, second)][::order]
    undo(owner, jobs[0])
    [memory] = owner.call("get", "memories")["results"]
    assert len(owner.memory(memory["id"])["sources"]) == 1
    undo(owner, jobs[1])
    assert "sesame" not in everything()


@pytest.mark.parametrize(
    "change",
    [
        {"local_only": True},
        {"expires_at": "2100-01-01T00:00:00Z"},
        {"pinned": True},
        {"status": "paused"},
        {"scope": "folder:1"},
        {"tags": ["hobby"]},
    ],
)
def test_what_the_person_has_changed_since_stays(owner, change):
    job = bring(owner, f"{BEES}\n{SESAME}")
    owner.call("patch", f"memories/{Memory.objects.get(content=BEES).pk}", change)
    undo(owner, job)
    assert owner.contents(status="current") == [BEES]
    assert "sesame" not in everything()


def test_what_they_have_only_deleted_goes(owner):
    job = bring(owner, BEES)
    owner.call("delete", f"memories/{Memory.objects.get().pk}")
    undo(owner, job)
    assert "bees" not in everything()


@pytest.mark.parametrize(("said", "choice"), [("2020-01-01", "new"), ("2025-01-01", "old")])
def test_what_they_have_only_passed_over_goes(owner, said, choice):
    leeds, oslo = "I live in Leeds.", "I live in Oslo."
    owner.add(leeds, at="2024-01-01T00:00:00Z")
    job = bring(owner, f"content,date\n{oslo},{said}\n", "a.csv")
    answer(owner, choice, [leeds, oslo])
    undo(owner, job)
    assert owner.contents() == [leeds]
    assert "Oslo" not in everything()


def test_the_parts_of_a_merged_memory_that_stays_stay_too(owner, outsider):
    merged(outsider, *(memory.pk for memory in keep(outsider, BEES, SESAME)))
    job = bring(owner, exported(outsider))
    whole = owner.namespace.memories.get(status="active")
    owner.call("patch", f"memories/{whole.pk}", {"local_only": True})
    undo(owner, job)
    owner.call("post", f"memories/{whole.pk}/unmerge")
    assert set(owner.contents()) == {BEES, SESAME}


def test_a_memory_that_was_here_loses_what_the_import_gave_it(owner):
    bees = owner.add(BEES, tags=["hobby"], at="2020-01-01T00:00:00Z")["id"]
    before = owner.memory(bees)
    row = {"content": BEES, "tags": ["mistake"], "pinned": True, "expires_at": "2100-01-01"}
    job = bring(owner, [row], "a.json")
    assert owner.memory(bees)["tags"] == ["hobby", "mistake"]
    undo(owner, job)
    after = owner.memory(bees)
    assert {name for name in before if before[name] != after[name]} == {"version", "updated_at"}


def test_cancelling_a_preview_that_another_tab_has_imported_erases_nothing(owner):
    job = send(owner, BEES, preview=True)
    cancel = f"/import/{job['id']}/cancel"
    assert f'action="{cancel}"' in owner.browser.get(f"/import/{job['id']}").text
    owner.browser.post(f"/import/{job['id']}/start")
    for _ in ("queued", "done"):
        assert "Already imported" in told(owner.browser.post(cancel)).message
        work()
    assert (owner.contents(), Import.objects.get().status) == ([BEES], "done")


def test_a_cancelled_preview_leaves_nothing(owner):
    job = send(owner, BEES, preview=True)
    owner.browser.post(f"/import/{job['id']}/cancel")
    assert not Import.objects.exists()


def discarded_draft(person):
    [draft] = keep(person, "A fathom is six feet.", status="draft", kind="definition")
    person.call("delete", f"memories/{draft.pk}")


def grown_by_masking(person):
    person.add(("The door's password: a1b2c3 " + "word " * 9) * 136)
    assert len(person.contents()[0]) > 10_000


def of_a_kind_since_forbidden(person):
    person.add("Buy milk.", kind="todo")
    policy = person.namespace.policy
    policy.allowed_kinds = ["fact"]
    policy.save()


def at_the_ends_of_time(person):
    person.add(BEES, at="1900-01-01T00:00:00+12:00", expires_at="9000-12-31T23:00:00-12:00")


def trashed_beside_its_twin(person):
    live = person.add(BEES)["id"]
    person.call("patch", f"memories/{live}", {"content": SESAME})
    person.call("delete", f"memories/{person.add(BEES, tags=['old'])['id']}")
    person.call("patch", f"memories/{live}", {"content": BEES})


def with_an_erased_part(person):
    parts = [memory.pk for memory in keep(person, BEES, SESAME, quote="So I said.")]
    whole = merged(person, *parts, content="Bees.")
    for step in ("unmerge", "restore"):
        person.call("post", f"memories/{whole}/{step}")
    erase(person, parts[1])


@pytest.mark.parametrize(
    "store",
    [
        discarded_draft,
        grown_by_masking,
        of_a_kind_since_forbidden,
        at_the_ends_of_time,
        trashed_beside_its_twin,
        with_an_erased_part,
    ],
)
def test_an_export_always_reads_back_whole(owner, outsider, store):
    store(owner)
    export = exported(owner)
    assert bring(outsider, export)["left_out"] == []
    assert comparable(exported(outsider)) == comparable(export)


def test_an_end_in_the_year_9999_reads_back_as_none(owner, outsider):
    keep(owner, BEES, expires_at=datetime(9999, 12, 31, tzinfo=UTC))
    bring(outsider, exported(owner))
    assert outsider.namespace.memories.get().expires_at is None


@pytest.mark.parametrize("order", [1, -1])
def test_what_two_imports_gave_an_older_memory_goes_with_the_second_undo(owner, order):
    bees = owner.add(BEES)["id"]
    jobs = [bring(owner, [{"content": BEES, "tags": ["x"]}], "a.json") for _ in "12"][::order]
    undo(owner, jobs[0])
    assert owner.memory(bees)["tags"] == ["x"]
    undo(owner, jobs[1])
    assert owner.memory(bees)["tags"] == []


def test_a_mark_that_the_person_has_repeated_since_stays(owner):
    bees = owner.add(BEES)["id"]
    job = bring(owner, [{"content": BEES, "local_only": True}], "a.json")
    owner.add(BEES, local_only=True)
    undo(owner, job)
    assert owner.memory(bees)["local_only"]


def test_what_waited_for_an_answer_waits_again(owner):
    keep(owner, BEES, status="pending")
    job = bring(owner, BEES)
    assert (owner.contents(), questions(owner)) == ([BEES], [])
    undo(owner, job)
    assert (owner.contents(), questions(owner)) == ([], [("unsure", BEES, None)])


def test_what_its_chats_sent_to_the_trash_comes_back(owner):
    owner.add(BEES, at="2020-01-01T00:00:00Z")
    job = bring(owner, [chat("Forget that I keep bees.")])
    assert owner.contents() == []
    undo(owner, job)
    assert owner.contents() == [BEES]


def test_what_its_chats_shared_without_asking_is_withdrawn(owner, llm):
    owner.call("patch", "settings", {"always_share": True})
    said = "A furlong is 220 yards."
    llm.say(facts(fact(said, said, layer="public", kind="definition")))
    job = bring(owner, [chat(said)])
    assert len(owner.call("get", "suggestions")["results"]) == 1
    undo(owner, job)
    assert "furlong" not in everything()
