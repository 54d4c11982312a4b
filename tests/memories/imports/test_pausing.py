"""A long import of chats: its progress, pausing it, and what goes on beside it."""

from datetime import timedelta

import pytest

from memories import extraction, metrics
from memories.curate import overview, upkeep
from memories.imports import running
from memories.models import Import, Source, Withdrawal
from memories.retain import imported, processing
from tests.support import importing, people
from tests.support.llm import Raw

pytestmark = pytest.mark.django_db

TOLD = ["I keep bees.", "I play the oboe.", "I was born in Turku."]
CHATS = [
    importing.chat(f"Remember that {text}", chat_id=text, start=1_700_000_000 + number)
    for number, text in enumerate(TOLD)
]


def queued(person, chats=CHATS):
    """With all its turns queued, and none read."""
    job = importing.send(person, chats, "chats.json")
    running.run_slice(person.namespace.pk)
    return job


def press(person, job, button, status=None):
    return person.call("post", f"imports/{job['id']}/{button}", status=status)


def test_progress_is_told_and_a_pause_holds_the_rest(owner, admin, llm):
    job = queued(owner)
    assert owner.status(job)["seconds_left"] == 15
    processing.process_slice(owner.namespace.pk)
    assert Import.objects.get().pace
    Import.objects.update(pace=100)

    report = press(owner, job, "pause")
    importing.work()

    assert (report["status"], report["messages_read"], report["messages"]) == ("paused", 1, 3)
    assert (report["stored"], report["seconds_left"]) == (1, 200)
    assert len(llm.requests) == 1
    assert metrics.queue_age() == timedelta()
    assert overview.overview(admin.caller)["queued"] == 0
    assert owner.say("Remember that I row.")["status"] == "done"
    assert b"Resume" in owner.browser.get(f"/import/{job['id']}").content

    press(owner, job, "start")
    importing.work()

    assert owner.status(job)["status"] == "done"
    assert set(owner.contents()) == {*TOLD, "I row."}
    press(owner, job, "pause", status=409)


def test_a_list_of_memories_can_be_paused_too(owner):
    job = importing.send(owner, "\n".join(TOLD))
    owner.browser.post(f"/import/{job['id']}/pause")
    importing.work()
    assert owner.contents() == []

    owner.browser.post(f"/import/{job['id']}/start")
    importing.work()

    assert set(owner.contents()) == set(TOLD)


def test_a_pause_holds_no_other_import(owner):
    press(owner, queued(owner, CHATS[:1]), "pause")

    importing.bring(owner, CHATS[1:], "more.json")

    assert set(owner.contents()) == set(TOLD[1:])


@pytest.mark.parametrize("stage", ["file", "rows", "turns"])
@pytest.mark.parametrize("said", ["I keep bees.", "Remember that I keep bees."])
def test_what_is_forgotten_meanwhile_does_not_come_back(owner, stage, said):
    memory = owner.add("I keep bees.")["id"]
    chats = [importing.chat(said), CHATS[1]]
    job = importing.send(owner, chats, "chats.json", background=stage == "file")
    if stage == "turns":
        running.run_slice(owner.namespace.pk)
    if stage != "file":
        press(owner, job, "pause")

    owner.call("post", "forget", {"memory_ids": [memory]})

    waiting = [*Source.objects.values("messages"), *Import.objects.get().rows.values("data")]
    assert "'I keep bees.'" not in str(waiting)
    upkeep.run()
    if stage != "file":
        press(owner, job, "start")
    importing.work()
    assert owner.contents() == ["I play the oboe."]
    upkeep.run()
    assert not Withdrawal.objects.exists()


@pytest.mark.parametrize(
    "request_", ["Forget that I keep bees.", "Forget that I was born in Turku."]
)
def test_a_live_request_to_forget_reaches_turns_that_wait(owner, request_):
    job = queued(owner)
    press(owner, job, "pause")

    owner.say(request_)
    press(owner, job, "start")
    importing.work()

    assert set(owner.contents()) == {text for text in TOLD if text not in request_}


@pytest.mark.parametrize("act", ["undo", "wipe"])
def test_undo_and_wipe_reach_a_paused_import(owner, act):
    job = queued(owner)
    processing.process_slice(owner.namespace.pk)
    press(owner, job, "pause")

    if act == "undo":
        press(owner, job, "undo")
    else:
        owner.call("post", "wipe", {"layer": "personal", "confirm": True})
    importing.work()

    assert owner.contents() == []
    assert not Source.objects.exclude(messages=[]).exists()


def test_a_live_turn_that_came_during_an_imported_one_is_read_before_the_thread_is_given_up(
    owner, monkeypatch
):
    job, live, extract = queued(owner), [], extraction.extract

    def meanwhile(source):
        if not live:
            live.append(owner.retain("Remember that I row."))
        return extract(source)

    monkeypatch.setattr(extraction, "extract", meanwhile)
    assert processing.process_slice(owner.namespace.pk)

    assert owner.status(live[0])["status"] == "done"
    assert owner.status(job)["messages_read"] == 1


def test_it_stops_when_the_llm_keeps_failing_and_then_tries_those_again(owner, llm, monkeypatch):
    monkeypatch.setattr(imported, "MOST_FAILURES_IN_A_ROW", 2)
    llm.default = Raw(401)
    job = queued(owner)
    people.work()

    report = owner.status(job)
    assert (report["status"], report["failed_turns"]) == ("failed", 2)
    assert "2 messages in a row" in report["error"]

    llm.reset()
    press(owner, job, "start")
    importing.work()

    report = owner.status(job)
    assert (report["status"], report["failed_turns"], len(llm.requests)) == ("done", 0, 3)
