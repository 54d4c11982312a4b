import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Memory, Review
from tests.support.curation import told, undo

HOSTILE = "<script>alert(1)</script> Boats float."


def test_everyone_searches_approved_entries_only(owner, outsider, moderator):
    moderator.add("The canteen serves soup on Fridays.", "public", tags=["food"])
    moderator.add(HOSTILE, "public", kind="concept")
    owner.add("The canteen closes in August.", "public")
    outsider.add("I never eat in the canteen.")
    for query in ({"q": "lunch in the cafeteria"}, {"tag": "food"}, {"kind": "claim"}):
        page = outsider.browser.get("/public", query)
        assert [memory.content for memory in page.context["page"]] == [
            "The canteen serves soup on Fridays."
        ]
    assert "&lt;script&gt;alert(1)" in outsider.browser.get("/public").text
    assert "No entry matches" in outsider.browser.get("/public", {"tag": "none"}).text


def test_only_moderators_find_what_was_rejected_or_deleted(owner, outsider, moderator):
    moderator.call("delete", f"memories/{moderator.add('Steel can be welded.', 'public')['id']}")
    moderator.call(
        "post",
        f"moderation/candidates/{owner.add('Boats float.', 'public')['id']}/reject",
        {"reason": "No."},
    )
    for status in ("trashed", "rejected"):
        pages = [
            person.browser.get("/public", {"status": status}).context["page"]
            for person in (moderator, outsider)
        ]
        assert list(map(len, pages)) == [1, 0]


def test_the_query_count_stays_flat(outsider, moderator):
    counts, browser = [], outsider.browser
    for texts in (
        ["Boats float."],
        ["Invoices are due in 30 days.", "Steel can be welded.", "Tea has caffeine."],
    ):
        for text in texts:
            moderator.add(text, "public", tags=["facts"])
        browser.get("/public")
        with CaptureQueriesContext(connection) as queries:
            browser.get("/public")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_entry_waits_unless_a_moderator_wrote_it(owner, moderator):
    mine = owner.browser.post(
        "/public/add", {"content": "Boats float.", "kind": "claim", "tags": "a,, b"}, follow=True
    )
    assert "Waiting" in mine.text
    moderator.browser.post("/public/add", {"content": "Steel can be welded.", "kind": "claim"})
    assert owner.contents(layer="public") == ["Steel can be welded."]
    assert Memory.objects.get(status="pending").tags == ["a", "b"]


def test_a_refused_entry_keeps_what_was_typed(owner):
    page = owner.browser.post(
        "/public/add", {"content": "Typed with care.", "kind": "claim", "tags": "x" * 51}
    )
    assert "up to 50 characters" in page.text
    assert "Typed with care." in page.text


def test_only_a_public_entry_is_reported_and_only_with_a_reason(owner, moderator):
    entry, own = moderator.add("Boats float.", "public")["id"], owner.add("I like tea.")["id"]
    assert "required" in owner.browser.post(f"/public/{entry}/report", {"note": " "}).text
    assert owner.browser.post(f"/public/{own}/report", {"note": "Mine."}).status_code == 404
    owner.browser.post(f"/public/{entry}/report", {"note": "Mine sank."})
    assert Review.objects.get().note == "Mine sank."


@pytest.mark.parametrize("limit", [{"scope": "folder:hr"}, {"local_only": True}])
def test_an_entry_that_is_not_recalled_everywhere_says_that_everyone_can_read_it(
    admin, outsider, limit
):
    content = "Salaries are reviewed in March."
    pk = admin.add(content, "public", **limit)["id"]
    assert outsider.recalled("When are salaries reviewed?") == []
    shown = [
        outsider.browser.get("/public").text,
        outsider.browser.get(f"/public/{pk}/report").text,
        admin.browser.get(f"/memories/{pk}/edit").text,
    ]
    for page in shown:
        assert content in page
        assert "Everyone can read it" in page
        assert "Kept apart" not in page
    detail = outsider.browser.get(f"/memories/{pk}").text
    assert "Everyone, even where it is not recalled" in detail
    in_admin = admin.browser.get(f"/admin/memories/memory/{pk}/change/").text
    assert in_admin.lower().count("everyone can read a public memory") == 2


def test_the_apis_description_says_that_a_scope_hides_no_public_memory(client, db):
    schema = client.get("/api/schema", headers={"Accept": "application/json"}).json()
    shapes = schema["components"]["schemas"]
    with_both = [
        shape["properties"]
        for shape in shapes.values()
        if {"scope", "local_only"} <= shape.get("properties", {}).keys()
    ]
    assert len(with_both) >= 4
    for fields in with_both:
        assert "everyone can read" in fields["scope"]["description"]
        assert "Everyone can read" in fields["local_only"]["description"]


def test_a_personal_memory_with_a_scope_is_called_kept_apart(owner):
    owner.add("My desk is on the third floor.", scope="folder:work")
    page = owner.browser.get("/").text
    assert ("Kept apart" in page, "Everyone can read" in page) == (True, False)


def test_adding_an_entry_names_it_and_can_be_undone(owner, moderator):
    for person, said, left in (
        (owner, "Sent “Boats float” to the moderators.", []),
        (moderator, "Added “Boats float”. It is recalled for everyone from now on.", ["trashed"]),
    ):
        added = person.browser.post("/public/add", {"content": "Boats float.", "kind": "claim"})
        message = told(added)
        undo(person, added)
        assert (str(message), list(Memory.objects.values_list("status", flat=True))) == (said, left)
