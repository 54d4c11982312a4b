import re

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group
from rest_framework.test import APIClient

from memories.access import Caller
from memories.models import AuditEntry, Link, Memory, Source
from memoryhub.accounts.models import Key, User
from policies.models import DEFAULTS, PolicyProfile, default_profile
from tests.support import dump
from tests.support.people import Person, work

MEMORY = "memories_memory"


def test_an_entry_is_added_and_edited_through_the_domain(pages, outsider):
    pages.post(MEMORY, "add", content="The workshop is by the canal.", tags="Places, #office")
    entry = Memory.objects.get()
    assert (entry.layer, entry.kind, entry.tags) == ("public", "claim", ["places", "office"])
    pages.post(
        MEMORY, "change", entry.pk, content="The canteen serves soup on Fridays.", kind="claim"
    )
    assert outsider.recalled("Which day has broth for lunch in the cafeteria?") == [
        "The canteen serves soup on Fridays."
    ]
    assert list(AuditEntry.objects.values_list("action", flat=True)) == ["edited", "created"]
    assert "The workshop is by the canal." in pages.get(MEMORY, "change", entry.pk)


def test_a_refused_edit_keeps_what_was_typed(pages, admin):
    entry = admin.add("The workshop is by the canal.", "public")["id"]
    admin.call("patch", f"memories/{entry}", {"title": "Workshop"})
    stale = pages.post(
        MEMORY, "change", entry, content="Typed with care.", kind="claim", opened_at_version=1
    )
    assert "has changed since you opened it" in stale
    assert "Typed with care." in stale
    assert "only these kinds" in pages.post(MEMORY, "add", content="Typed with care.", kind="fact")
    assert "already remembered" in pages.post(
        MEMORY, "add", content="The workshop is by the canal."
    )
    assert Memory.objects.get().content == "The workshop is by the canal."
    assert not LogEntry.objects.exists()


def test_candidates_are_approved_and_rejected_once(pages, owner):
    first, second = (
        owner.add(text, "public")["id"] for text in ("Boats float.", "Invoices are due in 30 days.")
    )
    assert "Approved 1 memory." in pages.act(MEMORY, "approve", [first])
    assert "Reject these candidates?" in pages.act(MEMORY, "reject", [first, second])
    assert "Left 1 unchanged" in pages.act(
        MEMORY, "reject", [first, second], reason="Not for everyone."
    )
    assert owner.contents(layer="public") == ["Boats float."]
    assert owner.memory(second)["reason"] == "Not for everyone."


def test_memories_are_linked_merged_trashed_restored_and_erased(pages, admin):
    ids = [
        admin.add(text, "public")["id"] for text in ("Boats float.", "Invoices are due in 30 days.")
    ]
    pages.post("memories_link", "add", origin=ids[0], target=ids[1], kind="related")
    pages.post("memories_link", "delete", Link.objects.get(automatic=False).pk, post="yes")
    assert list(AuditEntry.objects.values_list("action", flat=True)[:2]) == ["unlinked", "linked"]
    assert "Merge from 2 to" in pages.act(MEMORY, "merge", ids[:1], content="Alone.")
    pages.act(MEMORY, "merge", ids, content="Boat invoices are due in 30 days.")
    whole = [Memory.objects.get(status="active").pk]
    assert "Trashed 1 memory." in pages.act(MEMORY, "trash", ids + whole)
    assert admin.contents(layer="public") == []
    pages.act(MEMORY, "restore", whole)
    assert admin.contents(layer="public") == ["Boat invoices are due in 30 days."]
    pages.act(MEMORY, "delete_selected", whole, sure=True)
    assert "30 days" not in dump.everything()


