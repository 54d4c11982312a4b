"""Each count and badge is what its page shows, or what its button does."""

import html
import re

import pytest
from django.utils import timezone

from memories.curate import groups, overview
from memories.models import Memory, Status
from memoryhub.accounts.removal import delete_person
from policies.models import default_profile
from tests.support import documents, importing
from tests.support.curation import all_told, conflict, failure, keep, unsure
from tests.support.people import Person

MEMORIES = "/admin/memories/memory/"


def rows(person, path):
    return len(re.findall(r"<li [^>]*data-row", person.browser.get(path).text))


def badges_of(person):
    menu = person.browser.get("/").context["groups"].values()
    return {tab.url: tab.waiting for tabs in menu for tab in tabs}


def in_admin(admin, path):
    return admin.browser.get(path).context["cl"].result_list


def stock(moderator, author, reporter, team=None):
    """One entry in use and one waiting, one open report, and the same again out of sight."""
    in_use, paused, trashed = (
        moderator.add(text, "public", team)["id"]
        for text in ("Boats float.", "Tea has caffeine.", "Steel can be welded.")
    )
    for entry in (in_use, trashed):
        reporter.call("post", f"memories/{entry}/report", {"reason": "Wrong."})
    moderator.call("patch", f"memories/{paused}", {"status": "paused"})
    moderator.call("delete", f"memories/{trashed}")
    author.add("Invoices are due in 30 days.", "public", team)
    withdrawn = author.add("The canteen closes in August.", "public", team)["id"]
    moderator.call("delete", f"memories/{withdrawn}")
    leaver = Person.named(f"leaver-{bool(team)}")
    if team:
        leaver.join(team)
    leaver.add("Parking is free on Sundays.", "public", team)
    leaver.call("post", f"memories/{in_use}/report", {"reason": "Old."})
    delete_person(leaver.user)


@pytest.fixture
def site(admin, owner, outsider, support, service):
    closed = groups.named(service, "closed", "Closed")
    for team in (support, closed):
        team.approval = True
        team.save()
        for person in (admin, owner, outsider):
            person.join(team)
        stock(admin, owner, outsider, team)
    closed.closed_at = timezone.now()
    closed.save()
    stock(admin, owner, outsider)
    Person.named("off", is_active=False).join(support, is_moderator=True)


def test_the_badges_of_moderation_and_teams_and_the_admins_figures(site, admin, support):
    team = f"/teams/{support.pk}"
    badges = badges_of(admin)
    for badge, pages in (
        ("/moderation", ["/moderation", "/moderation/reports"]),
        ("/teams", [f"{team}/moderation", f"{team}/reports"]),
    ):
        assert (badges[badge], [rows(admin, page) for page in pages]) == (2, [1, 1])

    [summary] = admin.browser.get("/teams").context["summaries"]
    members = admin.browser.get(f"{team}/members")
    assert (summary.waiting, summary.entries, rows(admin, team)) == (2, 1, 1)
    assert summary.members == len(members.context["page"]) == 3
    assert "<strong>5 memories</strong>" in members.text
    assert support.memories.count() == 5

    figures = re.findall(
        r'<a href="([^"]+)"><b>(\d+)</b> ([^<]+)', admin.browser.get("/admin/").text
    )
    shown = {label: (html.unescape(url), int(count)) for url, count, label in figures}
    for label in ("public memory", "candidate waiting", "open report"):
        assert rows(admin, shown[label][0]) == shown[label][1] == 1
    for label in ("people", "agents", "team"):
        assert len(in_admin(admin, shown[label][0])) == shown[label][1]
    [row] = in_admin(admin, shown["team memory"][0])
    assert (row.active, row.members, row.moderators) == (1, 3, 1)


def test_the_badge_of_review_counts_what_the_page_lists(owner):
    unsure(owner)
    failure(owner)
    owner.call("delete", f"memories/{conflict(owner).memory_id}")
    paused = conflict(owner, "My desk is 12.", "My desk is 21.").memory_id
    owner.call("patch", f"memories/{paused}", {"status": "paused"})
    badges = badges_of(owner)
    assert badges["/review"] == rows(owner, "/review") == 3
    assert badges["/changes"] == owner.browser.get("/changes").text.count(">New<") > 0


