import pytest
from django.contrib import admin as django_admin
from django.contrib.admin.models import LogEntry

from memories.models import Link, Memory, Source
from tests.support import dump

SECRET = "zebrafish"
AUTOCOMPLETE = {
    "app_label": "memories",
    "model_name": "link",
    "field_name": "origin",
    "term": SECRET,
}


@pytest.fixture
def private(owner):
    """A memory, with the secret in each place that a person's words reach."""
    first = owner.add(f"I breed {SECRET}.", title=SECRET, tags=[SECRET], scope=SECRET)["id"]
    second = owner.add("I own a boat.")["id"]
    Link.objects.create(namespace=owner.namespace, origin_id=first, target_id=second)
    owner.namespace.scopes.create(name=SECRET, label=SECRET)
    owner.retain(f"My {SECRET} are ill.", chat_id=SECRET)
    Source.objects.update(status="failed", error="The LLM could not be reached.")
    owner.call("patch", "policies/mine", {"recall_k": 7})
    return first


def every_page(browser):
    """The list of each registered model, and each page and action of each of its rows."""
    yield browser.get("/admin/")
    for model, model_admin in django_admin.site._registry.items():
        root = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        ids = list(model._default_manager.values_list("pk", flat=True))
        listing = browser.get(root, {"_facets": "True"}, follow=True)
        yield listing
        yield browser.get(f"{root}add/")
        for pk in ids:
            yield from (
                browser.get(f"{root}{pk}/{page}/", follow=True)
                for page in ("change", "history", "delete")
            )
        for action in model_admin.get_actions(listing.wsgi_request):
            yield browser.post(root, {"action": action, "_selected_action": ids}, follow=True)


def test_no_page_of_the_admin_shows_personal_text(admin, moderator, guest, private):
    moderator.add("Boats float.", "public")
    shown = "".join(page.text for page in every_page(admin.browser))
    assert "Boats float." in shown
    assert SECRET not in shown
    assert Memory.objects.get(pk=private).version == 1


def test_no_search_or_filter_tells_what_a_memory_says(admin, pages, private):
    assert "0 memories" in pages.get("memories_memory", q=SECRET)
    assert "0 memories" in pages.get("memories_memory", content__icontains=SECRET)
    assert "0 links" in pages.get("memories_link", q=SECRET)
    assert admin.browser.get("/admin/autocomplete/", AUTOCOMPLETE).json()["results"] == []
    for model, lookup in [
        ("memories_namespace", "memories__content"),
        ("memories_namespace", "sources__messages"),
        ("memories_memory", "suggested_from__content"),
        ("accounts_user", "namespace__memories__content"),
    ]:
        assert (
            admin.browser.get(pages.url(model), {f"{lookup}__icontains": SECRET}).status_code == 400
        )


def test_a_hidden_memory_cannot_be_changed_or_linked_by_its_id(pages, admin, private):
    pages.post("memories_memory", "change", private, content="Changed.", kind="fact")
    pages.post("memories_memory", "delete", private, post="yes")
    refusal = pages.post(
        "memories_link", "add", origin=private, target=admin.add("Tea.")["id"], kind="related"
    )
    assert "no such memory" in refusal
    assert SECRET not in refusal
    assert Memory.objects.get(pk=private).content == f"I breed {SECRET}."


def test_the_operator_can_let_admins_read_but_the_log_still_holds_no_text(
    settings, admin, owner, pages, private
):
    settings.ADMINS_READ_PERSONAL = True
    assert f"I breed {SECRET}." in pages.get("memories_memory", q=SECRET)
    [found] = admin.browser.get("/admin/autocomplete/", AUTOCOMPLETE).json()["results"]
    assert found["text"] == f"I breed {SECRET}."
    admin.call("get", f"memories/{private}", status=404)

    pages.post("memories_memory", "change", private, content=f"I sell {SECRET}.", kind="fact")
    assert Memory.objects.get(pk=private).revisions.first().actor == admin.user
    pages.post("memories_memory", "delete", private, post="yes")
    assert not Memory.objects.filter(pk=private).exists()
    assert LogEntry.objects.count() == 2
    assert SECRET not in str(list(LogEntry.objects.values()))


def test_deleting_a_person_shows_a_count_and_erases_their_words(pages, owner, private):
    owner.add(f"Everyone should keep {SECRET}.", "public")
    assert "Personal memories: 2" in pages.get("accounts_user", "delete", owner.user.pk)
    pages.post("accounts_user", "delete", owner.user.pk, post="yes")
    assert SECRET not in dump.everything()


def test_only_superusers_get_in(client, moderator):
    moderator.user.is_staff = True
    moderator.user.save()
    assert moderator.browser.get("/admin/", follow=True).status_code == 403
    assert moderator.browser.post("/admin/retry-failed", follow=True).status_code == 403
    assert client.get("/admin/", follow=True).redirect_chain[-1][0] == "/signin?next=/admin/"
