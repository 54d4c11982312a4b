from datetime import timedelta

from django.utils import timezone

from memories.curate import editing, upkeep
from memories.models import Decision, Evidence, Memory, Review
from tests.support.dump import everything


def ago(days):
    return timezone.now() - timedelta(days=days)


def test_what_has_ended_expires_and_can_be_restored(owner):
    ended = owner.add("I am on leave", expires_at=ago(1).isoformat())["id"]
    owner.add("I am on call", expires_at=ago(-1).isoformat())
    upkeep.run()
    assert (owner.contents(status="expired"), owner.contents()) == (
        ["I am on leave"],
        ["I am on call"],
    )

    editing.restore(owner.caller, ended)
    upkeep.run()
    assert owner.contents(status="expired") == []


def test_the_trash_is_emptied_after_thirty_days(owner):
    for text, days in (("I collect stamps", 31), ("I breed pigeons", 29)):
        memory = editing.trash(owner.caller, owner.add(text)["id"])
        Memory.objects.filter(pk=memory.pk).update(updated_at=ago(days))
    upkeep.run()
    assert owner.contents(status="trashed") == ["I breed pigeons"]
    assert "stamps" not in everything()


def test_old_decisions_are_dropped(owner):
    owner.add("I collect stamps")
    Decision.objects.update(created_at=ago(31))
    kept = owner.add("I breed pigeons")["id"]
    upkeep.run()
    assert str(Decision.objects.get().memory_id) == kept


def test_an_untouched_memory_is_asked_about_once_and_stays(owner):
    owner.add("Renew the passport", kind="todo")
    owner.add("I am left-handed")
    owner.add("Book the dentist", kind="todo", pinned=True)
    Memory.objects.update(updated_at=ago(100))
    Evidence.objects.update(at=ago(100))
    upkeep.run()
    upkeep.run()
    assert list(Review.objects.values_list("kind", "memory__content")) == [
        ("stale", "Renew the passport")
    ]
    assert len(owner.contents()) == 3


def test_a_close_call_is_suggested_for_merging_once(owner):
    owner.add("I have a dog named Bruno")
    owner.add("I have a big dog named Bruno")
    upkeep.run()
    upkeep.run()
    assert list(Review.objects.values_list("kind", "other__content")) == [
        ("duplicate", "I have a dog named Bruno")
    ]
    assert len(owner.contents()) == 2


def test_alike_statements_that_each_hold_something_are_not_suggested_for_merging(owner):
    owner.add("I am allergic to almonds.")
    owner.add("I am allergic to walnuts.")
    owner.add("I like green tea.")
    owner.add("I do not like green tea.")
    upkeep.run()
    assert not Review.objects.filter(kind=Review.Kind.DUPLICATE).exists()
