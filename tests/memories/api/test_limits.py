import json
import time

import pytest
from django.core.cache import cache

from memories import limits
from memories.api import guards


def refusal(person, route, body, status):
    body = body if isinstance(body, str) else json.dumps(body)
    reply = person.api.generic("POST", f"/api/v1/{route}", body, "application/json")
    assert reply.status_code == status
    return reply.json()["error"]


def test_a_body_past_the_limit(owner):
    assert "32 MiB" in refusal(owner, "recall", {"query": "x" * limits.BODY_BYTES}, 413)["message"]


@pytest.mark.parametrize("depth", [limits.JSON_DEPTH + 2, 100_000])
def test_nesting_past_the_limit(owner, depth):
    assert "64 levels" in refusal(owner, "recall", "[" * depth + "]" * depth, 400)["message"]


@pytest.mark.parametrize("value", ["{}", '""', '"\\""', "0"])
def test_more_values_than_the_limit(owner, value):
    body = f"[{','.join([value] * (limits.JSON_VALUES + 1))}]"
    assert "1,000,000 values" in refusal(owner, "recall", body, 413)["message"]


def test_a_string_that_never_closes(owner):
    assert "not valid JSON" in refusal(owner, "recall", '"' + '\\"' * 2_000_000, 400)["message"]


@pytest.mark.parametrize("line", ["1,2,3,4\n", '{"a":[1,"b"]},'])
def test_eight_mib_of_pasted_data_is_one_value_and_is_accepted(owner, line):
    pasted = line * (8 * limits.MIB // len(line))
    assert owner.retain(pasted)["status"] == "queued"
    assert owner.recalled(pasted) == []


@pytest.mark.parametrize(
    ("route", "body", "field", "most"),
    [
        ("memories", {"items": [{}] * 200_000}, "items", limits.BATCH_ITEMS),
        (
            "memories",
            {"items": [{"content": "Tea", "tags": [[]] * 200_000}]},
            "items.0.tags",
            limits.TAGS,
        ),
        ("retain", {"id": "1", "messages": [0] * 200_000}, "messages", limits.MESSAGES),
        ("forget", {"memory_ids": ["x"] * 200_000}, "memory_ids", limits.FORGET_IDS),
        ("recall", {"query": "Tea", "layers": ["x"] * 200_000}, "layers", limits.BATCH_ITEMS),
    ],
)
def test_a_long_list_is_refused_for_its_length_before_its_items_are_read(
    owner, route, body, field, most
):
    assert refusal(owner, route, body, 400)["fields"] == {
        field: f"It takes up to {most:,} items, and has 200,000."
    }


def test_a_full_batch_is_accepted(owner):
    items = [{"content": "I like tea"}] * limits.BATCH_ITEMS
    assert len(owner.call("post", "memories", {"items": items})["results"]) == limits.BATCH_ITEMS


def test_a_memory_can_be_as_long_as_the_limit_and_no_longer(owner):
    longest = ("I like tea. " * 1000)[: limits.CONTENT_CHARS]
    assert owner.add(longest)["outcome"] == "stored"
    assert (
        "10000"
        in refusal(owner, "memories", {"items": [{"content": f"{longest}a"}]}, 400)["message"]
    )


def test_the_rate_is_counted_for_each_person_and_minute(owner, outsider, settings, monkeypatch):
    settings.REQUESTS_PER_MINUTE, now = 3, time.time() // 60 * 60 + 15
    monkeypatch.setattr(guards.time, "time", lambda: now)
    cache.clear()
    replies = [owner.api.get("/api/v1/memories") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert (replies[-1].json()["error"]["code"], replies[-1]["Retry-After"]) == ("throttled", "45")
    assert outsider.contents() == []
    now += 45
    assert owner.contents() == []