def test_an_agents_namespace_is_listed_and_wiped(pages, service, service_key, owner):
    agent = service.person("planner", is_agent=True)
    Person(agent).add("The deploy runs on Mondays.")
    owner.add("I like tea.")
    listing = pages.get("memories_namespace", owner__is_agent__exact=1)
    assert "planner" in listing
    assert "1 namespace" in listing
    ids = [Caller(agent).personal.pk]
    assert "planner: 1 memory" in pages.act("memories_namespace", "wipe", ids, word="yes")
    assert Memory.objects.count() == 2
    pages.act("memories_namespace", "wipe", ids, word="wipe")
    assert Memory.objects.get().content == "I like tea."


def test_a_profile_is_made_edited_and_assigned_with_a_history(pages, owner):
    pages.post("policies_policyprofile", "add", name="Strict", layer="personal")
    strict = PolicyProfile.objects.get(name="Strict")
    values = DEFAULTS["personal"] | {
        "name": "Strict",
        "allowed_kinds": "fact,recipe",
        "tunable": "on",
    }
    pages.post("policies_policyprofile", "change", strict.pk, **values)
    pages.post("memories_namespace", "change", owner.namespace.pk, policy=strict.pk)
    assert owner.add("Dal needs lentils.", kind="recipe")["outcome"] == "stored"
    assert strict.changes.first().after == {"allowed_kinds": ["fact", "recipe"]}


def test_a_default_profile_is_not_deleted(pages):
    default = default_profile("personal").pk
    PolicyProfile.objects.get(pk=default).namespaces.all().delete()
    assert "can&#x27;t be deleted" in pages.act(
        "policies_policyprofile", "delete_selected", [default], sure=True
    )
    assert not LogEntry.objects.exists()


def test_a_service_key_is_shown_once_and_revoked(pages, service):
    assert "required" in pages.post("accounts_key", "add", name="No service")
    [secret] = re.findall(
        r"mh_[\w-]{40,}", pages.post("accounts_key", "add", service=service.pk, name="Chat")
    )
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert api.post("/api/v1/recall", {"query": "hello"}).status_code == 200
    assert secret not in dump.everything()
    key = Key.objects.get(name="Chat")
    assert f"Revoked “{key}”." in pages.act("accounts_key", "revoke", [key.pk])
    assert "had already been revoked" in pages.act("accounts_key", "revoke", [key.pk])
    assert api.post("/api/v1/recall", {"query": "hello"}).status_code == 401


def test_deleting_a_person_counts_the_suggestions_that_go_with_them(pages, owner):
    owner.add("Boats float.", "public")
    assert "never approved: 1" in pages.get("accounts_user", "delete", owner.user.pk)


def test_a_person_is_added_and_made_a_moderator_or_an_admin(pages):
    pages.post(
        "accounts_user",
        "add",
        username="noor",
        password1="correct horse",
        password2="correct horse",
    )
    noor = User.objects.get(username="noor").pk
    moderators = Group.objects.get(name="Moderators").pk
    pages.post(
        "accounts_user", "change", noor, username="noor", is_active="on", groups=[moderators]
    )
    person = Person(User.objects.get(pk=noor))
    assert (person.caller.is_moderator, person.caller.is_admin) == (True, False)
    pages.post("accounts_user", "change", noor, username="noor", is_active="on", is_superuser="on")
    assert person.browser.get("/admin/").status_code == 200


def test_an_admin_cannot_lock_themselves_out(pages, admin):
    pages.post("accounts_user", "change", admin.user.pk, username="admin")
    pages.post("accounts_user", "delete", admin.user.pk, post="yes")
    assert admin.browser.get("/admin/").status_code == 200


def test_the_overview_counts_the_queue_and_retries_failures(admin, owner):
    owner.add("I like tea.")
    owner.retain("Remember that I play the oboe.")
    Source.objects.update(status="failed", error="The LLM could not be reached.")
    owner.retain("Hello.")
    overview = admin.browser.get("/admin/").text
    for shown in (
        "<b>1</b> personal memory",
        "1 turn waits",
        "The LLM could not be reached.",
        "Retry 1 failed turn",
    ):
        assert shown in overview
    admin.browser.post("/admin/retry-failed")
    work()
    assert set(Source.objects.values_list("status", flat=True)) == {"done"}
