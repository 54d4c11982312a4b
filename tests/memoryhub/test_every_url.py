"""Makes each call of the table of roles as every role, and looks at what it shows and changes."""

import asyncio
from dataclasses import dataclass

import pytest
from django.contrib import admin, messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import resolve

from memories.mcp.server import server
from memories.models import Endpoint, Evidence, Memory, Namespace, Revision
from memoryhub.accounts.models import User
from tests.memoryhub.roles import table as main
from tests.memoryhub.roles.table import EVERYONE, MODERATORS, OWNERS_KEYS, PEOPLE, Row
from tests.memoryhub.roles.team_table import LEGALS_KEYS, READERS, SUPPORTS_KEYS, TEAM_TABLE
from tests.memoryhub.roles.team_world import WorldWithTeams
from tests.memoryhub.roles.world import PRIVATE, UNAPPROVED
from tests.support import site

pytestmark = pytest.mark.django_db

TABLE = [*main.TABLE, *TEAM_TABLE]
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
SIGN_IN = ("/signin", "/admin/login/")
SIGN_OUT = ("/signout", "/admin/logout/")


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with site.for_a_module(django_db_blocker):
        yield WorldWithTeams()


@pytest.fixture(scope="module")
def untouched(world):
    return State.now(world)


@pytest.fixture(scope="module")
def urls(world):
    """One for each route."""
    found = (url_of(row, world) for row in TABLE)
    return {route_of(url): url for url in reversed(list(found))}


@dataclass
class State:
    tables: dict
    owners: list
    teams: list

    @classmethod
    def now(cls, world):
        return cls(checksums(), holdings(world), in_teams(world))


def checksums():
    """Of every table. That of namespaces leaves out the count by which an erasure is announced."""
    sums = " UNION ALL ".join(
        f"SELECT '{table}', sum(hashtext({text_of(table)})) FROM {table} stored"
        for table in connection.introspection.django_table_names(include_views=False)
    )
    with connection.cursor() as cursor:
        cursor.execute(sums)
        return dict(cursor.fetchall())


def text_of(table):
    if table == Namespace._meta.db_table:
        return "(to_jsonb(stored) - 'erasures')::text"
    return "md5(record_send(stored))"  # Spelling out the vectors would take most of a call's time.


def holdings(world):
    namespace = Namespace(pk=world.ids["namespace"])
    rows = (
        User.objects.filter(pk=world.ids["owner"]),
        Namespace.objects.filter(pk=namespace.pk),
        Endpoint.objects.filter(namespace=namespace),
        Revision.objects.filter(memory__namespace=namespace),
        Evidence.objects.filter(memory__namespace=namespace),
        namespace.links,
        namespace.reviews,
        namespace.sources,
        namespace.imports,
        namespace.decisions,
        namespace.scopes,
        world.owner.user.keys,
    )
    memories = namespace.memories.order_by("pk").values_list("pk", "version", "content", "status")
    return [list(memories), *(list(some.order_by("pk").values_list()) for some in rows)]


def in_teams(world):
    teams = [world.ids[name] for name in ("support", "legal", "closed")]
    memories = Memory.objects.filter(namespace__in=teams).order_by("pk")
    return list(memories.values_list("pk", "version", "content", "status"))


def filled(value, world):
    if isinstance(value, dict):
        return {name: filled(inner, world) for name, inner in value.items()}
    if isinstance(value, list):
        return [filled(inner, world) for inner in value]
    if isinstance(value, bytes):
        return SimpleUploadedFile("notes.txt", value)
    if isinstance(value, str):
        return value.format_map(world.ids)
    return value


def url_of(row, world):
    if row.method == "MCP":
        return "/mcp"
    return filled(row.target, world)


def route_of(url):
    return resolve(url.partition("?")[0]).route


def takes_json(url):
    view = resolve(url.partition("?")[0]).func
    return hasattr(view, "cls")  # Django REST framework's mark.


def send(client, row, role, world):
    url = url_of(row, world)
    body = filled(row.body, world)
    headers = world.headers[role]
    client.cookies.clear()
    if row.method == "MCP":
        params = {"name": row.target, "arguments": body}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = headers | {"Accept": "application/json, text/event-stream"}
        return client.post(url, call, content_type="application/json", headers=headers)
    request = getattr(client, row.method.lower())
    if row.method == "GET":
        return request(url, headers=headers)
    if takes_json(url) and "file" not in body:
        return request(url, body, content_type="application/json", headers=headers)
    return request(url, body, headers=headers)


def is_refusal(reply, row, shown):
    if reply.status_code >= 400:
        return True
    if row.method == "MCP":
        return reply.json()["result"]["isError"]
    asks_to_sign_in = reply.get("Location", "").startswith(SIGN_IN) and row.target not in SIGN_OUT
    told = messages.get_messages(reply.wsgi_request)
    complains = any(message.level >= messages.WARNING for message in told)
    form_has_errors = 'class="notice error"' in shown or "errorlist" in shown
    return asks_to_sign_in or complains or form_has_errors


def all_shown(reply):
    """With where it redirects to, and the messages for the next page."""
    told = messages.get_messages(reply.wsgi_request)
    parts = [reply.getvalue().decode(), *reply.headers.values(), *map(str, told)]
    return "\n".join(parts).lower()


def leaks_of(row, role, reply, shown):
    if PRIVATE in shown and role not in OWNERS_KEYS:
        yield "reads the owner's text"
    if UNAPPROVED in shown and role not in OWNERS_KEYS | MODERATORS:
        yield "reads a suggestion that nobody has approved"
    for word, readers in READERS.items():
        if word in shown and role not in readers:
            yield f"reads a team's text: {word}"
    if row.hidden and role in PEOPLE - row.allowed and reply.status_code != 404:
        yield f"gets {reply.status_code}, not 404"


