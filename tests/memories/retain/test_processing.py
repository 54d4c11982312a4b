from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from memories import extraction, tasks
from memories.models import Channel, Memory, Source
from memories.retain import processing, turns
from memories.store import gate
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

OBOE = facts(fact("User plays the oboe", "I play the oboe"))


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_a_processed_turn_keeps_only_its_quote(owner, llm):
    llm.say(OBOE)
    [result] = owner.say("What a day. I play the oboe")["results"]
    assert Source.objects.get().messages == []
    assert [source["quote"] for source in owner.memory(result["id"])["sources"]] == [
        "I play the oboe"
    ]


def test_a_passing_fault_is_tried_again(owner, llm):
    llm.say(Raw(503), "Entendu !", OBOE)
    status = owner.say("I play the oboe")
    assert (status["status"], status["error"]) == ("done", None)
    assert owner.contents() == ["User plays the oboe"]


def test_a_lasting_fault_ends_as_failed_with_its_cause_and_can_be_retried(owner, llm, settings):
    llm.default = Raw(503)
    status = owner.say("I play the oboe")
    assert status["status"] == "failed"
    assert "503" in status["error"]
    assert len(llm.requests) == 1 + len(settings.LLM_RETRY_DELAYS)
    llm.default = OBOE
    assert owner.api.post(f"{status['status_url']}/retry").status_code == 202
    work()
    assert owner.contents() == ["User plays the oboe"]


def test_a_turn_that_backs_off_does_not_hold_up_the_next(owner, llm):
    llm.say(Raw(429, headers={"Retry-After": "120"}))
    assert owner.say("I play the oboe")["status"] == "queued"
    assert Source.objects.get().due_at > timezone.now() + timedelta(seconds=30)
    assert owner.say("Remember that I live in Tartu")["status"] == "done"


def test_what_an_earlier_attempt_stored_is_stored_and_reported_once(owner, llm):
    llm.say(OBOE.removesuffix("]}") + ', {"quote": "I li', OBOE)
    [result] = owner.say("I play the oboe")["results"]
    assert len(llm.requests) == 2
    assert result["outcome"] == "stored"
    assert len(owner.memory(result["id"])["sources"]) == 1


def test_turns_go_in_the_order_said_and_live_ones_before_imported(owner, llm):
    now = timezone.now()
    old = [{"role": "user", "content": "imported"}]
    turns.retain(owner.caller, "old", old, at=now - timedelta(days=9), channel=Channel.IMPORT)
    owner.retain("second", at=now)
    owner.retain("first", at=now - timedelta(minutes=1))
    work()
    assert [request.turn["latest_message"] for request in llm.requests] == [
        "first",
        "second",
        "imported",
    ]


@pytest.mark.parametrize(("days", "outcome"), [(0, "retired"), (400, "pending")])
def test_only_a_later_turn_ends_a_memory(owner, days, outcome):
    owner.add("I play the oboe")
    [result] = owner.say("Forget that I play the oboe", at=timezone.now() - timedelta(days=days))[
        "results"
    ]
    assert result["outcome"] == outcome


def test_a_turn_whose_worker_died_is_taken_up_again(owner):
    job = owner.retain("Remember that I play the oboe")
    Source.objects.update(status="running", attempts=1)
    work()
    assert owner.status(job)["status"] == "done"


def test_a_turn_that_kills_every_worker_is_given_up_on_until_it_is_retried(owner, monkeypatch):
    job = owner.retain("Remember that I play the oboe")
    with monkeypatch.context() as patch:
        patch.setattr(extraction, "extract", raising(SystemExit))
        for _ in range(processing.MOST_INTERRUPTIONS):
            with pytest.raises(SystemExit):
                work()
        work()
    assert owner.status(job)["status"] == "failed"
    assert "interrupted" in owner.status(job)["error"]
    owner.api.post(f"{job['status_url']}/retry")
    work()
    assert owner.status(job)["status"] == "done"


def test_interruptions_use_up_none_of_the_tries_for_the_llm(owner, llm, monkeypatch):
    job = owner.retain("I play the oboe")
    with monkeypatch.context() as patch:
        patch.setattr(extraction, "extract", raising(SystemExit))
        for _ in range(2):
            with pytest.raises(SystemExit):
                work()
    llm.say(Raw(503), Raw(503), OBOE)
    work()
    assert owner.status(job)["status"] == "done"


def test_a_database_outage_leaves_the_turn_for_later(owner, monkeypatch):
    job = owner.retain("Remember that I play the oboe")
    with monkeypatch.context() as patch:
        patch.setattr(gate, "admit", raising(OperationalError()))
        with pytest.raises(OperationalError):
            work()
    work()
    assert owner.status(job)["status"] == "done"


def test_a_fault_of_ours_fails_the_turn_without_quoting_it(owner, monkeypatch):
    monkeypatch.setattr(gate, "admit", raising(ValueError("I play the oboe")))
    status = owner.say("Remember that I play the oboe")
    assert status["status"] == "failed"
    assert "ValueError" in status["error"]
    assert "oboe" not in status["error"]
    assert not Memory.objects.exists()


def test_the_sweep_wakes_a_worker_once_for_each_person_with_due_turns(
    owner, outsider, moderator, monkeypatch
):
    woken = []
    monkeypatch.setattr(tasks.process, "delay", woken.append)
    moderator.say("hello")
    for person in (owner, owner, outsider):
        person.retain("hello")
    tasks.sweep()
    assert sorted(woken) == sorted([owner.namespace.pk, outsider.namespace.pk])
