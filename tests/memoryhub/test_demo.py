from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from memories.access import Caller
from memories.curate import changes
from memories.models import Change, Decision, Memory, Review, Status
from memoryhub.accounts.models import User
from tests.support import dump
from tests.support.people import Person


def load():
    """The passwords that the command prints."""
    call_command("demo", stdout=(output := StringIO()))
    return dict(
        line.split() for line in output.getvalue().splitlines() if line.startswith("  demo")
    )


def test_the_demo_fills_every_page_and_can_be_loaded_again_and_removed(owner, moderator):
    owner.add("I keep bees.")
    moderator.add("Bees swarm in May.", "public")
    first, second = load(), load()

    assert not set(first.values()) & set(second.values())
    assert all(
        User.objects.get(username=name).check_password(password)
        for name, password in second.items()
    )
    assert set(Memory.objects.values_list("status", flat=True)) == set(Status.values) - {
        Status.EXPIRED
    }
    asked = set(Review.objects.filter(closed_at=None).values_list("kind", flat=True))
    assert asked >= {"unsure", "conflict", "duplicate", "share", "report"}
    assert set(Decision.objects.values_list("outcome", flat=True)) >= {
        "duplicate",
        "skipped",
        "replaced",
    }
    entries = changes.entries(changes.recent(Caller(User.objects.get(username="demo"))))
    assert {entry.change.action for entry in entries if entry.can_undo} == set(Change.Action)

    call_command("demo", "--remove", stdout=StringIO())
    assert set(Memory.objects.values_list("content", flat=True)) == {
        "I keep bees.",
        "Bees swarm in May.",
    }
    assert set(User.objects.all()) == {owner.user, moderator.user}
    assert not any(word in dump.everything() for word in ("Longtail", "Egret", "workshop.md"))


def test_the_demo_has_what_the_manual_says_to_try(db):
    load()
    demo = Person(User.objects.get(username="demo"))
    briefing = demo.recall("What's on next week?", standing=True)
    instructions = [each for each in briefing["standing"] if each["kind"] == "instruction"]
    assert len(instructions) == 2
    assert all(words in briefing["pinned_context"] for words in ("Maarja", "Ghent", "Heron"))
    assert "Antwerp" in briefing["relevant_context"]
    assert "I live in Tartu." in demo.recalled("Where did I live before?")
    assert "Weld when you are alone" in demo.recall("Can I weld alone?")["context"]
    assert "folding cargo bike" in demo.recall("What is Egret?")["context"]
    assert Person(User.objects.get(username="demo-admin")).recalled("What is Egret?") == []


def test_a_real_account_with_a_demo_name_is_left_alone(db):
    real = Person.named("demo")
    with pytest.raises(CommandError, match="a real account"):
        load()
    assert User.objects.get() == real.user
