"""The seven promises in docs/privacy.md."""

import logging

from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories import tasks
from memories.curate import editing
from memories.models import Memory, Source
from tests.support.dump import everything
from tests.support.llm import fact, facts
from tests.support.people import Person, work


def test_private(owner, outsider, admin, service, service_key, caplog):
    caplog.set_level(logging.DEBUG)
    memory = owner.add("I keep a tarantula called Mabel")["id"]
    namesake = Person(service.person(owner.user.username), service_key)

    for other in (outsider, admin, namesake):
        own = other.add("I keep a hamster")["id"]
        other.call("get", f"memories/{memory}", status=404)
        other.call("patch", f"memories/{memory}", {"content": "I keep nothing"}, 404)
        other.call("delete", f"memories/{memory}", status=404)
        assert other.recalled("what do I keep, a tarantula called Mabel?", user=owner.user.pk) == [
            "I keep a hamster"
        ]
        assert other.contents(q="tarantula Mabel") in ([], ["I keep a hamster"])
        other.call("post", "forget", {"memory_ids": [memory, own]}, 204)
        other.call("post", "wipe", {"layer": "personal", "confirm": True}, 204)

    assert owner.recalled("what is my tarantula called?") == ["I keep a tarantula called Mabel"]
    assert owner.memory(memory)["version"] == 1
    assert "Mabel" not in caplog.text


def test_nothing_goes_public_unseen(owner, outsider, moderator, llm):
    claim = "Sourdough rises faster in a warm kitchen."
    llm.say(facts(fact(claim, claim, layer="public", kind="claim")))
    owner.say(claim)
    assert owner.contents(status="draft") == [claim]
    assert moderator.contents(layer="public", status="pending") == []

    assert owner.add("The office closes at six.", "public")["outcome"] == "pending"
    assert moderator.contents(layer="public", status="pending") == ["The office closes at six."]

    for person in (owner, outsider, moderator):
        assert person.recalled("Does sourdough rise faster in a warm kitchen?") == []
        assert person.recalled("When does the office close?") == []


def test_accepted_means_kept(owner, monkeypatch):
    job = owner.retain("Remember that my bicycle is a Brompton", id="turn-1")
    assert Source.objects.get().messages == [
        {"role": "user", "content": "Remember that my bicycle is a Brompton"}
    ]

    # No message has reached the broker, so only the sweep can find it.
    monkeypatch.setitem(tasks.sweep.app.conf, "CELERY_TASK_ALWAYS_EAGER", True)
    tasks.sweep()
    assert owner.status(job)["status"] == "done"

    assert owner.say("Remember that my bicycle is a Moulton", id="turn-1") == owner.status(job)
    assert owner.contents() == ["My bicycle is a Brompton"]


def test_a_correction_is_never_lost(owner, llm):
    old = owner.add("My locker is 214")["id"]
    llm.say(facts(fact("User's locker is 241", "My locker is 241", action="replace", ids=["1"])))
    owner.say("My locker is 241")
    assert owner.recalled("which locker is mine?") == ["User's locker is 241"]
    assert owner.contents(status="replaced") == ["My locker is 214"]

    editing.restore(owner.caller, old)
    assert "My locker is 214" in owner.contents()


def test_forgotten_stays_forgotten(owner):
    first = {"role": "user", "content": "Remember that my alarm word is zeppelin"}
    [stored] = owner.say([first], id="turn-1", chat_id="chat")["results"]
    owner.call(
        "patch", f"memories/{stored['id']}", {"content": "My alarm word is zeppelin, in lower case"}
    )
    longer = [
        first,
        {"role": "assistant", "content": "Zeppelin it is."},
        {"role": "user", "content": "thanks"},
    ]
    owner.retain(longer, id="turn-2", chat_id="chat")

    owner.call("post", "forget", {"memory_ids": [stored["id"]]}, 204)
    assert "zeppelin" not in everything().lower()

    owner.retain([first], id="turn-1", chat_id="chat")
    owner.retain(longer, id="turn-3", chat_id="chat")
    work()
    assert not Memory.objects.exists()
    assert "zeppelin" not in everything().lower()


def test_every_memory_explains_itself(owner):
    said = "Lovely weather. Remember that I take the 7:40 ferry."
    [result] = owner.say(said, id="turn-1", chat_id="chat", at="2025-05-06T07:00:00Z")["results"]

    memory = owner.memory(result["id"])
    assert memory["reason"] == "You asked for it to be remembered. It says something new."
    assert memory["sources"] == [
        {
            "id": "turn-1",
            "chat_id": "chat",
            "channel": "chat",
            "quote": "Remember that I take the 7:40 ferry.",
            "at": "2025-05-06T07:00:00Z",
        }
    ]
    assert "Lovely weather" not in everything()


def test_the_chat_never_waits(owner, llm):
    """That it goes on while MemoryHub is down is tested against Open WebUI itself."""
    owner.add("I am allergic to sesame")
    with CaptureQueriesContext(connection) as queries:
        assert owner.recalled("what am I allergic to?") == ["I am allergic to sesame"]
    assert {query["sql"].split()[0] for query in queries} <= {"SELECT", "WITH"}

    assert owner.retain("I have moved to Ghent")["status"] == "queued"
    assert llm.requests == []
