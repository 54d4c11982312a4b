"""Opens every page, the admin's too, with every kind of object that it can show."""

import re
from itertools import product
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from django.contrib import admin
from django.test import Client, RequestFactory
from django.urls import resolve, reverse
from django.views.generic import RedirectView

from memories.access import Right
from memories.curate.documents import listed
from memories.models import (
    LIVE,
    AuditEntry,
    Change,
    Channel,
    ErasedSuggestion,
    Evidence,
    Import,
    Link,
    Memory,
    Progress,
    Review,
    Source,
    Status,
)
from memories.pages.public import STATUSES
from memoryhub.accounts.models import DELETED, User
from policies.models import DEFAULTS, Layer, PolicyChange, PolicyProfile
from tests.memories.pages.specimens import Specimens
from tests.support import site

pytestmark = pytest.mark.django_db

HTMX = {"HX-Request": "true"}
# What a template prints for a value that isn't there, unlike the start of "None yet."
MISSING = re.compile(r"\bNone\b(?! (yet|has|available))")


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with site.for_a_module(django_db_blocker):
        yield Specimens()


def everyone(world):
    """The newcomer has nothing, and sees each page empty."""
    return world.keeper, world.moderator, world.reader, world.newcomer


def for_everyone(*paths):
    return lambda world: product(everyone(world), paths)


def for_keeper(*paths):
    return lambda world: product([world.keeper], paths)


def for_moderator(*paths):
    return lambda world: product([world.moderator], paths)


def one_of_each(memories):
    """Of those that are alike in all that a form or a list of choices can show."""
    kinds = ("namespace", "status", "scope", "author")
    return memories.order_by(*kinds, "created_at").distinct(*kinds)


def each_memory(path, who, **filters):
    def visits(world):
        person = getattr(world, who)
        for memory in one_of_each(person.caller.memories().filter(**filters)):
            yield person, path.format(memory.pk)

    return visits


def details(world):
    for person in (world.keeper, world.reader):
        for memory in person.caller.memories():
            yield person, f"/memories/{memory.pk}"


def lists(world):
    yield from product(everyone(world), ["/"])
    queries = [f"status={status}" for status in Status]
    queries += ["q=crate", "pinned=true", "pinned=false", "kind=fact", "tag=store+room"]
    queries += ["scope=folder:1", "since=2020-01-01&until=2100-01-01"]
    for query in queries:
        yield from product([world.keeper, world.newcomer], [f"/?{query}"])


def merges(world):
    for layer in Layer:
        memories = world.keeper.caller.memories().filter(namespace__layer=layer, scope="")
        active = memories.filter(status=Status.ACTIVE, document=None).first()
        paused = memories.filter(status=Status.PAUSED, document=None).first()
        yield world.keeper, f"/memories/merge?ids={active.pk}&ids={paused.pk}"


def public_lists(world):
    yield from product(everyone(world), ["/public", "/public?q=crate", "/public?tag=store+room"])
    for status in STATUSES:
        yield from product([world.moderator, world.reader], [f"/public?status={status}"])


def of_each_team(page, right=Right.READ, *queries):
    def visits(world):
        for person in everyone(world):
            for team in person.caller.teams:
                path = reverse(f"team-{page}", args=[team.pk])
                if not person.caller.may(right, team):
                    yield person, path, False
                else:
                    yield from product([person], [path, *(f"{path}?{query}" for query in queries)])

    return visits


def merges_into(world):
    waiting = world.moderator.caller.memories().filter(status=Status.PENDING)
    for candidate in waiting:
        for entry in one_of_each(candidate.namespace.memories.filter(status=Status.ACTIVE)):
            yield world.moderator, f"/moderation/{candidate.pk}/merge/{entry.pk}"


def imports(world):
    for job in Import.objects.all():
        yield world.keeper, f"/import/{job.pk}"


def documents(world):
    for person in everyone(world):
        for document in listed(person.caller, Layer.PUBLIC):
            yield person, f"/documents/{document.pk}"


