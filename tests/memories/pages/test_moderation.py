import pytest

from memories.language import embedder
from memories.models import Memory, Review
from memories.store import conflicts
from tests.support.curation import told, undo
from tests.support.forms import Form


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
    assert "Rejected “Boats float”." in post(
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


@pytest.mark.parametrize(("act", "past"), [("approve", "approved"), ("reject", "rejected")])
def test_a_decision_names_its_entry_and_can_be_undone(owner, moderator, candidate, act, past):
    def decide():
        data = {"version": Memory.objects.get().version, "reason": "Not all of them."}
        return moderator.browser.post(f"/moderation/{candidate}/{act}", data)

    decided = decide()
    assert str(told(decided)).startswith(f"{past.capitalize()} “Boats float”.")
    assert str(told(decide())) == f"“Boats float”: This has already been decided: it was {past}."
    assert str(told(undo(moderator, decided))) == "Put “Boats float” back in the queue."
    assert "back in the queue already" in str(told(undo(moderator, decided)))
    assert (Memory.objects.get().status, owner.contents(layer="public")) == ("pending", [])
    assert "Not all of them" not in owner.browser.get("/public/suggestions").text


def test_an_undo_takes_back_nothing_that_has_changed_since(owner, moderator, admin, candidate):
    ids = [candidate, owner.add("Tea has caffeine.", "public")["id"]]
    decided = moderator.browser.post("/moderation", {"ids": ids, "decision": "approve"})
    assert str(told(decided)) == "Approved 2 candidates."
    admin.call("patch", f"memories/{candidate}", {"content": "Most boats float."})
    assert "has changed since you decided it" in str(told(undo(moderator, decided)))
    assert len(owner.contents(layer="public")) == 2


def approve(moderator, candidate):
    return moderator.browser.post("/moderation", {"ids": [candidate], "decision": "approve"})


def test_an_older_tabs_undo_leaves_a_later_decision(moderator, candidate):
    approved = approve(moderator, candidate)
    undo(moderator, approved)
    moderator.call("post", f"moderation/candidates/{candidate}/reject", {"reason": "No."})
    assert "has changed since you decided it" in str(told(undo(moderator, approved)))
    assert Memory.objects.get().status == "rejected"


def test_no_answer_to_a_report_stands_for_an_approval_that_was_undone(owner, moderator, candidate):
    def asked():
        return sorted(Review.objects.filter(closed_at=None).values_list("kind", flat=True))

    moderator.add("Invoices are due in 30 days.", "public")
    approved = approve(moderator, candidate)
    conflicts.flag(*Memory.objects.all())
    owner.call("post", f"memories/{candidate}/report", {"reason": "Not all of them."})
    undo(moderator, approved)
    for question, answer in zip(Review.objects.order_by("pk"), ["both", "keep"], strict=True):
        post(moderator, f"/moderation/reports/{question.pk}", answer=answer)
    assert (asked(), Memory.objects.get(pk=candidate).status) == ([], "pending")

    undo(moderator, moderator.browser.post(f"/moderation/{candidate}/reject", {"reason": "No."}))
    assert asked() == []
    approve(moderator, candidate)
    assert asked() == ["conflict", "report"]


def test_after_an_undone_approval_a_suggestion_is_its_authors_again(
    owner, outsider, moderator, candidate
):
    outsider.add("Boats float.", "public")
    undo(moderator, approve(moderator, candidate))
    post(owner, f"/public/{candidate}/withdraw")
    assert Memory.objects.get().author == outsider.user

    approved = approve(moderator, candidate)
    undo(moderator, approved)
    post(outsider, "/settings/wipe", confirm="erase everything")
    assert undo(moderator, approved).status_code == 404
    assert not Memory.objects.exists()


@pytest.mark.parametrize("text", ["Ships carry cargo.", "Ships and boats float."])
def test_a_merge_into_an_entry_can_be_undone(owner, moderator, text):
    entry = moderator.add("Ships carry cargo.", "public", tags=["sea"])["id"]
    moderator.call("patch", f"memories/{entry}", {"tags": ["sea", "trade"]})
    candidate = owner.add("Boats float.", "public", tags=["sea"])["id"]
    form = Form.open(moderator, f"/moderation/{candidate}/merge/{entry}", "main form")
    undone = undo(moderator, form.save(content=text))
    assert str(told(undone)) == "Put “Boats float” back in the queue."
    restored = moderator.memory(entry)
    assert (restored["content"], restored["tags"]) == ("Ships carry cargo.", ["sea", "trade"])
    assert moderator.memory(candidate)["status"] == "pending"


def test_undoing_a_merge_spares_an_entry_that_has_changed_since(moderator, admin, candidate):
    entry = moderator.add("Ships carry cargo.", "public")["id"]
    merged = Form.open(moderator, f"/moderation/{candidate}/merge/{entry}", "main form").save()
    assert "since you decided it" in str(told(undo(admin, merged)))
    admin.call("patch", f"memories/{entry}", {"content": "Ships are big."})
    assert "has changed since the merge" in str(told(undo(moderator, merged)))
    assert moderator.memory(candidate)["status"] == "rejected"


def test_an_approval_that_replaces_an_entry_says_how_to_go_back(owner, moderator):
    old = moderator.add("Ships carry cargo.", "public")["id"]
    new = owner.add("Boats float.", "public")["id"]
    conflicts.flag(Memory.objects.get(pk=new), Memory.objects.get(pk=old), proposal="superseded")
    for path in ("/moderation", f"/moderation/{new}"):
        assert "It is meant to replace" in moderator.browser.get(path).text
    page = post(moderator, "/moderation", ids=[new], decision="approve")
    assert ("That replaced 1 older entry." in page, "/moderation/undo" in page) == (True, False)
    assert "Ships carry cargo." in moderator.browser.get("/public?status=replaced").text
    assert "<strong>MemoryHub</strong> replaced" in moderator.browser.get("/moderation/audit").text


def test_a_selection_approves_no_words_that_were_not_shown(owner, moderator, admin, candidate):
    ids = [candidate, owner.add("Tea has caffeine.", "public")["id"]]
    tab = Form.open(moderator, "/moderation", "#bulk")
    admin.call("patch", f"memories/{candidate}", {"content": "Boats sink."})
    page = moderator.browser.get(tab.save(ids=ids, decision="approve").url).text
    assert "Left “Boats sink” in the queue" in page
    assert owner.contents(layer="public") == ["Tea has caffeine."]


def test_drawing_the_queue_embeds_nothing(moderator, candidate, monkeypatch):
    moderator.add("Ships carry cargo across the sea.", "public")
    monkeypatch.setattr(type(embedder.current()), "documents", None)
    assert "Ships carry cargo" in moderator.browser.get("/moderation").text


def test_a_candidates_pages_lead_back_to_its_page_of_the_queue(moderator, candidate):
    path = f"/moderation/{candidate}?page=2"
    assert path in moderator.browser.get("/moderation?page=2").text
    assert Form.open(moderator, path, "main form").save().url == "/moderation?page=2"


def test_a_report_says_when_its_entry_has_been_edited(owner, moderator):
    entry = moderator.add("Boats sink.", "public")["id"]
    owner.call("post", f"memories/{entry}/report", {"reason": "They float."})
    assert "Edited since" not in moderator.browser.get("/moderation/reports").text
    moderator.call("patch", f"memories/{entry}", {"content": "Boats float."})
    assert "Edited since" in moderator.browser.get("/moderation/reports").text


def test_edit_and_approve_works_again_after_a_conflict(moderator, admin, candidate):
    tab = Form.open(moderator, f"/moderation/{candidate}", "main form")
    admin.call("patch", f"memories/{candidate}", {"content": "Ships float.", "tags": ["sea"]})
    tab = tab.refused(content="Most boats float.")
    assert ("has changed since" in tab.reply.text, "Ships float." in tab.reply.text) == (True, True)
    tab.save()
    saved = Memory.objects.get()
    assert (saved.status, saved.content, saved.tags) == ("active", "Most boats float.", ["sea"])


@pytest.mark.parametrize(
    ("typed", "saved"), [({}, "Ships are big."), ({"content": "Both float."}, "Both float.")]
)
def test_merging_into_an_entry_works_again_after_a_conflict(moderator, candidate, typed, saved):
    entry = moderator.add("Ships carry cargo.", "public")["id"]
    tab = Form.open(moderator, f"/moderation/{candidate}/merge/{entry}", "main form")
    moderator.call("patch", f"memories/{entry}", {"content": "Ships are big."})
    tab = tab.refused(**typed)
    first, second = tab.save(), tab.save()
    assert saved in moderator.memory(entry)["content"]
    assert first.url == second.url == "/moderation"
    assert "Merged “Boats float” into “Ships are big”." in moderator.browser.get(second.url).text
