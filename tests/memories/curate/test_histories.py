"""A line of a history stays true, whatever has become of its people and its entries."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.utils.html import strip_tags

from memories.curate import upkeep
from memories.models import AuditEntry, Review, Revision
from memoryhub.accounts.models import Identity, User
from memoryhub.accounts.oidc import joining
from memoryhub.accounts.removal import delete_person
from policies.models import default_profile
from tests.support import documents, dump
from tests.support.curation import erase, merged
from tests.support.people import Person

GONE = "a deleted account"
FLOAT, STEEL = "Boats float.", "Steel can be welded."


def read(person, path):
    return " ".join(strip_tags(person.browser.get(path).text).split())


def trail(person, *fields, **where):
    rows = person.call("get", "moderation/audit", where)["results"]
    return [tuple(row[field] for field in fields) for row in reversed(rows)]


def decide(moderator, candidate, action, **body):
    moderator.call("post", f"moderation/candidates/{candidate}/{action}", body)


def test_a_deleted_persons_acts_are_a_deleted_accounts_and_nothing_of_them_stays(
    admin, lead, support
):
    leaver = Person.named("quillon", is_superuser=True, is_staff=True, email="q@quillon.example")
    leaver.join(support)
    entry, teams = leaver.add(FLOAT, "public")["id"], leaver.add(STEEL, team=support)["id"]
    profile = default_profile("public").pk
    leaver.call("patch", f"policies/{profile}", {"recall_k": 7})
    documents.bring(leaver, documents.FIRST)
    delete_person(leaver.user)

    assert set(trail(admin, "actor")) == {(GONE,)}
    assert trail(lead, "actor", layer="team", team="support") == [(GONE,)]
    for route in (f"memories/{entry}/revisions", f"policies/{profile}/history"):
        assert admin.call("get", route)["results"][0]["actor"] == GONE
    assert f"{GONE} submitted" in read(admin, "/moderation/audit")
    assert f"{GONE} submitted" in read(lead, f"/teams/{support.pk}/audit")
    assert f"Created by {GONE}" in read(lead, f"/memories/{teams}")
    assert f"by {GONE}" in read(admin, f"/policies/{profile}")
    assert f"by {GONE}" in read(admin, "/documents")
    assert "quillon" not in dump.everything()
    assert GONE not in read(admin, "/admin/accounts/user/")
    assert User.objects.count() == 2


def test_the_stand_in_for_deleted_accounts_is_out_of_everyones_reach(admin):
    stand_in = User.objects.stand_in()
    account = f"/admin/accounts/user/{stand_in.pk}"
    assert admin.browser.post(f"{account}/delete/", {"post": "yes"}).url == "/admin/"
    assert admin.browser.get(f"{account}/change/").url == "/admin/"
    assert admin.browser.get(f"{account}/password/").status_code == 404
    field = {"app_label": "memories", "model_name": "membership", "field_name": "person"}
    offered = admin.browser.get("/admin/autocomplete/", field).json()["results"]
    assert [person["id"] for person in offered] == [str(admin.user.pk)]
    namesake = {"username": GONE, "usable_password": "false"}
    refusal = admin.browser.post("/admin/accounts/user/add/", namesake)
    assert "Enter a valid username" in refusal.text
    assert (stand_in.is_active, stand_in.has_usable_password()) == (False, False)
    assert User.objects.stand_in() == stand_in


def test_what_a_deleted_admin_did_stays_in_the_admins_log(admin, owner):
    leaver = Person.named("leaver", is_superuser=True, is_staff=True)
    account = f"/admin/accounts/user/{owner.user.pk}"
    password = dict.fromkeys(["password1", "password2"], "a long new phrase")
    leaver.browser.post(f"{account}/password/", password | {"usable_password": "true"})
    admin.browser.post(f"/admin/accounts/user/{leaver.user.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(username="leaver").exists()
    assert f"{GONE} Changed password." in read(admin, f"{account}/history/")
    assert LogEntry.objects.count() == 2


def test_joining_two_accounts_keeps_the_acts_of_both_and_what_admins_did_to_them(
    admin, moderator, guest
):
    moderator.add(FLOAT, "public")
    password = dict.fromkeys(["password1", "password2"], "a long new phrase")
    reset = f"/admin/accounts/user/{moderator.user.pk}/password/"
    admin.browser.post(reset, password | {"usable_password": "true"})
    joining.join(Identity(person=moderator.user), guest.user)
    assert trail(admin, "actor") == [("guest",)]
    assert "Changed password." in read(admin, f"/admin/accounts/user/{guest.user.pk}/history/")


def test_only_what_memoryhub_did_is_put_down_to_it(admin, client, service_key):
    body = {"layer": "public", "items": [{"content": FLOAT}]}
    headers = {"Authorization": f"Bearer {service_key}"}
    client.post("/api/v1/memories", body, "application/json", headers=headers)
    admin.add(STEEL, "public", expires_at="2020-01-01T00:00:00Z")
    upkeep.run()
    assert trail(admin, "actor", "action") == [
        ("someone", "created"),
        ("admin", "created"),
        (None, "expired"),
    ]
    page = read(admin, "/moderation/audit")
    assert ("someone submitted" in page, "MemoryHub expired" in page) == (True, True)


def test_a_line_has_the_text_as_it_was_then_until_that_is_erased(owner, moderator):
    entry = owner.add("The wombat room opens at eight.", "public")["id"]
    decide(moderator, entry, "approve", content="The room opens at nine.")
    assert trail(moderator, "action", "content") == [
        ("created", "The wombat room opens at eight."),
        ("edited", "The room opens at nine."),
        ("approved", "The room opens at nine."),
    ]
    assert re.search("owner submitted [^T]*The wombat", read(moderator, "/moderation/audit"))
    erase(moderator, entry)
    assert set(trail(moderator, "content")) == {(None,)}
    assert "wombat" not in dump.everything()


def test_an_earlier_rejection_does_not_show_a_later_ones_reason(owner, moderator):
    entry = owner.add(FLOAT, "public")["id"]
    decide(moderator, entry, "reject", reason="Too short.")
    moderator.call("post", f"memories/{entry}/restore")
    decide(moderator, entry, "reject", reason="Too obvious.")
    assert read(moderator, "/moderation/audit").count("Too obvious.") == 1


@pytest.mark.parametrize("way", ["folded in", "merged", "overtaken"])
def test_a_merge_says_into_what_until_that_is_erased(owner, moderator, way):
    part, text = owner.add(FLOAT, "public")["id"], "Steel boats float."
    if way == "folded in":
        whole = moderator.add(STEEL, "public")["id"]
        decide(moderator, part, "merge", into=whole, content=text)
    elif way == "merged":
        decide(moderator, part, "approve")
        whole = merged(moderator, part, moderator.add(STEEL, "public")["id"], content=text)
    else:
        whole, text = moderator.add(FLOAT, "public")["id"], FLOAT
    moderator.call("patch", f"memories/{whole}", {"content": "Ships sail."})
    assert (part, "merged", whole) in trail(moderator, "memory", "action", "merged_into")
    assert moderator.call("get", f"memories/{part}/revisions")["results"][0]["merged_into"] == whole
    for path in ("/moderation/audit", f"/memories/{part}"):
        assert f"Into: {text}" in read(moderator, path)
    if way != "merged":  # Whose parts go with it.
        erase(moderator, whole)
        assert "Into one that is now erased" in read(moderator, f"/memories/{part}")
        assert (part, "merged", None) in trail(moderator, "memory", "action", "merged_into")


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        ({"content": "Most boats float."}, "settled a report by editing"),
        ({"tags": ["mostly"]}, "settled a report by editing"),
        ({"pinned": True}, "dismissed a report on"),
    ],
)
def test_a_report_that_led_to_an_edit_is_not_logged_as_dismissed(owner, moderator, edit, line):
    entry = moderator.add(FLOAT, "public")["id"]
    moderator.call("patch", f"memories/{entry}", {"title": "Before the report"})
    owner.call("post", f"memories/{entry}/report", {"reason": "Mine sank."})
    moderator.call("patch", f"memories/{entry}", edit)
    moderator.call(
        "post", f"moderation/reports/{Review.objects.get().pk}/answer", {"answer": "keep"}
    )
    page = read(moderator, "/moderation/audit")
    assert re.findall("settled a report by editing|dismissed a report on", page) == [line]


def test_the_upgrade_finds_the_acts_of_those_who_were_deleted_before_it(admin, moderator, owner):
    entry = owner.add(FLOAT, "public")["id"]
    decide(moderator, entry, "approve")
    moderator.call("patch", f"memories/{entry}", {"expires_at": "2020-01-01T00:00:00Z"})
    upkeep.run()
    for model in (AuditEntry, Revision):  # As release 1 left them.
        model.objects.update(actor=None)
    migration = import_module("memoryhub.accounts.migrations.0004_deleted_accounts")
    migration.name_deleted_accounts(apps, None)
    expected = [("someone", "created"), (GONE, "approved"), (GONE, "edited"), (None, "expired")]
    assert trail(admin, "actor", "action") == expected
    revisions = admin.call("get", f"memories/{entry}/revisions")["results"]
    assert [(row["actor"], row["action"]) for row in reversed(revisions)] == expected
