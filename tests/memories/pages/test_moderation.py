import pytest

from memories.models import Memory, Review
from memories.store import conflicts


@pytest.fixture
def candidate(owner):
    return owner.add("Boats float.", "public")["id"]


def post(person, path, **data):
    return person.browser.post(path, data, follow=True, headers={"Referer": "/moderation"}).text


def test_only_moderators_reach_any_of_it(owner, candidate):
    one = f"/moderation/{candidate}"
    for path in (
        "/moderation",
        "/moderation/reports",
        "/moderation/audit",
        one,
        f"{one}/merge/{candidate}",
    ):
        assert owner.browser.get(path).status_code == 403
    data = {
        "ids": [candidate],
        "decision": "approve",
        "version": 1,
        "reason": "No.",
        "content": "A.",
        "kind": "claim",
    }
    for path in ("/moderation", "/moderation/reports/1", one, f"{one}/approve", f"{one}/reject"):
        assert owner.browser.post(path, data).status_code == 403
    assert Memory.objects.get().status == "pending"


def test_the_second_moderator_is_told_and_keeps_what_they_typed(moderator, admin, candidate):
    post(admin, f"/moderation/{candidate}/reject", reason="Not all of them.")
    assert "already been decided" in post(moderator, f"/moderation/{candidate}/approve", version=1)
    assert "1 had already been decided" in post(
        moderator, "/moderation", ids=[candidate], decision="approve"
    )
    edit = post(
        moderator, f"/moderation/{candidate}", content="Most boats float.", kind="claim", version=1
    )
    assert "already been decided" in edit
    assert "Most boats float." in edit
    assert Memory.objects.get().status == "rejected"


def test_a_bulk_rejection_needs_a_selection_and_a_reason(owner, moderator, candidate):
    assert "Selection" in post(moderator, "/moderation", decision="approve")
    assert "Give a reason" in post(moderator, "/moderation", ids=[candidate], decision="reject")
    assert "Rejected 1 candidate." in post(
        moderator, "/moderation", ids=[candidate], decision="reject", reason="<No>"
    )
    assert "&lt;No&gt;" in owner.browser.get("/public/suggestions").text


def test_clashing_entries_are_settled_among_the_reports(moderator):
    for text in ("The workshop is by the canal.", "Invoices are due in 30 days."):
        moderator.add(text, "public")
    conflicts.flag(*Memory.objects.all())
    assert "Keep the newer" in moderator.browser.get("/moderation/reports").text
    post(moderator, f"/moderation/reports/{Review.objects.get().pk}", answer="new")
    assert moderator.contents(layer="public") == ["Invoices are due in 30 days."]


def test_the_audit_trail_outlives_an_entry_but_not_its_words(owner, moderator, candidate):
    post(owner, f"/public/{candidate}/withdraw")
    trail = moderator.browser.get("/moderation/audit").text
    assert "<strong>owner</strong> erased" in trail
    assert "Boats" not in trail
