"""Erasure reaches Recent changes: the words are then in no table, and so not in the list."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.curate import upkeep
from memories.models import Change, Effect, Memory
from memories.store import obstacles
from memoryhub.accounts.removal import delete_person
from tests.support import dump, importing
from tests.support.changes import latest, learn, listed, summary, undo
from tests.support.curation import erase
from tests.support.llm import fact, facts

SESAME = "I am allergic to sesame."
REWORDED = "I have a sesame allergy."


def is_nowhere(words):
    return words.casefold() not in dump.everything().casefold()


def _erase(person):
    erase(person, *Memory.objects.values_list("pk", flat=True))


def _empty_the_trash(person):
    Memory.objects.update(updated_at=timezone.now() - timedelta(days=upkeep.TRASH_DAYS + 1))
    upkeep.run()


def _forget_the_chat(person):
    person.call("post", "forget", {"chat_id": "chat"})


def _forget_the_sources(person):
    ids = person.namespace.sources.values_list("external_id", flat=True)
    person.call("post", "forget", {"source_ids": list(ids)})


def _wipe(person):
    person.call("post", "wipe", {"layer": "personal", "confirm": True})


def _delete_them(person):
    delete_person(person.user)


@pytest.mark.parametrize(
    "erasure",
    [_erase, _empty_the_trash, _forget_the_chat, _forget_the_sources, _wipe, _delete_them],
)
def test_every_erasure_takes_the_entries_with_their_words(owner, erasure):
    learn(owner, SESAME)
    learn(owner, REWORDED)
    undo(owner, latest(owner))
    owner.say("Forget that I am allergic to sesame.", chat_id="chat")
    assert [change["action"] for change in listed(owner)] == ["removed", "reworded", "added"]
    erasure(owner)
    assert is_nowhere("sesame")
    assert (Change.objects.count(), Effect.objects.count()) == (0, 0)


def test_an_erased_memory_leaves_the_entry_of_what_replaced_it(owner):
    old = learn(owner, "I live in Oslo.")
    added = latest(owner)
    learn(owner, "I live in Ghent.", replaces=[old.pk])
    erase(owner, old.pk)
    assert summary(owner) == [("replaced", "I live in Ghent.", [])]
    assert is_nowhere("Oslo")
    undo(owner, added, status=404)


@pytest.mark.parametrize("is_undone", [False, True])
def test_forgetting_the_chat_that_reworded_a_memory(owner, is_undone):
    learn(owner, SESAME, chat_id="first")
    learn(owner, REWORDED, chat_id="second")
    if is_undone:
        undo(owner, latest(owner))
    owner.call("post", "forget", {"chat_id": "second"})
    assert summary(owner) == [("added", SESAME, [])]
    assert is_nowhere(REWORDED)


def test_forgetting_the_chat_that_gave_the_earlier_wording(owner):
    learn(owner, SESAME, chat_id="first")
    learn(owner, REWORDED, chat_id="second")
    owner.call("post", "forget", {"chat_id": "first"})
    assert is_nowhere(SESAME)
    assert [change["obstacle"] for change in listed(owner)] == [obstacles.ERASED]


def test_words_that_an_undo_brought_back_still_go_with_their_chat(owner):
    learn(owner, SESAME, chat_id="first")
    learn(owner, REWORDED, chat_id="second")
    learn(owner, SESAME, chat_id="third")
    undo(owner, latest(owner))
    owner.call("post", "forget", {"chat_id": "second"})
    assert owner.contents() == [SESAME]
    assert is_nowhere(REWORDED)


def test_an_undo_leaves_a_memory_the_only_source_that_it_has(owner):
    old = learn(owner, "I live in Oslo.")
    learn(owner, "I live in Ghent.", chat_id="first")
    learn(owner, "I live in Ghent.", chat_id="second", replaces=[old.pk])
    owner.call("post", "forget", {"chat_id": "first"})
    undo(owner, latest(owner))
    owner.call("post", "forget", {"chat_id": "second"})
    assert is_nowhere("Ghent")


def test_forgetting_the_chat_that_removed_a_memory_takes_its_words(owner):
    learn(owner, SESAME, chat_id="first")
    owner.say("Forget that I am allergic to sesame.", chat_id="second")
    owner.call("post", "forget", {"chat_id": "second"})
    assert [change["action"] for change in listed(owner)] == ["added"]


def test_one_sentence_that_removed_two_memories_goes_with_either(owner, llm):
    tennis = learn(owner, "I play tennis.")
    learn(owner, "I play golf.")
    said = "I no longer play tennis or golf."
    llm.say(facts(fact("", said, action="retire", ids=[1, 2])))
    owner.say(said)
    assert [change["quote"] for change in listed(owner, action="removed")] == [said, said]
    erase(owner, tennis.pk)
    assert is_nowhere("tennis")


def test_an_undone_wording_goes_when_a_memory_with_those_words_is_erased(owner):
    learn(owner, SESAME)
    learn(owner, REWORDED)
    undo(owner, latest(owner))
    erase(owner, learn(owner, REWORDED, verbatim=True).pk)
    assert is_nowhere(REWORDED)
    assert owner.contents() == [SESAME]


@pytest.mark.parametrize("is_undone", [False, True])
def test_undoing_an_import_of_chats(owner, is_undone):
    job = importing.bring(owner, [importing.chat("Remember that I keep bees.")], "chats.json")
    if is_undone:
        undo(owner, latest(owner))
    importing.undo(owner, job)
    assert listed(owner) == []
    assert is_nowhere("keep bees")