def faults_of(row, role, reply, world, untouched):
    if reply.status_code >= 500:
        yield f"gets {reply.status_code}"
    shown = all_shown(reply)
    yield from leaks_of(row, role, reply, shown)
    refused = is_refusal(reply, row, shown)
    changed = [table for table, total in checksums().items() if total != untouched.tables[table]]
    if role not in row.allowed:
        if not refused and role not in row.ignored:
            yield f"is not refused: {reply.status_code}"
        if changed:
            yield f"may not, but changes {changed}"
        return
    if refused:
        yield f"is refused: {reply.status_code}"
    elif row.writes is not None and row.writes != bool(changed):
        yield f"changes {changed or 'nothing'}"
    acts_for_owner = role in OWNERS_KEYS or row.reaches_owner
    if changed and not acts_for_owner and holdings(world) != untouched.owners:
        yield "changes the owner's things"
    acts_for_team = role in SUPPORTS_KEYS | LEGALS_KEYS or row.reaches_team
    if changed and not acts_for_team and in_teams(world) != untouched.teams:
        yield "changes a team's memories"


@pytest.fixture(scope="module")
def visitor():
    """One client for all, since making one loads the middleware."""
    return Client()


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row.call)
def test_a_call_is_open_to_its_roles_alone(request, row, world, untouched, visitor):
    if row.calls_llm:
        llm = request.getfixturevalue("llm")
        llm.default = "OK"
    faults = []
    for role in sorted(row.callers):
        with site.undone():
            reply = send(visitor, row, role, world)
            faults += [f"{role} {fault}" for fault in faults_of(row, role, reply, world, untouched)]
    assert faults == []
    if row.calls_llm:
        assert len(llm.requests) == len(row.allowed)


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (Row("GET /memories/{memory}", EVERYONE), "outsider is refused: 404"),
        (Row("GET /moderation", OWNERS_KEYS), "moderator is not refused: 200"),
        (Row("POST /api/v1/recall", EVERYONE, {"query": "Hello"}), "owner changes nothing"),
        (Row("POST /admin/retry-failed", EVERYONE), "admin changes the owner's things"),
        (Row("POST /admin/retry-failed", OWNERS_KEYS), "admin may not, but changes"),
        (Row("GET /moderation", MODERATORS, hidden=True), "owner gets 403, not 404"),
        (
            Row("POST /api/v1/wipe", EVERYONE, {"layer": "team", "team": "gone", "confirm": True}),
            "admin changes a team's memories",
        ),
    ],
)
def test_a_row_that_is_untrue_is_noticed(row, fault, world, untouched, visitor):
    role = fault.split()[0]
    reply = send(visitor, row, role, world)
    assert fault in " ".join(
        f"{role} {found}" for found in faults_of(row, role, reply, world, untouched)
    )


def test_private_text_is_noticed_where_it_is_shown(world, untouched, visitor, settings):
    settings.ADMINS_READ_PERSONAL = True
    row = Row("GET /admin/memories/memory/", EVERYONE)
    reply = send(visitor, row, "admin", world)
    assert list(faults_of(row, "admin", reply, world, untouched)) == ["reads the owner's text"]


@pytest.mark.parametrize("call", ["GET /memories/{shared}", "GET /api/v1/memories/{left_behind}"])
def test_a_teams_text_is_noticed_where_it_is_shown(call, world, untouched, visitor):
    world.owner.join(world.support)
    row = Row(call, EVERYONE)
    reply = send(visitor, row, "owner", world)
    assert "reads a team's text" in " ".join(faults_of(row, "owner", reply, world, untouched))


def test_every_route_has_a_row(urls):
    assert sorted(site.routes().keys() - urls.keys()) == []


def test_every_admin_action_has_a_row(world, rf):
    request = rf.get("/")
    request.user = world.admin.user
    listed = {(row.target, row.body.get("action")) for row in TABLE}
    for model, model_admin in admin.site._registry.items():
        page = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for name in model_admin.get_actions(request):
            assert (page, name) in listed


def test_every_mcp_tool_has_a_row():
    tools = {tool.name for tool in asyncio.run(server.list_tools())}
    assert tools == {row.target for row in TABLE if row.method == "MCP"}


def test_a_method_without_a_row_does_nothing(world, urls, untouched, visitor):
    listed = {(row.method.replace("MCP", "POST"), route_of(url_of(row, world))) for row in TABLE}
    for route, url in urls.items():
        for method in METHODS:
            if (method, route) in listed:
                continue
            row = Row(f"{method} {url}", EVERYONE)
            if url.startswith("/admin/"):
                # Django's admin takes any method for a GET, behind the one check of who gets in.
                assert send(visitor, row, "moderator", world).status_code in (302, 403), row.call
            else:
                status = send(visitor, row, "admin", world).status_code
                assert status == 405 or (status == 404 and "no-such-route" in url), row.call
    assert State.now(world) == untouched


def test_a_session_opens_no_route_that_takes_keys(world, urls):
    for url in filter(takes_json, urls.values()):
        if url not in ("/api/schema", "/api/docs"):
            assert world.admin.browser.get(url).status_code == 401, url


def test_no_post_is_taken_on_a_session_without_its_csrf_token(world, urls):
    client = Client(enforce_csrf_checks=True)
    client.cookies = world.admin.browser.cookies
    for url in urls.values():
        assert client.post(url).status_code in (401, 403, 404, 405), url


def test_every_reply_carries_the_content_security_policy(urls, client):
    for url in urls.values():
        policy = client.get(url)["Content-Security-Policy"]
        assert "default-src 'self'" in policy, url
        assert "unsafe" not in policy, url
