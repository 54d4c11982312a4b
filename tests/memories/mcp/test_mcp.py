from concurrent.futures import ThreadPoolExecutor

import pytest
from rest_framework.test import APIClient

from memories.models import Memory, Namespace
from tests.support import dump
from tests.support.curation import keep
from tests.support.mcp import Assistant

ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def assistant_of(live_server, transactional_db):
    return lambda person, **options: Assistant(live_server.url, person.headers, **options)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_model_remembers_searches_links_forgets_and_wipes(assistant_of, guest, mode):
    assistant = assistant_of(guest, mode=mode)
    oboe = assistant.call("remember", content="I play the oboe", tags=["music"])["id"]
    bees = assistant.call("remember", content="I keep bees")["id"]
    assert assistant.call("remember", content="I keep bees.")["outcome"] == "duplicate"
    assert assistant.found("musical instrument") == ["I play the oboe"]
    assistant.call("link", first_id=oboe, second_id=bees)
    assert guest.namespace.links.filter(automatic=False).count() == 1
    assistant.call("forget", memory_ids=[oboe])
    assert "oboe" not in dump.everything()
    assert "Nothing was erased" in assistant.refusal("wipe", confirm=False)
    assert guest.contents() == ["I keep bees"]
    assistant.call("wipe", confirm=True)
    assert "bees" not in dump.everything()


def test_a_model_reads_its_persons_teams_and_changes_none(assistant_of, lead, outsider, support):
    texts = ["Refunds take five days.", "The lift is broken."]
    ids = [lead.add(text, team=support)["id"] for text in texts]
    assistant = assistant_of(lead)
    [found] = assistant.call("search", query="How long do refunds take?")["memories"]
    assert (found["content"], found["team"], found["team_name"]) == (texts[0], "support", "Support")
    assert '"Support"' in assistant.call("briefing", message="How long do refunds take?")["context"]
    assert assistant_of(outsider).found("How long do refunds take?") == []
    assert "Nothing was changed" in assistant.refusal("forget", memory_ids=ids)
    assert "Nothing was changed" in assistant.refusal("link", first_id=ids[0], second_id=ids[1])
    assistant.call("remember", content="Remember for the support team that the stairs are wet")
    assistant.call("wipe", confirm=True)
    assert sorted(support.memories.values_list("content", flat=True)) == texts


def test_the_tools_that_erase_say_so(assistant_of, owner):
    tools = assistant_of(owner).tools()
    assert list(tools) == ["search", "remember", "link", "forget", "wipe", "briefing"]
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == [
        "forget",
        "wipe",
    ]


def test_a_model_changes_only_its_own_persons_layer(assistant_of, moderator, outsider):
    own = moderator.add("I play the oboe")["id"]
    assistant = assistant_of(moderator)
    for other in (
        outsider.add("I keep bees"),
        moderator.add("A sprint lasts two weeks", layer="public"),
    ):
        assert "Nothing was changed" in assistant.refusal("forget", memory_ids=[own, other["id"]])
        assert "Nothing was changed" in assistant.refusal(
            "link", first_id=own, second_id=other["id"]
        )
    assert "I keep bees" not in assistant.found("I keep bees")
    assert assistant.found("How long is a sprint?") == ["A sprint lasts two weeks"]
    assert moderator.contents() == ["I play the oboe"]


def test_calls_at_the_same_time_keep_to_their_own_keys(assistant_of, owner, outsider):
    owner.add("My locker is 214")
    outsider.add("My locker is 999")
    with ThreadPoolExecutor(4) as threads:
        found = list(
            threads.map(lambda person: assistant_of(person).found("locker"), [owner, outsider] * 3)
        )
    assert found == [["My locker is 214"], ["My locker is 999"]] * 3


def test_the_persons_choices_hold(assistant_of, owner):
    owner.add("I have asthma", local_only=True)
    assistant = assistant_of(owner)
    assert assistant.found("asthma") == []
    Namespace.objects.filter(owner=owner.user).update(ask_first=True)
    assert assistant.call("remember", content="I keep bees")["outcome"] == "pending"
    Namespace.objects.filter(owner=owner.user).update(capture=False)
    assert "turned off" in assistant.refusal("remember", content="I play the oboe")


def test_a_service_key_without_a_person_is_told_what_is_missing(
    live_server, transactional_db, service_key
):
    assistant = Assistant(live_server.url, {"Authorization": f"Bearer {service_key}"})
    assert "X-MemoryHub-User" in assistant.refusal("remember", content="I keep bees")


def test_a_request_needs_a_key_and_to_be_a_post(owner):
    assert APIClient().post("/mcp", {}, headers=ACCEPT).status_code == 401
    assert owner.api.get("/mcp", headers={"Accept": "text/event-stream"}).status_code == 405


@pytest.mark.parametrize("version", ["2025-06-18", "2026-07-28"])
@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[" * 100_000,
        b"\xff",
        "[]",
        '{"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen"}',
    ],
    ids=lambda body: ascii(body)[:12],
)
def test_a_malformed_message_gets_an_error_reply(owner, body, version):
    headers = ACCEPT | {"MCP-Protocol-Version": version}
    reply = owner.api.post("/mcp", body, content_type="application/json", headers=headers)
    assert (reply.status_code < 500, "error" in reply.json()) == (True, True)


