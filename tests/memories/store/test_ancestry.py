"""Erasure and undo follow what came from what."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.curate import upkeep
from memories.models import Link, Memory
from tests.support.curation import erase, fresh, keep, merged, questions
from tests.support.dump import everything
from tests.support.importing import bring, exported

WHOLE = "My dog Pepper is a whippet."


@pytest.fixture
def parts(owner):
    return [
        *keep(owner, "My dog is called Pepper.", quote="Meet Pepper", tags=["pets"]),
        *keep(owner, "Pepper is a whippet.", quote="She's a sighthound"),
    ]


@pytest.fixture
def whole(owner, parts):
    return merged(owner, *(part.pk for part in parts), content=WHOLE)


def descents(person):
    replacing = Link.objects.filter(namespace=person.namespace, kind="replaces")
    return sorted(replacing.values_list("descent", flat=True))


def leave_the_trash(person, memory_id):
    person.call("delete", f"memories/{memory_id}")
    long_ago = timezone.now() - timedelta(days=upkeep.TRASH_DAYS + 1)
    Memory.objects.filter(pk=memory_id).update(updated_at=long_ago)
    upkeep.run()


def test_a_merge_is_told_from_a_replacement_at_each_stage_and_in_an_export(owner, outsider, whole):
    keep(owner, "I live in Ghent.", replaces=[keep(owner, "I live in Tartu.")[0].pk])
    for step, descent in (("", "merged"), ("unmerge", "unmerged"), ("restore", "separate")):
        if step:
            owner.call("post", f"memories/{whole}/{step}")
        outsider.call("post", "wipe", {"layer": "personal", "confirm": True})
        bring(outsider, exported(owner))
        assert descents(owner) == descents(outsider) == sorted([descent, descent, "superseded"])


@pytest.mark.parametrize("remove", [erase, leave_the_trash])
@pytest.mark.parametrize("imported", [False, True])
def test_a_merged_memory_that_was_restored_outlives_a_part(owner, whole, remove, imported):
    owner.call("post", f"memories/{whole}/unmerge")
    owner.call("post", f"memories/{whole}/restore")
    if imported:
        export = exported(owner)
        owner.call("post", "wipe", {"layer": "personal", "confirm": True})
        bring(owner, export)
    remove(owner, Memory.objects.get(content="Pepper is a whippet.").pk)
    assert set(owner.contents()) == {WHOLE, "My dog is called Pepper."}
    assert "sighthound" not in everything()
    assert [row.quote for row in Memory.objects.get(content=WHOLE).evidence.all()] == [
        "Meet Pepper"
    ]


def test_a_merged_memory_left_in_the_trash_goes_with_a_part(owner, parts, whole):
    owner.call("post", f"memories/{whole}/unmerge")
    erase(owner, parts[1].pk)
    assert "whippet" not in everything()


@pytest.mark.parametrize("status", ["active", "paused", "trashed", "replaced"])
def test_a_part_that_is_set_free_by_an_erasure_stands_as_the_whole_did(owner, parts, whole, status):
    owner.call("patch", f"memories/{whole}", {"local_only": True})
    if status == "paused":
        owner.call("patch", f"memories/{whole}", {"status": status})
    elif status == "trashed":
        owner.call("delete", f"memories/{whole}")
    elif status == "replaced":
        keep(owner, "I have no dog.", replaces=[Memory.objects.get(pk=whole).pk])
    erase(owner, parts[1].pk)
    assert (fresh(parts[0]).status, fresh(parts[0]).local_only) == (status, True)
    assert "whippet" not in everything()


def test_erasing_the_middle_of_a_chain_keeps_its_ends_joined(owner):
    [first] = keep(owner, "I live in Tartu.")
    [second] = keep(owner, "Home is Porto.", replaces=[first.pk])
    [third] = keep(owner, "Ghent, these days.", replaces=[second.pk])
    erase(owner, second.pk)
    assert (fresh(first).status, first.links_in.get().origin) == ("replaced", third)


def test_the_parts_of_a_replaced_merge_face_what_replaced_it(owner, parts, whole):
    keep(owner, "I have no pets.", replaces=[Memory.objects.get(pk=whole).pk])
    owner.call("post", f"memories/{whole}/unmerge")
    assert {other for _, _, other in questions(owner)} == {part.content for part in parts}


def test_in_a_merge_the_stricter_setting_holds_and_the_form_says_so(owner):
    soon, later = (timezone.now() + timedelta(days=days) for days in (5, 50))
    parts = [
        *keep(owner, "I ski."),
        *keep(owner, "I skate.", status="paused", expires_at=later),
        *keep(owner, "I sledge.", expires_at=soon, local_only=True),
    ]
    ids = [part.pk for part in parts]
    form = owner.browser.get("/memories/merge", {"ids": ids}).text
    assert "is paused" in form
    assert f"until {timezone.localdate(soon):%-d %b %Y}" in form
    whole = Memory.objects.get(pk=merged(owner, *ids))
    assert (whole.status, whole.expires_at, whole.local_only) == ("paused", soon, True)


def test_an_earlier_wording_leaves_a_merged_memory_its_tags(owner, whole):
    owner.call("patch", f"memories/{whole}", {"content": "Pepper.", "kind": "preference"})
    restored = owner.call("post", f"memories/{whole}/revisions/1/restore")
    assert [restored[name] for name in ("content", "tags", "kind")] == [
        WHOLE,
        ["pets"],
        "preference",
    ]


def test_a_merge_made_by_hand_outlives_a_chat_that_only_repeated_it(owner, whole):
    owner.say(f"Remember that {WHOLE}", chat_id="gone")
    assert len(owner.memory(whole)["sources"]) == 3
    owner.call("post", "forget", {"chat_id": "gone"})
    assert owner.contents() == [WHOLE]


def test_a_part_that_is_set_free_keeps_the_wholes_scope_and_end(owner, parts, whole):
    end = timezone.now()
    owner.call("patch", f"memories/{whole}", {"scope": "folder:vet", "expires_at": end})
    upkeep.run()
    erase(owner, parts[1].pk)
    part = fresh(parts[0])
    assert (part.status, part.scope, part.expires_at) == ("expired", "folder:vet", end)