def profiles(world):
    for profile in PolicyProfile.objects.filter(copy_of=None):
        for query in ("", "?q=scout", "?q=nobody"):
            yield world.keeper, f"/policies/{profile.pk}{query}"
    yield world.reader, "/policies/mine"


def passwords(world):
    for user in User.objects.all():
        yield world.keeper, f"/admin/accounts/user/{user.pk}/password/"


def admin_pages(model, model_admin):
    """By the name of their URLs. A model that joins the admin needs a specimen."""
    name = f"admin:{model._meta.app_label}_{model._meta.model_name}"

    def request_of(world):
        request = RequestFactory().get("/")
        request.user = world.keeper.user
        return request

    def of_each_row(page, is_allowed):
        def visits(world):
            request = request_of(world)
            rows = model_admin.get_queryset(request)
            assert rows.exists(), f"There is no {model.__name__} among the specimens."
            if model is Memory:
                rows = one_of_each(rows)
            elif model is Link:
                kinds = ("namespace", "kind", "automatic")
                rows = rows.order_by(*kinds).distinct(*kinds)
            for row in rows:
                yield (
                    world.keeper,
                    reverse(f"{name}_{page}", args=[row.pk]),
                    is_allowed(request, row),
                )

        return visits

    def add(world):
        is_allowed = model_admin.has_add_permission(request_of(world))
        yield world.keeper, reverse(f"{name}_add"), is_allowed

    changelist = reverse(f"{name}_changelist")
    return {
        f"{name}_changelist": for_keeper(f"{changelist}?all=", f"{changelist}?q=e"),
        f"{name}_add": add,
        f"{name}_change": of_each_row("change", model_admin.has_view_permission),
        f"{name}_history": of_each_row("history", model_admin.has_view_permission),
        f"{name}_delete": of_each_row("delete", model_admin.has_delete_permission),
    }


# By the name of the URL: who opens which addresses and, where they may not, False.
PAGES = {
    "memories": lists,
    "add": for_everyone("/memories/new"),
    "merge": merges,
    "memory": details,
    "edit": each_memory("/memories/{}/edit", "keeper"),
    "suggest": each_memory("/memories/{}/suggest", "keeper", namespace__layer=Layer.PERSONAL),
    "links": each_memory("/memories/{}/links", "keeper"),
    "about": for_everyone("/about", "/about?q=crate"),
    "preview": for_everyone("/preview"),
    "changes": for_everyone("/changes", *(f"/changes?action={name}" for name in Change.Action)),
    "review": for_everyone("/review"),
    "skipped": for_everyone("/review/skipped"),
    "settings": for_everyone("/settings"),
    "topics": for_everyone("/settings/topics"),
    "password": for_everyone("/settings/password"),
    "import": for_everyone("/import"),
    "import-report": imports,
    "documents": for_everyone("/documents"),
    "document": documents,
    "public": public_lists,
    "public-add": for_everyone("/public/add"),
    "suggestions": for_everyone("/public/suggestions"),
    "report": each_memory("/public/{}/report", "reader", namespace__owner=None),
    "moderation": for_moderator("/moderation"),
    "candidate": each_memory("/moderation/{}", "moderator", namespace__owner=None),
    "merge-into": merges_into,
    "reports": for_moderator("/moderation/reports"),
    "audit": for_moderator("/moderation/audit"),
    "teams": for_everyone("/teams"),
    "share": each_memory("/memories/{}/share", "keeper", namespace__layer=Layer.PERSONAL),
    "team-entries": of_each_team(
        "entries", Right.READ, "q=crate", "tag=store+room", *(f"status={one}" for one in STATUSES)
    ),
    "team-add": of_each_team("add"),
    "team-suggestions": of_each_team("suggestions"),
    "team-members": of_each_team("members"),
    "team-moderation": of_each_team("moderation", Right.INSPECT),
    "team-reports": of_each_team("reports", Right.INSPECT),
    "team-audit": of_each_team("audit", Right.INSPECT),
    "team-policy": of_each_team("policy", Right.MANAGE),
    "policies": for_everyone("/policies"),
    "policy": profiles,
    "policy-new": for_keeper("/policies/new"),
    "sign-in": for_everyone("/signin"),
    "sign-in-link": lambda world: [(world.keeper, world.sign_in_link())],
    "api-docs": for_everyone("/api/docs"),
    "admin:index": for_keeper("/admin/"),
    "admin:app_list": for_keeper("/admin/memories/", "/admin/accounts/", "/admin/policies/"),
    "admin:password_change": for_keeper("/admin/password_change/"),
    "admin:password_change_done": for_keeper("/admin/password_change/done/"),
    "admin:auth_user_password_change": passwords,
}
for model, model_admin in admin.site._registry.items():
    PAGES |= admin_pages(model, model_admin)

