"""The public layer, through the API."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest
from django.contrib.auth.models import Group
from django.db import connection

from memories.models import AuditEntry, Memory
from tests.support import dump
from tests.support.people import Person

HOURS = "The workshop is open on weekdays from 08:00 to 17:00."
QUESTION = "When is the workshop open?"


@pytest.fixture
def candidate(owner):
    return owner.add(HOURS, "public", tags=["office"])["id"]


def decide(moderator, candidate, action, status=None, **body):
    return moderator.call("post", f"moderation/candidates/{candidate}/{action}", body, status)


def listed(person, route):
    return person.call("get", route)["results"]


def test_a_candidate_is_recalled_only_once_approved(owner, outsider, moderator, candidate):
    assert outsider.recalled(QUESTION) == owner.recalled(QUESTION) == []
    decide(moderator, candidate, "approve")
    assert outsider.recalled(QUESTION) == [HOURS]
    trail = [(entry["actor"], entry["action"]) for entry in listed(moderator, "moderation/audit")]
    assert trail == [("moderator", "approved"), ("owner", "created")]


def test_a_candidate_comes_with_its_nearest_approved_entries_only(owner, moderator, candidate):
    moderator.add("The workshop is closed on public holidays.", "public")
    moderator.add("Tea has caffeine.", "public")
    moderator.add("My workshop at home is open all day.")
    owner.add("The workshop is open on Saturdays too.", "public")
    first, _ = listed(moderator, "moderation/candidates")
    assert (first["id"], first["author"]) == (candidate, "owner")
    assert [near["memory"]["content"] for near in first["nearest"]] == [
        "The workshop is closed on public holidays."
    ]


def test_an_edit_on_approval_is_what_is_recalled(outsider, moderator, candidate):
    decide(
        moderator, candidate, "approve", content="The canteen serves soup on Fridays.", version=1
    )
    assert outsider.recalled("When can I get soup for lunch?") == [
        "The canteen serves soup on Fridays."
    ]
    assert Memory.objects.get().revisions.last().content == HOURS


def test_words_that_the_moderator_has_not_seen_are_not_approved(moderator, admin, candidate):
    admin.call("patch", f"memories/{candidate}", {"content": "The workshop never opens."})
    decide(moderator, candidate, "approve", 409, version=1)
    assert Memory.objects.get().status == "pending"


def test_only_the_author_sees_why_it_was_rejected(owner, outsider, moderator, candidate):
    decide(moderator, candidate, "reject", 400, reason=" ")
    decide(moderator, candidate, "reject", reason="The hours changed.")
    assert [(row["status"], row["reason"]) for row in listed(owner, "suggestions")] == [
        ("rejected", "The hours changed.")
    ]
    assert listed(outsider, "suggestions") == []
    outsider.call("get", f"memories/{candidate}", status=404)


def test_a_merge_folds_text_and_tags_into_an_approved_entry(moderator, candidate):
    entry = moderator.add("The workshop is by the canal.", "public", tags=["places"])["id"]
    decide(moderator, candidate, "merge", 409, into=entry, content="Stale.", version=7)
    decide(moderator, candidate, "merge", 400, into=moderator.add("I like canals.")["id"])
    merged = decide(
        moderator, candidate, "merge", into=entry, content=f"{HOURS} It is by the canal."
    )
    assert (merged["id"], merged["tags"]) == (entry, ["places", "office"])
    assert moderator.contents(layer="public") == [f"{HOURS} It is by the canal."]
    assert listed(moderator, "moderation/candidates") == []


def test_a_bulk_decision_leaves_what_is_decided_or_not_a_candidate(owner, moderator, candidate):
    other, own = (
        owner.add("Invoices are due in 30 days.", "public")["id"],
        moderator.add("I like tea.")["id"],
    )
    decide(moderator, candidate, "reject", reason="No.")
    moderator.call("post", "moderation/decisions", {"ids": [other], "decision": "reject"}, 400)
    reply = moderator.call(
        "post", "moderation/decisions", {"ids": [candidate, other, own], "decision": "approve"}
    )
    assert (reply["decided"], list(reply["left"])) == ([other], [candidate, own])
    assert owner.contents(layer="public") == ["Invoices are due in 30 days."]


def test_an_author_withdraws_a_suggestion_until_it_is_approved(
    owner, outsider, moderator, candidate
):
    outsider.call("delete", f"suggestions/{candidate}", status=404)
    owner.call("delete", f"suggestions/{candidate}", status=204)
    assert "weekdays" not in dump.everything()
    again = owner.add(HOURS, "public")["id"]
    decide(moderator, again, "approve")
    owner.call("delete", f"suggestions/{again}", status=409)


@pytest.mark.parametrize(("answer", "left"), [("keep", [HOURS]), ("discard", [])])
def test_a_report_is_settled_once(outsider, moderator, candidate, answer, left):
    outsider.call("post", f"memories/{candidate}/report", {"reason": "Unseen."}, 404)
    decide(moderator, candidate, "approve")
    for reason in ("Wrong.", "It is open until 19:00."):
        outsider.call("post", f"memories/{candidate}/report", {"reason": reason}, 204)
    [report] = listed(moderator, "moderation/reports")
    assert (report["reporter"], report["note"]) == ("outsider", "It is open until 19:00.")
    for status in (204, 409):
        moderator.call(
            "post", f"moderation/reports/{report['id']}/answer", {"answer": answer}, status
        )
    assert outsider.contents(layer="public") == left


def test_neither_a_person_nor_a_service_key_can_moderate(outsider, guest, candidate):
    guest.user.groups.add(Group.objects.get(name="Moderators"))
    guest.user.is_superuser = True
    guest.user.save()
    for person in (outsider, guest):
        for route in ("candidates", "reports", "audit"):
            person.call("get", f"moderation/{route}", status=403)
        for action in ("approve", "reject", "merge"):
            decide(person, candidate, action, 403, reason="No.", into=str(uuid4()))
        person.call(
            "post", "moderation/decisions", {"ids": [candidate], "decision": "approve"}, 403
        )
        person.call("post", "moderation/reports/1/answer", {"answer": "keep"}, 403)
    assert Memory.objects.get().status == "pending"


@pytest.mark.django_db(transaction=True)
def test_of_moderators_who_decide_at_once_only_one_does(candidate):
    actions = ["approve", "reject"] * 3
    moderators = [Person.named(f"moderator-{number}") for number in range(len(actions))]
    Group.objects.get(name="Moderators").user_set.add(*(person.user for person in moderators))
    start = Barrier(len(actions))

    def race(person, action):
        start.wait()
        try:
            return person.api.post(
                f"/api/v1/moderation/candidates/{candidate}/{action}", {"reason": "No."}
            ).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        statuses = list(pool.map(race, moderators, actions))
    assert sorted(statuses) == [200, *[409] * 5]
    [decision] = AuditEntry.objects.exclude(action="created")
    assert decision.actor == moderators[statuses.index(200)].user
