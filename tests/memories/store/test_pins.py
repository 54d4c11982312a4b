"""No way in, and no way back, passes the limit on pins."""

import pytest
from django.urls import reverse

from memories import limits
from memories.curate import uniting
from memories.models import ACCEPTED
from memories.store import pins
from tests.support import importing
from tests.support.curation import all_told, fresh, keep, merged


@pytest.fixture(autouse=True)
def two_pins(monkeypatch):
    monkeypatch.setattr(limits, "PINNED", 2)


def pinned(person):
    in_use = person.namespace.memories.filter(pinned=True, status__in=ACCEPTED)
    return set(in_use.values_list("content", flat=True))


def fill(person):
    keep(person, "I ski.", "My kettle is red.", pinned=True)
    return {"I ski.", "My kettle is red."}


@pytest.mark.parametrize("status", ["trashed", "expired", "replaced"])
def test_what_is_restored_past_the_limit_comes_back_unpinned_and_says_so(owner, status):
    pair = keep(owner, "I row.", "My door is blue.", pinned=True, status=status)
    keep(owner, "I ski.", pinned=True)
    body = {"action": "restore", "ids": [memory.pk for memory in pair]}
    [message] = all_told(owner.browser.post("/memories/act", body, follow=True))
    assert message.startswith("Restored 2 memories. 1 memory came back unpinned.")
    assert (len(owner.contents()), len(pinned(owner)), "I ski." in pinned(owner)) == (3, 2, True)
    assert sum(memory.revisions.first().action == pins.CROWDED_OUT for memory in pair) == 1


def test_what_is_added_or_said_again_past_the_limit_is_kept_unpinned(owner):
    full = fill(owner)
    for outcome in ("stored", "duplicate"):
        result = owner.add("I play the oboe.", pinned=True)
        assert (result["outcome"], "It is not pinned." in result["reason"]) == (outcome, True)
    refusal = owner.call("patch", f"memories/{result['id']}", {"pinned": True}, 400)
    assert "There is room for no more." in str(refusal)
    assert pinned(owner) == full


def test_one_that_is_kept_in_review_finds_no_room(owner):
    [waiting] = keep(owner, "I row.", pinned=True, status="pending")
    full = fill(owner)
    owner.call("post", f"reviews/{waiting.reviews.get().pk}/answer", {"answer": "keep"})
    assert (fresh(waiting).status, pinned(owner)) == ("active", full)


def test_a_merge_keeps_its_pin_at_the_limit_and_its_undo_does_not_pass_it(owner):
    parts = keep(owner, "I row.", "My door is blue.", pinned=True)
    whole = merged(owner, *(part.pk for part in parts))
    assert owner.memory(whole)["pinned"]
    keep(owner, "I ski.", pinned=True)
    owner.call("post", f"memories/{whole}/unmerge")
    assert pinned(owner) == {"I ski.", "I row."}


def test_undoing_a_removal_does_not_pass_it(owner):
    [gone] = keep(owner, "I row.", pinned=True)
    owner.call("delete", f"memories/{gone.pk}")
    [removal] = owner.call("get", "changes", {"action": "removed"})["results"]
    full = fill(owner)
    owner.call("post", f"changes/{removal['id']}/undo")
    assert (fresh(gone).status, pinned(owner)) == ("active", full)


def test_neither_an_import_nor_joining_two_accounts_passes_it(owner, outsider):
    full = fill(owner)
    keep(outsider, "I row.", pinned=True)
    report = importing.bring(owner, importing.exported(outsider), "export.json")
    assert (report["stored"], report["unpinned"]) == (1, 1)
    page = owner.browser.get(reverse("import-report", args=[report["id"]]))
    assert "1 came without its pin" in page.text
    assert ("I row." in owner.contents(), pinned(owner)) == (True, full)
    keep(outsider, "My door is blue.", pinned=True)
    uniting.unite(owner.user, outsider.user)
    assert ("My door is blue." in owner.contents(), pinned(owner)) == (True, full)
