import pytest

from memories import limits
from memories.models import Memory
from memories.store import gate
from memories.store.candidate import Candidate
from tests.support import importing
from tests.support.curation import answer, conflict, fresh, keep, merged


def place(person, memory, in_profile, status=None):
    return person.call("patch", f"memories/{memory.pk}", {"in_profile": in_profile}, status)


def choices(person):
    return dict(person.namespace.memories.values_list("content", "in_profile"))


def test_the_choice_is_read_and_changed_through_the_api_and_kept_in_the_history(owner):
    [memory] = keep(owner, "I play darts.")
    assert owner.memory(memory.pk)["in_profile"] is None
    for choice in (True, False, None):
        assert place(owner, memory, choice)["in_profile"] is choice
    actions = memory.revisions.order_by("version").values_list("action", flat=True)
    assert list(actions[1:]) == ["put in the profile", "kept out of the profile", "made automatic"]
    assert not fresh(memory).hand_edited
    place(owner, memory, "perhaps", status=400)


def test_another_edit_leaves_it_alone(owner):
    [memory] = keep(owner, "I play darts.", in_profile=False)
    edited = owner.call("patch", f"memories/{memory.pk}", {"content": "I play pool."})
    assert edited["in_profile"] is False


def test_only_so_many_can_be_put_in(owner):
    words = [f"Shelf {number} holds jars." for number in range(limits.PROFILE_PICKS)]
    [first, *_] = keep(owner, *words, in_profile=True)
    [more] = keep(owner, "I play darts.")
    assert f"Up to {limits.PROFILE_PICKS} " in str(place(owner, more, True, status=400))
    place(owner, first, None)
    assert place(owner, more, True)["in_profile"]


def test_a_public_entry_or_an_instruction_has_no_place_in_a_profile(moderator):
    entry = Memory.objects.get(pk=moderator.add("A fathom is six feet.", layer="public")["id"])
    place(moderator, entry, True, status=400)
    [instruction] = keep(moderator, "Always answer in metric.", kind="instruction")
    place(moderator, instruction, False, status=400)


@pytest.mark.parametrize("choice", [True, False])
def test_it_passes_to_what_replaces_the_memory_and_is_there_after_an_undo(owner, choice):
    [old] = keep(owner, "I live in Leeds.", in_profile=choice)
    [new] = keep(owner, "I live in York.", replaces=[old.pk])
    assert fresh(new).in_profile is choice
    [change, *_] = owner.call("get", "changes")["results"]
    owner.call("post", f"changes/{change['id']}/undo")
    assert (fresh(old).status, fresh(old).in_profile) == ("active", choice)


def test_the_winner_of_a_conflict_keeps_a_choice_of_its_own(owner):
    question = conflict(owner, "I live in Leeds.", "I live in York.")
    place(owner, question.memory, False)
    place(owner, question.other, True)
    answer(owner, "new", about=["I live in Leeds.", "I live in York."])
    assert choices(owner)["I live in York."] is False


@pytest.mark.parametrize(
    ("first", "second", "whole"), [(True, None, True), (True, False, False), (None, None, None)]
)
def test_a_merge_takes_the_stricter_choice_and_its_undo_gives_each_its_own(
    owner, first, second, whole
):
    [darts] = keep(owner, "I play darts.", in_profile=first)
    [pool] = keep(owner, "I play pool.", in_profile=second)
    both = merged(owner, darts.pk, pool.pk)
    assert owner.memory(both)["in_profile"] is whole
    owner.call("post", f"memories/{both}/unmerge")
    assert (fresh(darts).in_profile, fresh(pool).in_profile) == (first, second)


def test_saying_it_again_does_not_bring_it_back_in(owner):
    keep(owner, "I live in Leeds.", in_profile=False)
    gate.admit(owner.caller, owner.namespace, [Candidate("I live in Leeds.", in_profile=True)])
    owner.add("I live in Leeds.")
    assert choices(owner) == {"I live in Leeds.": False}


@pytest.mark.parametrize("file_format", ["json", "csv"])
def test_it_survives_export_and_import(owner, outsider, file_format):
    keep(owner, "I play darts.", in_profile=True)
    keep(owner, "I live in Leeds.", in_profile=False)
    keep(owner, "I am vegan.")
    file = importing.exported(owner, format=file_format)
    importing.bring(outsider, file, f"export.{file_format}")
    assert choices(outsider) == choices(owner)


def test_undoing_an_import_takes_back_the_choice_that_it_brought(owner):
    keep(owner, "I play darts.")
    job = importing.bring(owner, "content,in_profile\nI play darts.,yes\n", "memories.csv")
    assert choices(owner) == {"I play darts.": True}
    importing.undo(owner, job)
    assert choices(owner) == {"I play darts.": None}
