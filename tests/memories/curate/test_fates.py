"""Whatever becomes of a suggestion, its author can read why."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.curate import fates, forget, upkeep
from memories.models import ErasedSuggestion, Memory
from memories.store import sharing
from tests.support import dump
from tests.support.curation import all_told, erase, keep, shareable, told

WORDS = "The wombat room opens at eight."


class Layer:
    """The public one or a team with approval, where `admin` decides and `owner` suggests."""

    def __init__(self, namespace, admin):
        self.namespace, self.admin = namespace, admin
        self.where, self.pages, self.team = {"layer": "public"}, "/public", None
        if namespace.is_team:
            self.where = {"layer": "team", "team": namespace.external_id}
            self.pages, self.team = f"/teams/{namespace.pk}", namespace

    def add(self, person, content=WORDS):
        return person.add(content, "public", self.team)["id"]

    def approve(self, entry, **edits):
        self.admin.call("post", f"moderation/candidates/{entry}/approve", edits)

    def listed(self, person, route="suggestions"):
        return person.call("get", route, self.where | {"all": True})["results"]

    def page(self, person):
        return person.browser.get(f"{self.pages}/suggestions").text

    def in_admin(self, action, *ids, **answers):
        body = {"action": action, "_selected_action": ids, **answers}
        self.admin.browser.post("/admin/memories/memory/", body)


@pytest.fixture(params=["public", "team"])
def layer(request, admin, owner, outsider, support):
    if request.param == "public":
        return Layer(admin.caller.public, admin)
    support.approval = True
    support.save()
    for person in (admin, owner, outsider):
        person.join(support)
    return Layer(support, admin)


def test_one_that_is_out_of_use_stays_listed_in_its_authors_words_with_the_reason(
    owner, admin, layer
):
    entry = layer.add(owner)
    layer.approve(entry, content="The room opens at nine.")

    def check(status):
        [row] = layer.listed(owner)
        assert (row["status"], row["content"]) == (status, WORDS)
        page = layer.page(owner)
        assert row["reason"] == fates.REASONS[status]
        assert (row["reason"] in page, "/withdraw" in page) == (True, False)
        owner.call("delete", f"suggestions/{entry}", status=409)
        assert owner.call("get", "suggestions", layer.where)["results"] == []

    admin.call("patch", f"memories/{entry}", {"status": "paused"})
    check("paused")
    layer.in_admin("trash", entry)
    check("trashed")
    layer.in_admin("restore", entry)
    admin.call("patch", f"memories/{entry}", {"status": "active"})
    other = layer.add(admin, "Tea is free.")
    layer.in_admin("merge", entry, other, confirmed="yes", content="Free tea from nine.")
    check("merged")
    assert "Free tea from nine." in layer.page(owner)


def test_one_that_was_deleted_while_it_waited_can_be_withdrawn(owner, layer):
    entry = layer.add(owner)
    layer.in_admin("trash", entry)
    assert "/withdraw" in layer.page(owner)
    owner.call("delete", f"suggestions/{entry}", status=204)
    assert "wombat" not in dump.everything()
    assert layer.listed(owner) == layer.listed(owner, "suggestions/erased") == []


@pytest.mark.parametrize("cause", ErasedSuggestion.Cause)
def test_each_who_suggested_one_that_is_erased_is_told_why_without_its_words(
    owner, outsider, admin, layer, cause
):
    entry = layer.add(owner)
    layer.add(outsider)
    layer.add(admin, "Tea is free.")
    if cause == "erased":
        layer.in_admin("delete_selected", entry, post="yes")
    elif cause == "wiped":
        forget.wipe(admin.caller, layer.namespace)
    else:
        layer.in_admin("trash", entry)
        Memory.objects.update(updated_at=timezone.now() - timedelta(upkeep.TRASH_DAYS + 1))
        upkeep.run()
    for person in (owner, outsider):
        assert [row["cause"] for row in layer.listed(person, "suggestions/erased")] == [cause]
        assert cause.label in layer.page(person)
    assert layer.listed(admin, "suggestions/erased") == []
    assert "wombat" not in dump.everything()

    forget.wipe(owner.caller, owner.namespace)
    assert ErasedSuggestion.objects.get().author == outsider.user
    ErasedSuggestion.objects.update(erased_at=timezone.now() - timedelta(fates.NOTE_DAYS + 1))
    upkeep.run()
    assert not ErasedSuggestion.objects.exists()


def test_an_erased_one_is_known_by_the_memory_that_it_came_from_while_that_lasts(owner, moderator):
    [own] = keep(owner, WORDS)
    entry = sharing.suggest(owner.caller, own.pk, "The room opens early.").id
    moderator.call("delete", f"memories/{entry}")
    assert '"/public/suggestions">Trashed' in owner.browser.get(f"/memories/{own.pk}").text
    erase(moderator, entry)
    assert WORDS in owner.browser.get("/public/suggestions").text
    erase(owner, own.pk)
    assert "Its words are no longer kept" in owner.browser.get("/public/suggestions").text
    assert owner.call("get", "suggestions/erased")["results"][0]["suggested_from"] is None


def test_a_twin_is_called_what_it_is(owner, outsider, admin, layer):
    [own] = keep(owner, WORDS)
    form = {"content": WORDS, "kind": "claim"}
    door = f"/memories/{own.pk}/suggest"
    if layer.team:
        form |= {"kind": "fact", "team": layer.namespace.key}
        door = f"/memories/{own.pk}/share"

    def answers():
        pages = [owner.browser.post(url, form, follow=True) for url in (door, f"{layer.pages}/add")]
        [message] = {message for page in pages for message in all_told(page)}
        return message

    entry = layer.add(outsider)
    assert answers().endswith("eight” already, and it waits for a moderator.")
    layer.approve(entry)
    assert answers().endswith(" has “The wombat room opens at eight” already.")
    admin.call("patch", f"memories/{entry}", {"status": "paused"})
    assert "but it is paused" in answers()
    assert "but it is paused" in owner.add(WORDS, "public", layer.team)["reason"]
    Memory.objects.filter(pk=entry).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert owner.add(WORDS, "public", layer.team)["outcome"] == "pending"


def test_a_draft_that_repeats_a_paused_entry_is_not_said_to_be_sent(owner, moderator):
    entry = moderator.add(WORDS, "public")["id"]
    moderator.call("patch", f"memories/{entry}", {"status": "paused"})
    answered = owner.browser.post(f"/review/{shareable(owner, WORDS).pk}", {"answer": "send"})
    assert "but it is paused" in str(told(answered))