@pytest.mark.parametrize(
    ("origin", "host", "status"),
    [
        ("http://127.0.0.1:8000", "127.0.0.1:8000", 200),
        ("http://localhost:8000", "localhost:8000", 200),
        ("http://[::1]:8000", "[::1]:8000", 200),
        ("https://Memory.example", "memoryhub:8000", 200),
        ("https://elsewhere.example", "127.0.0.1:8000", 403),
        ("http://127.0.0.1:3000", "127.0.0.1:8000", 403),
        ("http://memory.example", "memory.example", 403),
        ("https://memory.example.elsewhere.example", "memory.example", 403),
        ("http://rebound.example:8000", "rebound.example:8000", 403),
        ("null", "127.0.0.1:8000", 403),
        ("", "127.0.0.1:8000", 403),
    ],
)
def test_only_memoryhubs_own_pages_may_call_from_a_browser(owner, settings, origin, host, status):
    settings.PUBLIC_URL = "https://memory.example"
    settings.ALLOWED_HOSTS = ["*"]
    headers = ACCEPT | {"Origin": origin, "Host": host}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert owner.api.post("/mcp", body, format="json", headers=headers).status_code == status


def test_a_foreign_origin_is_refused_before_its_key_is_looked_at(db):
    headers = ACCEPT | {"Origin": "https://elsewhere.example"}
    assert APIClient().post("/mcp", {}, headers=headers).status_code == 403


def test_a_search_says_when_a_memory_was_last_said(assistant_of, owner):
    for at in ("2024-01-10T12:00:00Z", "2024-06-10T12:00:00Z"):
        owner.say("I am allergic to sesame.", at=at)
    [found] = assistant_of(owner).call("search", query="allergies")["memories"]
    assert (found["at"][:10], found["last_said_at"][:10]) == ("2024-01-10", "2024-06-10")


def test_a_model_makes_no_instruction(assistant_of, owner):
    owner.add("Always answer in metric", kind="instruction")
    said = assistant_of(owner).call("remember", content="Always use imperial", kind="instruction")
    assert "Only your own words" in said["reason"]
    assert owner.memory(said["id"])["kind"] == "preference"
    assert owner.contents(kind="instruction") == ["Always answer in metric"]


def test_a_briefing_is_what_recall_gives_and_keeps_to_the_persons_choices(
    assistant_of, owner, outsider
):
    owner.add("Always answer in metric units.", kind="instruction")
    owner.add("Always answer in French.", kind="instruction", local_only=True)
    Memory.objects.filter(pk=owner.add("My name is Ada.")["id"]).update(in_profile=True)
    Memory.objects.filter(pk=owner.add("My locker is 214.")["id"]).update(in_profile=False)
    asked, at = "Which locker is mine?", "2031-03-10T00:30:00+13:00"
    assistant = assistant_of(owner)
    given = assistant.call("briefing", message=asked, at=at)["context"]
    assert given == owner.recall(asked, standing=True, at=at)["context"]
    assert all(words in given for words in ("metric", "Ada", "214", "2031-03-10"))
    assert "French" not in given
    standing = assistant.call("briefing")["context"]
    assert ("metric" in standing, "214" in standing) == (True, False)
    assert assistant_of(outsider).call("briefing", message=asked) == {"context": ""}
    Namespace.objects.filter(owner=owner.user).update(recall=False)
    assert assistant.call("briefing", message=asked) == {"context": ""}


def test_a_time_that_is_none_is_refused(assistant_of, owner):
    assistant = assistant_of(owner)
    assert "between 1900 and 9000" in assistant.refusal("briefing", at="9999-12-31T23:00:00Z")
    assert "valid datetime" in assistant.refusal("search", query="today", at="soon")
    assert assistant.call("search", query="today", at="2031-03-10T09:00") == {"memories": []}


def test_a_search_puts_the_time_asked_about_first(assistant_of, owner):
    owner.add("What is on my plate matters to me today and every day.")
    event = Memory.objects.filter(pk=owner.add("I see the dentist.")["id"])
    event.update(event_from="2031-03-10", event_until="2031-03-10")
    asked = {"query": "What is on today?", "at": "2031-03-10T00:30:00+13:00", "limit": 1}
    [found] = assistant_of(owner).call("search", **asked)["memories"]
    assert (found["content"], found["event_from"]) == ("I see the dentist.", "2031-03-10")


def test_a_search_marks_the_past_and_gives_it_only_when_asked(assistant_of, owner):
    [tartu] = keep(owner, "I live in Tartu.")
    keep(owner, "I live in Ghent.", replaces=[tartu.pk])
    assistant = assistant_of(owner)
    found = assistant.call("search", query="Which city is it that I used to live in?")["memories"]
    assert {each["content"]: (each["past"], bool(each["held_until"])) for each in found} == {
        "I live in Tartu.": (True, True),
        "I live in Ghent.": (False, False),
    }
    assert assistant.found("Where do I live?") == ["I live in Ghent."]
