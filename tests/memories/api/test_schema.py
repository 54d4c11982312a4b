"""Schemathesis sends every route what the OpenAPI schema allows, and what it doesn't."""

import json
import re
import socket

import pytest
import schemathesis
from django.core import signals
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.db import close_old_connections, connection, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from memories.models import Decision, Import, Link, Memory, Review, Source
from memoryhub import demo
from memoryhub.accounts.models import Key, User
from policies.models import PolicyProfile
from tests.support.people import Person

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
PATH_IDS = {
    "decision_id": Decision.objects.filter(outcome="skipped").order_by("pk"),
    "import_id": Import.objects.all(),
    "key_id": Key.objects.all(),
    "link_id": Link.objects.order_by("pk"),
    "memory_id": Memory.objects.order_by("content", "status"),
    "profile_id": PolicyProfile.objects.order_by("pk"),
    "review_id": Review.objects.order_by("pk"),
    "source_id": Source.objects.filter(status="failed").order_by("at"),
}


@pytest.fixture
def app(person, monkeypatch):
    def no_such_host(*arguments, **options):
        raise socket.gaierror

    # A generated LLM URL must lead nowhere.
    monkeypatch.setattr(socket, "getaddrinfo", no_such_host)
    # So that the test's transaction outlives a request. Django's own client, which `person`
    # used, would undo this.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def person(db):
    """An admin who has some of everything."""
    demo.load()
    User.objects.filter(username="demo").update(is_superuser=True)
    person = Person(User.objects.get(username="demo"))
    upload = {"file": SimpleUploadedFile("notes.txt", b"I keep bees")}
    assert person.api.post("/api/v1/imports", upload, format="multipart").status_code == 202
    return person


def use_real_ids(case, data, ids):
    """With made-up ids, nearly every request would end at a 404."""
    for name in (case.path_parameters or {}).keys() & ids.keys():
        case.path_parameters[name] = data.draw(st.sampled_from(ids[name]))
    if case.media_type == "application/json" and isinstance(case.body, dict):
        text = json.dumps(case.body, default=str)
        case.body = json.loads(
            UUID.sub(lambda _: data.draw(st.sampled_from(ids["memory_id"])), text)
        )


def exercise(operation, mode, headers, ids):
    @settings(max_examples=10, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(mode), st.data(), st.integers(0, 3))
    def send(case, data, chance):
        if chance < 3:
            use_real_ids(case, data, ids)
        with transaction.atomic():
            case.call_and_validate(headers=headers, checks=CHECKS)
            connection.check_constraints()
            transaction.set_rollback(True)

    send()


def test_the_schema_is_valid_and_built_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


@pytest.mark.slow
def test_no_request_causes_a_5xx_and_every_reply_matches_the_schema(app, person, subtests):
    ids = {name: [str(row.pk) for row in rows.all()] for name, rows in PATH_IDS.items()}
    assert [name for name in ids if not ids[name]] == []
    operations = [
        found.ok()
        for found in schemathesis.openapi.from_wsgi("/api/schema", app).get_all_operations()
    ]
    assert len(operations) > 50
    for operation in operations:
        for mode in schemathesis.GenerationMode:
            with subtests.test(f"{operation.label} ({mode.value})"):
                exercise(operation, mode, person.headers, ids)
