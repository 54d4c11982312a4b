import io
import logging
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection

from memories import tasks
from memories.retain import processing
from memories.store import gate
from memoryhub.postgres import schema
from tests.support.llm import Raw

PRIVATE = "I play the oboe"


@pytest.fixture
def log(monkeypatch):
    """What the real handler writes."""
    [handler] = [handler for handler in logging.getLogger().handlers if handler.name == "console"]
    monkeypatch.setattr(handler, "stream", io.StringIO())
    return handler.stream


def fail_and_quote(*arguments, **options):
    """Postgres, like many libraries, repeats its input in the error."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT %s::int", [PRIVATE])
    except Exception as error:
        raise ValueError(PRIVATE) from error


@pytest.mark.parametrize("door", ["add", "say"])
def test_a_fault_is_logged_with_its_place_but_not_its_text(owner, log, monkeypatch, door):
    monkeypatch.setattr(gate.Gate, "judge", fail_and_quote)
    if door == "add":
        owner.call("post", "memories", {"items": [{"content": PRIVATE}]}, 500)
    else:
        owner.say(f"Remember that {PRIVATE}")
    assert "in fail_and_quote" in log.getvalue()
    assert "ValueError" in log.getvalue()
    assert "oboe" not in log.getvalue()


def test_a_failed_task_is_logged_without_its_text(db, log, monkeypatch):
    monkeypatch.setattr(processing, "due", fail_and_quote)
    tasks.process.apply([1])
    assert "memories.tasks.process" in log.getvalue()
    assert "oboe" not in log.getvalue()


def test_an_llm_that_echoes_the_request_in_its_error_leaks_nothing(owner, llm, log):
    llm.default = lambda request: Raw(500, f"{request.headers} {request.text}")
    status = owner.say(PRIVATE)
    assert status["status"] == "failed"
    assert not any(
        secret in log.getvalue() + status["error"] for secret in ("oboe", "site-key", owner.key)
    )


def test_a_connection_that_a_full_disk_refuses_is_named_everywhere(owner, log, monkeypatch):
    refusal = OperationalError(
        'connection failed: connection to server on socket "/tmp/.s.PGSQL.5432" failed: '
        "FATAL:  could not write init file: No space left on device"
    )
    monkeypatch.setattr(gate, "admit", Mock(side_effect=refusal))
    refused = owner.call("post", "memories", {"items": [{"content": PRIVATE}]}, 503)
    owner.browser.raise_request_exception = False
    page = owner.browser.post("/memories/new", {"content": PRIVATE, "kind": "fact"})
    assert page.status_code == 503
    for told in (refused["error"]["message"], page.text, log.getvalue(), schema.explain(refusal)):
        assert "disk is full" in told
