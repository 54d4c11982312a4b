"""An Undo restores exactly what was there, or says why it can't."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from memories.curate import upkeep
from memories.models import LIVE, Change, Descent, Link, Review, Source, Status
from memories.store import conflicts, obstacles
from tests.support import curation
from tests.support.backups import restore
from tests.support.changes import latest, learn, listed, undo
from tests.support.curation import erase, fresh, keep
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

SESAME = "I am allergic to sesame."
REWORDED = "I have a sesame allergy."
EARLIER = timezone.now() - timedelta(days=90)
LATER = timezone.now() + timedelta(days=90)
MARKS = {"title": "Mine", "tags": ["old"], "local_only": True, "expires_at": LATER, "at": EARLIER}


def all_that_is_there(person):
    """All that the API tells of the live memories, but for their version, and the questions."""
    memories = {}
    for pk in person.namespace.memories.filter(status__in=LIVE).values_list("pk", flat=True):
        shown = person.memory(pk)
        del shown["version"], shown["updated_at"]
        links = person.call("get", f"memories/{pk}/links")["results"]
        # Erasure follows this kind, from a part to the merged memory in the trash.
        shown["links"] = [link for link in links if link["descent"] != Descent.UNMERGED]
        memories[pk] = shown
    return memories, sorted(curation.questions(person), key=str)


def with_ties(person, content, **fields):
    """A memory with every setting, a link, a conflict and a question."""
    memory = learn(person, content, **MARKS | fields)
    friend, rival = keep(person, "I own a red kayak.", "I collect old maps.")
    person.call("post", "links", {"origin": memory.pk, "target": friend.pk})
    conflicts.flag(rival, memory)
    person.namespace.reviews.create(kind=Review.Kind.RETIRE, memory=memory, note="Does it hold?")
    return memory


def test_an_addition_goes_to_the_trash_with_the_question_that_it_raised(owner):
    learn(owner, "My locker is 214.")
    before = all_that_is_there(owner)
    newcomer = learn(owner, "My locker is 352.")
    assert curation.questions(owner)
    undone = undo(owner, latest(owner))
    assert all_that_is_there(owner) == before
    assert (undone["memory"]["status"], undone["can_undo"]) == ("trashed", False)
    assert undone["undone_at"]

    owner.call("post", f"memories/{newcomer.pk}/restore")
    assert curation.questions(owner) == [("conflict", "My locker is 352.", "My locker is 214.")]


def test_a_rewording(owner):
    with_ties(owner, SESAME)
    before = all_that_is_there(owner)
    learn(owner, REWORDED, title="Food", tags=["new"], pinned=True, expires_at=LATER + timedelta(1))
    assert latest(owner)["action"] == "reworded"
    undone = undo(owner, latest(owner))
    assert all_that_is_there(owner) == before
    assert undone["quote"] == REWORDED


@pytest.mark.parametrize("status", [Status.ACTIVE, Status.PAUSED, Status.PENDING])
def test_a_replacement_with_no_question_between_the_two(owner, status):
    old = with_ties(owner, "My locker is 214.", status=status)
    before = all_that_is_there(owner)
    new = learn(owner, "My locker is 352.", replaces=[old.pk])
    assert fresh(old).status == Status.REPLACED
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before
    assert not Link.objects.touching([new]).exists()


def test_what_was_undone_differs_from_what_was_replaced(owner):
    old = learn(owner, "I live in Oslo.")
    new = learn(owner, "I live in Ghent.", replaces=[old.pk])
    undo(owner, latest(owner))
    assert owner.contents(status="replaced") == []
    for memory in (fresh(old), fresh(new)):
        assert (memory.held_until, memory.revisions.first().action) == (None, "undone")


@pytest.mark.parametrize("how", ["replaces", "merges"])
def test_a_replacement_by_a_memory_that_was_there_already(owner, how):
    old = with_ties(owner, "My locker is 214.")
    learn(owner, "My locker is 352.", at=EARLIER + timedelta(1))
    before = all_that_is_there(owner)
    assert ("conflict", "My locker is 352.", "My locker is 214.") in before[1]
    learn(owner, "My locker is 352.", **{how: [old.pk]})
    assert latest(owner)["action"] == "replaced"
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before


def test_a_merges_parts_come_back_and_erasing_one_still_reaches_its_words(owner):
    parts = [with_ties(owner, "I have a dog."), learn(owner, "My pet is called Pepper.")]
    before = all_that_is_there(owner)
    whole = learn(owner, "I have a dog called Pepper.", merges=[part.pk for part in parts])
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before
    assert set(whole.links_out.values_list("descent", flat=True)) == {Descent.UNMERGED}
    erase(owner, parts[1].pk)
    owner.call("get", f"memories/{whole.pk}", status=404)


@pytest.mark.parametrize("status", [Status.ACTIVE, Status.PAUSED])
def test_a_removal(owner, status):
    memory = with_ties(owner, SESAME, pinned=True, status=status)
    before = all_that_is_there(owner)
    owner.call("delete", f"memories/{memory.pk}")
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before


def test_a_request_to_forget(owner):
    with_ties(owner, SESAME)
    before = all_that_is_there(owner)
    owner.say("Forget that I am allergic to sesame.")
    assert latest(owner)["action"] == "removed"
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before


def test_an_edit_through_the_api_is_compared_with_what_came_meanwhile(owner):
    memory = learn(owner, "My locker is 214.", at=EARLIER)
    owner.call("patch", f"memories/{memory.pk}", {"content": "I own a red kayak."})
    edit = latest(owner)
    learn(owner, "My locker is 352.")
    undo(owner, edit)
    assert (fresh(memory).hand_edited, fresh(memory).last_said_at) == (False, EARLIER)
    assert curation.questions(owner) == [("conflict", "My locker is 352.", "My locker is 214.")]


@pytest.mark.parametrize("accepted_by", ["keeping", "repeating"])
def test_what_waited_waits_again_with_what_it_would_replace(owner, accepted_by):
    old = learn(owner, "I live in Oslo.", at=EARLIER)
    learn(owner, "I live in Ghent.", replaces=[old.pk], status=Status.PENDING)
    before = all_that_is_there(owner)
    if accepted_by == "keeping":
        curation.answer(owner, "keep", about=["I live in Ghent."])
    else:
        learn(owner, "I live in Ghent.")
    assert latest(owner)["action"] == "replaced"
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before
    curation.answer(owner, "keep", about=["I live in Ghent."])
    assert owner.contents() == ["I live in Ghent."]


def test_changes_are_undone_one_after_another(owner):
    memory = learn(owner, SESAME)
    learn(owner, REWORDED)
    other = learn(owner, "I can eat anything now.", replaces=[memory.pk])
    owner.call("delete", f"memories/{other.pk}")
    assert [change["can_undo"] for change in listed(owner)] == [True, False, False, False]
    for change, left in zip(
        listed(owner), [[other.content], [REWORDED], [SESAME], []], strict=True
    ):
        undo(owner, change)
        assert owner.contents() == left


def _edit(person, old, new):
    person.call("patch", f"memories/{new.pk}", {"tags": ["home"]})


def _delete(person, old, new):
    person.call("delete", f"memories/{new.pk}")


def _restore(person, old, new):
    person.call("post", f"memories/{old.pk}/restore")


def _erase_the_old(person, old, new):
    erase(person, old.pk)


def _add_a_twin(person, old, new):
    keep(person, old.content)


def _repeat(person, old, new):
    learn(person, new.content)


def _prefer_to_another(person, old, new):
    [other] = keep(person, "I live in Lyon.")
    conflicts.flag(other, new)
    curation.answer(person, "old", about=[other.content, new.content])


def _undo(person, old, new):
    undo(person, latest(person))


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (_edit, obstacles.CHANGED),
        (_delete, obstacles.DELETED),
        (_restore, obstacles.RESTORED),
        (_erase_the_old, obstacles.ERASED),
        (_add_a_twin, obstacles.HAS_TWIN),
        (_repeat, obstacles.SAID_AGAIN),
        (_prefer_to_another, obstacles.SUCCEEDED),
        (_undo, obstacles.UNDONE),
    ],
)
def test_it_says_why_it_no_longer_can_and_changes_nothing(owner, meanwhile, reason):
    old = learn(owner, "I live in Oslo.")
    new = learn(owner, "I live in Ghent.", replaces=[old.pk])
    meanwhile(owner, old, new)
    before = all_that_is_there(owner)
    [change] = listed(owner, action="replaced")
    assert (change["can_undo"], change["obstacle"]) == (False, reason)
    assert undo(owner, change, status=409)["error"]["message"] == reason
    assert all_that_is_there(owner) == before


def test_an_earlier_wording_that_has_a_twin_does_not_come_back(owner):
    learn(owner, SESAME)
    learn(owner, REWORDED)
    rewording = latest(owner)
    keep(owner, SESAME)
    assert undo(owner, rewording, status=409)["error"]["message"] == obstacles.HAS_TWIN


@pytest.mark.parametrize("known", [[], [SESAME]], ids=["added", "reworded"])
def test_a_turn_that_is_tried_again_does_not_bring_it_back(owner, llm, known):
    keep(owner, *known, at=EARLIER)
    llm.say(Raw(401))
    job = owner.say(f"Remember that {REWORDED} I keep bees too.")
    assert job["status"] == "failed"
    undo(owner, latest(owner))
    Change.objects.update(created_at=EARLIER)
    upkeep.run()
    llm.say(facts(fact(REWORDED, REWORDED), fact("I keep bees.", "I keep bees too.")))
    owner.call("post", f"sources/{Source.objects.get().pk}/retry")
    work()
    assert owner.contents() == ["I keep bees.", *known]


def test_a_request_to_forget_that_is_tried_again_does_not_remove_it_again(owner, llm):
    keep(owner, SESAME, at=EARLIER)
    llm.say(Raw(401))
    assert owner.say("Forget that I am allergic to sesame. I keep bees.")["status"] == "failed"
    undo(owner, latest(owner))
    llm.say(facts())
    owner.call("post", f"sources/{Source.objects.get().pk}/retry")
    work()
    assert owner.contents() == [SESAME]


@pytest.mark.django_db(transaction=True)
def test_a_change_can_be_undone_after_a_backup_is_restored(owner, tmp_path):
    old = with_ties(owner, "I live in Oslo.")
    before = all_that_is_there(owner)
    learn(owner, "I live in Ghent.", replaces=[old.pk])
    entries = listed(owner)
    call_command("backup", tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", "--replace")
    assert listed(owner) == entries
    undo(owner, latest(owner))
    assert all_that_is_there(owner) == before
    learn(owner, "I play the oboe.")
    assert latest(owner)["id"] > entries[0]["id"]


def test_saying_it_anew_after_an_undo_is_heard(owner):
    owner.say("Remember that I keep bees.")
    undo(owner, latest(owner))
    owner.say("Remember that I keep bees.")
    assert len(owner.contents()) == 1
