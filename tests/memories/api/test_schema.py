"""Schemathesis sends every route what the OpenAPI schema allows, and what it doesn't.

With made-up ids, nearly every request would end at a 404. So most are blended with a call from the
table of roles, which has real ids and a caller who may make it.
"""

import re
import socket
from dataclasses import dataclass
from urllib.parse import parse_qsl

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.db import close_old_connections, connection
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from memories.models import Memory, SiteSettings
from memoryhub.openwebui.panel.acts import ACTS
from tests.memoryhub.roles import table, team_table
from tests.memoryhub.roles.table import OWNERS_KEYS, PANEL, Row
from tests.memoryhub.roles.team_world import WorldWithTeams
from tests.support import exports, importing, people, site

EXAMPLES = 5  # For each route, of valid requests and of invalid ones.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ACT = {
    "memory": "{memory}",
    "memories": ["{other}"],
    "source": "{turn}",
    "change": "{recent_change}",
    "review": "{question}",
    "decision": "{skipped}",
    "answer": "keep",
    "topics": ["fishing"],
    "text": "I keep two goats.",
}
ROWS = [
    *table.TABLE,
    *team_table.TEAM_TABLE,
    *(
        Row("POST /api/v1/openwebui/panel", OWNERS_KEYS, PANEL | {"act": ACT | {"do": name}})
        for name in ACTS
    ),
    Row("POST /api/v1/imports", OWNERS_KEYS, table.FILE | {"background": "true"}),
    Row("GET /api/v1/imports/{chats}?since=2024-01-01", OWNERS_KEYS),
    Row("POST /api/v1/imports/{chats}/start", OWNERS_KEYS, {"since": "2024-01-01"}),
    Row("GET /api/v1/imports/{unread}", OWNERS_KEYS),
    Row("POST /api/v1/imports/{unread}/undo", OWNERS_KEYS),
]


@dataclass(frozen=True)
class Call:
    """One that succeeds."""

    roles: list
    path: dict
    query: dict
    body: dict


@pytest.fixture
def world(db):
    """With something in the panel, a topic, and imports that wait."""
    world = WorldWithTeams()
    for headers in world.headers.values():
        headers.pop("Cookie", None)
    owner = world.owner
    recalled = owner.briefing(table.ASKED, brief=True)
    record = {"answer_id": PANEL["answer_id"], "given": recalled["given"], "expects_turn": True}
    owner.call("post", "openwebui/briefings", record)
    owner.retain("Remember that I play the oboe", id=PANEL["source_id"])
    people.work()
    owner.call("patch", "settings", {"never_remember": ["fishing"]})
    chats = exports.chatgpt_zip([exports.chatgpt_chat("I row")])
    world.ids["chats"] = importing.send(owner, chats, "chats.zip", preview=True)["id"]
    world.ids["unread"] = importing.send(owner, "I keep bees", background=True)["id"]
    return world


@pytest.fixture
def app(world, llm, monkeypatch):
    look_up = socket.getaddrinfo

    def only_the_scripted_llm(host, port, *arguments, **options):
        if (host, port) != ("127.0.0.1", llm.port):
            raise socket.gaierror
        return look_up(host, port, *arguments, **options)

    # A generated LLM URL must lead nowhere.
    monkeypatch.setattr(socket, "getaddrinfo", only_the_scripted_llm)
    llm.default = "OK"
    SiteSettings.objects.update(people_choose_model=True)
    # So that the test's transaction outlives a request. Django's own client, which `world`
    # used, would undo this.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def with_strings(value, change):
    if isinstance(value, dict):
        return {name: with_strings(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [with_strings(inner, change) for inner in value]
    if isinstance(value, str):
        return change(value)
    return value


def calls_in(world):
    """By the label of their operation."""
    calls = {}
    for row in ROWS:
        roles = sorted(row.allowed & row.callers)
        if not (roles and row.target.startswith("/api/v1/")):
            continue
        path, _, query = row.target.format_map(world.ids).partition("?")
        match = resolve(path)
        template = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", match.route)
        parameters = {name: str(value or "mine") for name, value in match.kwargs.items()}
        body = with_strings(row.body, lambda text: text.format_map(world.ids))
        call = Call(roles, parameters, dict(parse_qsl(query)), body)
        calls.setdefault(f"{row.method} /{template}", []).append(call)
    return calls


def blended(real, made_up, random):
    """What is real, with some of the made-up fields in its place or beside it."""
    if not (isinstance(real, dict) and isinstance(made_up, dict)):
        return made_up
    taken = [name for name in made_up if random.random() < 0.5]
    return real | {name: blended(real.get(name), made_up[name], random) for name in taken}


def send(case, headers):
    with site.undone():
        reply = case.call_and_validate(headers=headers, checks=CHECKS)
        connection.check_constraints()
    return reply


def send_as_it_is(operation, call, world):
    parts = {"path_parameters": call.path, "query": call.query}
    if operation.body:
        parts |= {"body": call.body, "media_type": operation.body[0].media_type}
    reply = send(operation.Case(**parts), world.headers[call.roles[0]])
    assert reply.status_code < 300, reply.text


def exercise(operation, mode, calls, world, memory_ids):
    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(operation.as_strategy(mode), st.randoms(use_true_random=True))
    def send_one(case, random):
        call = random.choice(calls)
        if random.random() < 0.8:
            case.headers = {}
            case.path_parameters = call.path
            case.query = blended(call.query, case.query or {}, random)
            if isinstance(case.body, dict):
                case.body = with_strings(
                    case.body, lambda text: UUID.sub(random.choice(memory_ids), text)
                )
                case.body = blended(call.body, case.body, random)
        send(case, world.headers[random.choice(call.roles)])

    send_one()


def test_the_schema_is_valid_and_built_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


@pytest.mark.slow
def test_no_request_causes_a_5xx_and_every_reply_matches_the_schema(app, world, subtests):
    calls = calls_in(world)
    memories = Memory.objects.order_by("content", "status", "created_at")
    memory_ids = [str(pk) for pk in memories.values_list("pk", flat=True)]
    schema = schemathesis.openapi.from_wsgi("/api/schema", app)
    operations = [found.ok() for found in schema.get_all_operations()]
    assert {operation.label for operation in operations} == set(calls)
    for operation in operations:
        with subtests.test(operation.label):
            for call in calls[operation.label]:
                send_as_it_is(operation, call, world)
            for mode in schemathesis.GenerationMode:
                exercise(operation, mode, calls[operation.label], world, memory_ids)