# These answer with a file, data or a redirect.
NO_PAGES = {
    "export",
    "health",
    "sign-out",
    "oidc-start",
    "oidc-finish",
    "openwebui-plugin",
    "admin:login",
    "admin:logout",
    "admin:autocomplete",
    "admin:jsi18n",
    "admin:view_on_site",
    "admin:open-webui",
    "admin:test-llm",
    "admin:retry-failed",
}
NOT_FOUND = {"api/<path:rest>", "openwebui/api/<path:rest>", "admin/(?P<url>.*)$"}


def name_of(route, pattern):
    if route.startswith("admin/"):
        return f"admin:{pattern.name}"
    return pattern.name


def can_be_a_page(pattern):
    view = getattr(pattern.callback, "view_class", None)
    if not view:
        return True
    is_api = hasattr(pattern.callback, "cls") and pattern.name != "api-docs"
    return hasattr(view, "get") and not is_api and view is not RedirectView


def fetch(person, path):
    reply = person.browser.get(path, follow=True)
    assert reply.status_code == 200, (person.user, path)
    assert not any(url.startswith("/signin") for url, _ in reply.redirect_chain)
    return reply


def opened(person, path):
    """The page, and those that follow it."""
    page = BeautifulSoup(fetch(person, path).text, "html.parser")
    assert not page.body.find_all(string=MISSING), (person.user, path)
    yield page
    following = page.select_one("a[rel=next]")
    if following:
        yield from opened(person, urlsplit(path).path + following["href"])


@pytest.fixture(scope="module")
def followed():
    return set()


def follow_links(person, page, followed):
    """A page offers no link that its reader can't open."""
    # The pages' script completes the address of a link that acts on a selection.
    for link in page.select("main a[href^='/']:not([data-with-selection])"):
        path = link["href"]
        # One of each kind: a memory's link differs from the next only in its number.
        words = re.sub(r"\d+", "", link.get_text())
        key = (person.user.pk, resolve(urlsplit(path).path).url_name, words)
        if key not in followed:
            followed.add(key)
            fetch(person, path)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_opens_with_everything_that_it_can_show(name, world, followed):
    visits = list(PAGES[name](world))
    assert visits
    for person, path, *is_allowed in visits:
        assert resolve(urlsplit(path).path).view_name == name
        if is_allowed == [False]:
            assert person.browser.get(path).status_code == 403
            continue
        for page in opened(person, path):
            follow_links(person, page, followed)


@pytest.mark.parametrize("name", ["memories", "add", "edit", "links", "public", "import-report"])
def test_so_does_the_part_that_htmx_asks_for(name, world):
    for person, path in PAGES[name](world):
        reply = person.browser.get(path, headers=HTMX)
        assert (reply.status_code, "<html" in reply.text) == (200, False), path


def test_every_page_has_an_entry():
    names = {
        name_of(route, pattern) or route
        for route, pattern in site.routes().items()
        if can_be_a_page(pattern) and route not in NOT_FOUND
    }
    assert names == PAGES.keys() | NO_PAGES


