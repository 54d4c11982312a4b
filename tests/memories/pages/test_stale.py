"""A form is opened, something else changes the same thing, and then the form is saved."""

from datetime import UTC, datetime

import pytest
from django.contrib.admin import site
from django.contrib.auth.models import Group, Permission

from memories.curate import preferences
from memories.models import Endpoint, Memory, SiteSettings
from policies.models import KINDS, default_profile
from tests.support.curation import fresh, keep
from tests.support.forms import Form

LATER = datetime(2100, 1, 1, 9, 30, tzinfo=UTC)
FIRST_URL = "http://127.0.0.1:8001/v1"
SECOND_URL = "http://127.0.0.1:8002/v1"


def editor(person, memory):
    return Form.open(person, f"/memories/{memory.pk}/edit", "form.editor")


def in_admin(admin, model, pk):
    return Form.open(admin, f"/admin/{model}/{pk}/change/", "#content-main form")


def settings_of(person):
    return Form.open(person, "/settings", "#settings")


def test_an_edit_that_is_saved_again_after_a_conflict_keeps_the_other_change(owner):
    [memory] = keep(owner, "I play the oboe.", tags=["music"])
    tab = editor(owner, memory)
    other = {"local_only": True, "tags": ["a, b"], "expires_at": LATER, "scope": "folder:1"}
    owner.call("patch", f"memories/{memory.pk}", other)
    tab = tab.refused(content="I play the tuba.")
    assert "has changed since" in tab.reply.text
    assert (tab.values["local_only"], tab.values["expires_at"]) == (["on"], ["2100-01-01"])
    tab.save()
    saved = fresh(memory)
    assert saved.content == "I play the tuba."
    assert {name: getattr(saved, name) for name in other} == other


def test_it_holds_through_two_conflicts_and_for_what_the_other_change_cleared(owner):
    [memory] = keep(owner, "I play the oboe.\nBadly.", local_only=True, expires_at=LATER)
    tab = editor(owner, memory)
    owner.call("patch", f"memories/{memory.pk}", {"local_only": False, "expires_at": None})
    tab = tab.refused(title="Music")
    owner.call("patch", f"memories/{memory.pk}", {"content": "I play the harp."})
    tab.refused().save()
    saved = fresh(memory)
    assert (saved.title, saved.content) == ("Music", "I play the harp.")
    assert (saved.local_only, saved.expires_at) == (False, None)


def test_the_other_change_can_be_taken_back_once_it_has_been_shown(owner):
    [memory] = keep(owner, "I play the oboe.")
    tab = editor(owner, memory)
    owner.call("patch", f"memories/{memory.pk}", {"local_only": True})
    tab.refused(title="Music").save(local_only=[])
    assert (fresh(memory).title, fresh(memory).local_only) == ("Music", False)


def test_a_request_without_the_note_saves_every_field(owner):
    [memory] = keep(owner, "I play the oboe.", tags=["music"], local_only=True)
    owner.browser.post(f"/memories/{memory.pk}/edit", {"content": "I sing.", "kind": "fact"})
    saved = fresh(memory)
    assert (saved.content, saved.tags, saved.local_only) == ("I sing.", [], False)


@pytest.mark.parametrize(
    ("path", "selector"),
    [("/policies/{}", "#policy"), ("/admin/policies/policyprofile/{}/change/", "#content form")],
)
def test_an_old_tab_leaves_the_lock_on_tuning(admin, path, selector):
    pk = default_profile("personal").pk
    tab = Form.open(admin, path.format(pk), selector)
    admin.call("patch", f"policies/{pk}", {"tunable": False, "max_links": 0})
    tab.refused(recall_k=99).save(recall_k=9)
    saved = default_profile("personal")
    assert (saved.tunable, saved.max_links, saved.recall_k) == (False, 0, 9)


def test_each_box_of_a_list_counts_as_a_field(owner):
    owner.call("patch", "policies/mine", {"allowed_kinds": ["fact", "todo", "decision"]})
    tab = Form.open(owner, "/policies", "#policy")
    owner.call("patch", "policies/mine", {"allowed_kinds": ["fact", "todo", "glossary"]})
    tab.save(allowed_kinds=["fact", "decision", "pattern"])
    assert owner.namespace.policy.allowed_kinds == ["fact", "glossary", "pattern"]


def test_a_persons_copy_starts_from_the_shared_values_of_today(owner, admin):
    tab = Form.open(owner, "/policies", "#policy")
    admin.call("patch", f"policies/{default_profile('personal').pk}", {"novelty_min": 0.5})
    tab.save(recall_k=9)
    own = owner.namespace.policy
    assert (own.novelty_min, own.recall_k, own.allowed_kinds) == (0.5, 9, KINDS["personal"])