def test_the_admins_failed_turns_add_up_to_what_its_button_retries(admin, owner):
    for number in range(overview.CAUSES + 2):
        turn = failure(owner)
        turn.error = f"Cause {number}."
        turn.save()
    page = admin.browser.get("/admin/").text
    assert sum(map(int, re.findall(r"<tr><td>(\d+)</td>", page))) == 7
    assert "Retry 7 failed turns" in page


def test_a_profile_counts_those_who_use_their_own_copy_of_it(admin, owner, outsider):
    assert outsider.namespace.policy == admin.namespace.policy
    owner.call("patch", "policies/mine", {"recall_k": 7})
    profiles = {row.pk: row.used_by for row in in_admin(admin, "/admin/policies/policyprofile/")}
    assert profiles[default_profile("personal").pk] == 3


def test_select_all_in_the_admin_wipes_only_what_its_question_listed(admin, owner):
    keep(owner, "I ski.")
    url = "/admin/memories/namespace/?layer__exact=personal"
    asked = {"action": "wipe", "select_across": 1, "_selected_action": owner.namespace.pk}
    kept = dict(admin.browser.post(url, asked).context["kept"])
    keep(Person.named("newcomer"), "I skate.")
    answer = {"confirmed": "yes", "word": "wipe"}
    again = admin.browser.post(url, kept | answer)
    assert ("The selection has changed" in again.text, Memory.objects.count()) == (True, 2)
    admin.browser.post(url, dict(again.context["kept"]) | answer)
    assert not Memory.objects.exists()


def test_the_admins_actions_say_what_they_leave_and_what_else_they_take(admin):
    *parts, third = (
        admin.add(text, "public")["id"] for text in ("Boats float.", "Tea is free.", "Tax is due.")
    )

    def act(action, *ids):
        return admin.browser.post(
            MEMORIES, {"action": action, "_selected_action": ids}, follow=True
        )

    assert all_told(act("merge", third)) == ["Merge from 2 to 20 memories at a time."]
    whole = admin.call("post", "memories/merge", {"ids": parts})["id"]
    assert all_told(act("trash", third, *parts)) == [
        "Trashed 1 memory.",
        "Left 2 unchanged: in the trash already, or part of a merged memory.",
    ]
    assert [count for _, count in act("delete_selected", whole).context["model_count"]] == [1, 2]


def test_a_document_counts_the_passages_that_each_reader_gets(admin, owner):
    documents.bring(admin, documents.FIRST)
    (paused, _), (trashed, _), _ = documents.texts(admin)
    admin.call("patch", f"memories/{paused}", {"status": "paused"})
    admin.call("delete", f"memories/{trashed}")
    path = f"/documents/{documents.listed(admin)['leave.md']['id']}"
    for person, count in ((admin, 2), (owner, 1)):
        assert f"<span>{count} passage" in person.browser.get("/documents").text
        assert rows(person, path) == count
    removed = admin.browser.post(f"{path}/remove", follow=True)
    assert all_told(removed) == [
        "Removed “leave.md”, and moved its 2 passages to the trash. "
        "Importing its file again brings it back."
    ]
    admin.call("post", f"memories/{trashed}/restore")
    assert "Restored after it was removed" in admin.browser.get("/documents").text


def test_an_import_counts_only_what_still_waits_in_review(owner, outsider):
    keep(outsider, "I ski.", "My kettle is red.", status=Status.PENDING)
    job = importing.bring(owner, importing.exported(outsider), "export.json")
    page = f"/import/{job['id']}"
    assert "2 wait for you" in owner.browser.get(page).text
    question = owner.namespace.reviews.first()
    owner.call("post", f"reviews/{question.pk}/answer", {"answer": "keep"})
    assert "1 waits for you" in owner.browser.get(page).text


def test_the_overview_counts_a_person_who_has_stored_nothing(admin, owner):
    assert admin.browser.get("/admin/").context["counts"]["people"] == 2
