from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.models import Source
from tests.support.llm import Raw
from tests.support.metrics import samples


def scrape(person):
    return samples(person.api.get("/metrics", headers={"Accept": "text/plain"}).content.decode())


def test_it_takes_a_services_or_an_admins_key(client, owner, moderator, admin, service_key):
    keys = ["", owner.key, moderator.key, admin.key, service_key]
    statuses = [
        client.get("/metrics", headers={"Authorization": f"Bearer {key}"}).status_code
        for key in keys
    ]
    assert statuses == [401, 403, 403, 200, 200]


def test_a_recall_is_timed_without_a_write(owner, admin):
    owner.add("I play the oboe")
    before = scrape(admin)["memoryhub_recall_seconds_count"]
    with CaptureQueriesContext(connection) as queries:
        assert owner.recalled("Which instrument do I play?")
    assert not [
        query for query in queries if query["sql"].split()[0] in ("INSERT", "UPDATE", "DELETE")
    ]
    assert scrape(admin)["memoryhub_recall_seconds_count"] == before + 1


def test_the_queues_age_is_that_of_the_oldest_due_turn(owner, admin):
    assert scrape(admin)["memoryhub_queue_age_seconds"] == 0
    owner.retain("hello")
    Source.objects.update(due_at=timezone.now() - timedelta(hours=1))
    owner.retain("hello again")
    found = scrape(admin)
    assert found["memoryhub_queue_age_seconds"] // 3600 == 1
    assert found["memoryhub_turns:queued"] == 2


def test_gate_outcomes_are_counted(owner, admin):
    for _ in range(3):
        owner.add("I play the oboe")
    found = scrape(admin)
    assert [
        found[f"memoryhub_gate_outcomes:{name}"] for name in ("stored", "duplicate", "rejected")
    ] == [1, 2, 0]


def test_llm_failures_are_counted_whether_or_not_they_will_be_retried(owner, admin, llm):
    llm.say(Raw(401), Raw(429, headers={"Retry-After": "120"}))
    for text in ("I play the oboe", "I live in Tartu", "I keep bees"):
        owner.say(text)
    found = scrape(admin)
    assert (found["memoryhub_llm_failures:failed"], found["memoryhub_llm_failures:queued"]) == (
        1,
        1,
    )