def test_an_old_settings_page_does_not_turn_learning_back_on(owner):
    tab = settings_of(owner)
    owner.call("patch", "settings", {"capture": False, "ask_first": True})
    tab.save(save="all", context_messages=7, recall=[])
    saved = owner.namespace
    assert (saved.capture, saved.ask_first) == (False, True)
    assert (saved.context_messages, saved.recall) == (7, False)


def test_an_old_settings_page_keeps_apart_a_folder_that_it_never_listed(owner):
    owner.namespace.scopes.create(name="folder:work")
    tab = settings_of(owner)
    owner.namespace.scopes.create(name="folder:health", apart=True)
    tab.save(save="all", apart=["folder:work"])
    assert owner.namespace.scopes.filter(apart=True).count() == 2


@pytest.fixture
def moved_llm(owner):
    """The LLM's form, opened before the person moved to another service. Neither is called."""
    SiteSettings.objects.update(private_hosts=["127.0.0.1"])
    owner.call("put", "settings/llm", {"url": FIRST_URL, "model": "small", "key": "first"})
    tab = settings_of(owner)
    owner.call("put", "settings/llm", {"url": SECOND_URL, "model": "small", "key": "second"})
    return tab


def test_choosing_a_model_leaves_the_newer_url_and_key(owner, moved_llm):
    moved_llm.save(save="all", model="large")
    llm = preferences.own_llm(owner.caller)
    assert (llm.url, llm.model, llm.key) == (SECOND_URL, "large", "second")


def test_a_key_goes_to_the_url_that_it_was_typed_beside(owner, moved_llm):
    moved_llm.save(save="all", key="renewed")
    llm = preferences.own_llm(owner.caller)
    assert (llm.url, llm.key) == (FIRST_URL, "renewed")


def test_the_admins_edit_is_refused_once_and_then_keeps_the_other_change(admin):
    pk = admin.add("A fathom is six feet.\nSailors use it.", "public")["id"]
    tab = in_admin(admin, "memories/memory", pk)
    other = {"content": "A fathom is 1.83 m.", "tags": ["a, b"], "expires_at": LATER}
    admin.call("patch", f"memories/{pk}", other | {"pinned": True})
    tab = tab.refused(title="Fathom")
    assert "has changed since" in tab.reply.text
    tab.save()
    saved = Memory.objects.get(pk=pk)
    assert (saved.title, saved.pinned) == ("Fathom", True)
    assert {name: getattr(saved, name) for name in other} == other


def test_an_old_tab_gives_no_rights_back(admin, moderator):
    tab = in_admin(admin, "accounts/user", moderator.user.pk)
    in_admin(admin, "accounts/user", moderator.user.pk).save(is_active=[], groups=[])
    tab.save(first_name="Mo")
    saved = moderator.caller.person
    assert (saved.first_name, saved.is_active, saved.groups.count()) == ("Mo", False, 0)


def test_an_old_tab_gives_a_group_no_permission_back(admin):
    group = Group.objects.create(name="Editors")
    group.permissions.add(Permission.objects.get(codename="moderate"))
    tab = in_admin(admin, "auth/group", group.pk)
    group.permissions.clear()
    tab.save(name="Readers")
    assert not Group.objects.get(name="Readers").permissions.exists()


def test_an_old_tab_keeps_the_sites_llm_and_trusts_no_model_again(admin):
    SiteSettings.objects.update(trusted_models=["llama", "qwen"])
    tab = in_admin(admin, "memories/sitesettings", 1)
    newer = in_admin(admin, "memories/sitesettings", 1)
    newer.save(trusted_models="llama", url=FIRST_URL, model="small", key="first")
    tab.save(shown_memories=9)
    saved = SiteSettings.objects.get()
    assert (saved.shown_memories, saved.trusted_models) == (9, ["llama"])
    assert (Endpoint.objects.get().url, Endpoint.objects.get().key) == (FIRST_URL, "first")


def test_an_old_tab_keeps_the_copy_that_a_person_has_made_since(admin, owner):
    tab = in_admin(admin, "memories/namespace", owner.namespace.pk)
    owner.call("patch", "policies/mine", {"recall_k": 9})
    assert tab.save().status_code == 302
    assert owner.namespace.policy.recall_k == 9


def test_every_form_that_the_admin_can_change_carries_the_note(admin, service, support, rf):
    admin.add("A fathom is six feet.", "public")
    request = rf.get("/")
    request.user = admin.user
    checked = 0
    for model, model_admin in site._registry.items():
        # The log of failed sign-ins has a change page, but every field of it is read-only.
        if model_admin.has_change_permission(request) and model._meta.app_label != "axes":
            name = f"{model._meta.app_label}/{model._meta.model_name}"
            row = model_admin.get_queryset(request).first()
            assert in_admin(admin, name, row.pk).values["shown"], name
            checked += 1
    assert checked >= 8