def test_the_specimens_are_of_every_kind(world):
    def found(rows, *fields):
        return set(rows.values_list(*fields))

    def every(*choices):
        return set(product(*choices))

    impossible = {
        (Layer.PUBLIC, Status.DRAFT),
        (Layer.TEAM, Status.DRAFT),
        (Layer.PERSONAL, Status.REJECTED),
    }
    assert found(Memory.objects, "namespace__layer", "status") == every(Layer, Status) - impossible
    assert found(Link.objects, "namespace__layer", "kind") == every(Layer, Link.Kind)
    assert found(Review.objects.filter(closed_at=None), "kind") == every(Review.Kind)
    assert found(Evidence.objects, "channel") == every(Channel)
    assert found(Change.objects, "channel") == every(Channel)
    for changes in (Change.objects.filter(undone_at=None), Change.objects.exclude(undone_at=None)):
        assert found(changes, "action") == every(Change.Action)
    assert Change.objects.filter(effects__memory=None).exists()
    assert found(Source.objects, "status") == every(Progress)
    read = Import.objects.exclude(format="")
    stages = set(Import.Stage) - {Import.Stage.READING}
    assert found(read, "format", "status") == every(Import.Format, stages)
    assert found(read, "layer", "status") == every(Layer, stages)
    assert found(Import.objects.filter(format=""), "status") == every(["reading", "failed"])
    assert found(PolicyProfile.objects, "layer", "is_default") == every(Layer, [True, False])
    assert Memory.objects.filter(status__in=LIVE, revisions__actor=None).exists()
    assert AuditEntry.objects.filter(actor__username=DELETED, memory=None).exists()
    assert PolicyChange.objects.filter(actor__username=DELETED).exists()
    assert ErasedSuggestion.objects.exists()


def test_a_preview_of_recall_shows_every_kind_of_match(world):
    for person in everyone(world):
        for asked in ({"message": "Where is crate 3?"}, {"message": "Hello"}):
            reply = person.browser.post("/preview", asked)
            assert (reply.status_code, "It would be given" in reply.text) == (200, True)


def test_a_preview_of_each_profile_shows_what_would_change(world):
    for profile in PolicyProfile.objects.filter(copy_of=None):
        values = DEFAULTS[profile.layer] | {"name": profile.name, "allowed_kinds": ["pattern"]}
        reply = world.keeper.browser.post(f"/policies/{profile.pk}", values | {"preview": ""})
        assert reply.status_code == 200
        assert reply.context["preview"].flipped > 0 or not profile.is_default


@pytest.mark.parametrize(
    ("model", "action"),
    [
        ("memories/memory", "reject"),
        ("memories/memory", "delete_selected"),
        ("memories/link", "delete_selected"),
        ("memories/namespace", "wipe"),
        ("memories/team", "wipe"),
        ("memories/team", "delete_selected"),
        ("policies/policyprofile", "delete_selected"),
        ("accounts/user", "delete_selected"),
        ("accounts/service", "delete_selected"),
        ("accounts/key", "delete_selected"),
    ],
)
def test_an_action_of_the_admin_asks_about_any_selection(world, model, action):
    path = f"/admin/{model}/"
    first = world.keeper.browser.get(path).context["cl"].result_list[0]
    selection = {"action": action, "_selected_action": first.pk, "select_across": 1, "index": 0}
    reply = world.keeper.browser.post(path, selection)
    assert reply.status_code == 200
    assert "change_list" not in reply.templates[0].name


def test_the_admin_shows_everyones_memories_where_it_may(world, settings):
    settings.ADMINS_READ_PERSONAL = True
    for memory in world.reader.namespace.memories.all():
        [page] = opened(world.keeper, f"/admin/memories/memory/{memory.pk}/change/")
        assert memory.content in page.text


@pytest.mark.parametrize(("path", "status"), [("/signin/used", 410), ("/no-such-page", 404)])
def test_a_visitor_gets_a_page_for_a_dead_link(path, status):
    reply = Client().get(path)
    assert (reply.status_code, "<h1>" in reply.text) == (status, True)
