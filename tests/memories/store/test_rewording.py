"""Of two statements that say the same, the later words are the text."""

import pytest

from memories.models import Memory
from tests.support.curation import answer, erase, keep, merged, questions
from tests.support.dump import everything
from tests.support.importing import bring, chat, exported, undo

FIRST, LATER = "I am allergic to sesame.", "I have a sesame allergy."
JANUARY, MARCH, JUNE = (f"2026-{month}-10T12:00:00Z" for month in ("01", "03", "06"))


def history():
    return list(Memory.objects.get().revisions.order_by("version").values_list("action", "content"))


def is_nowhere(text, person):
    return text not in everything() + exported(person).decode()


@pytest.mark.parametrize(
    "say",
    [
        lambda person: person.add(LATER),
        lambda person: person.say(LATER),
        lambda person: bring(person, LATER),
        lambda person: person.browser.post(
            "/memories/new", {"content": LATER, "kind": "fact", "same": ""}
        ),
    ],
    ids=["API", "chat", "import", "page"],
)
def test_the_later_words_become_the_text_in_one_revision(owner, say):
    owner.add(FIRST)
    say(owner)
    assert history() == [("created", FIRST), ("reworded", LATER)]
    assert owner.recalled("What am I allergic to?") == [LATER]


@pytest.mark.parametrize(
    "say",
    [
        lambda person: person.add(LATER, at=MARCH),
        lambda person: bring(person, [{"content": LATER, "created_at": MARCH}], "a.json"),
        lambda person: bring(person, [chat(LATER)], "chats.json"),
    ],
    ids=["API", "file", "imported chat"],
)
def test_words_that_were_said_earlier_stay_a_source(owner, say):
    memory_id = owner.add(FIRST, at=JUNE)["id"]
    say(owner)
    assert history() == [("created", FIRST)]
    assert LATER in [source["quote"] for source in owner.memory(memory_id)["sources"]]


def test_a_batch_ends_with_its_last_words(owner):
    owner.add_all([{"content": text} for text in (FIRST, LATER, LATER)])
    assert history() == [("created", FIRST), ("reworded", LATER)]


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("My laser has 5 mW.", "My laser has 5 MW.", "My laser has 5 MW."),
        ("Ich trinke in Massen.", "Ich trinke in Maßen.", "Ich trinke in Maßen."),
        ("I live in Oslo.", "i live in oslo", "I live in Oslo."),
        ("I live in Oslo.", "I live in  Oslo!", "I live in Oslo."),
    ],
)
def test_the_same_fingerprint_rewords_only_where_it_may_matter(owner, old, new, text):
    owner.add(old)
    assert owner.add(new)["outcome"] == "duplicate"
    assert owner.contents() == [text]


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [("Sesame", "", "Sesame"), ("Allergic", "", ""), ("Sesame", "Food", "Food")],
)
def test_a_title_stays_while_it_fits(owner, old, new, title):
    owner.add(FIRST, title=old)
    assert owner.memory(owner.add(LATER, title=new)["id"])["title"] == title


def test_the_public_layer_keeps_its_words(moderator):
    moderator.add("A fathom is six feet.", layer="public")
    assert moderator.add("One fathom equals six feet.", layer="public")["outcome"] == "duplicate"
    assert moderator.contents(layer="public") == ["A fathom is six feet."]


def test_its_owner_may_reword_a_pinned_memory(owner):
    keep(owner, FIRST, pinned=True)
    owner.add(LATER)
    assert owner.contents() == [LATER]


@pytest.mark.parametrize("say", [lambda person: person.say(LATER), lambda p: bring(p, LATER)])
def test_a_chat_or_a_file_leaves_a_pinned_memory_and_keeps_both(owner, say):
    keep(owner, FIRST, pinned=True, local_only=True)
    say(owner)
    found = Memory.objects.values_list("content", "status", "local_only")
    assert set(found) == {(FIRST, "active", True), (LATER, "active", True)}


def test_user_for_i_is_no_reason_to_keep_both(owner):
    keep(owner, FIRST, pinned=True)
    bring(owner, "User is allergic to sesame")
    assert owner.contents() == [FIRST]


def test_nor_is_a_short_form(owner):
    keep(owner, "I'm allergic to sesame.", pinned=True)
    owner.say("I am allergic to sesame")
    assert owner.contents() == ["I'm allergic to sesame."]


def test_a_paused_memory_does_not_come_into_use_in_other_words(owner):
    [memory] = keep(owner, FIRST, pinned=True)
    owner.call("patch", f"memories/{memory.pk}", {"status": "paused"})
    owner.say(LATER)
    assert owner.recalled("What am I allergic to?") == []
    assert ("conflict", LATER, FIRST) in questions(owner)


def test_words_from_a_scope_stay_there(owner):
    owner.add(FIRST)
    owner.add(LATER, scope="folder:diary")
    found = Memory.objects.values_list("content", "scope")
    assert set(found) == {(FIRST, ""), (LATER, "folder:diary")}


def test_a_repeat_that_waits_changes_nothing_until_it_is_kept(owner):
    owner.add(FIRST)
    owner.call("patch", "settings", {"ask_first": True})
    owner.say(LATER)
    assert owner.contents() == [FIRST]
    answer(owner, "keep", about=[LATER])
    assert (owner.contents(), questions(owner)) == ([LATER], [])


@pytest.mark.parametrize(("chat_id", "gone", "left"), [("b", LATER, FIRST), ("a", FIRST, LATER)])
def test_forgetting_a_chat_takes_its_words_out(owner, chat_id, gone, left):
    owner.say(FIRST, chat_id="a")
    owner.say(LATER, chat_id="b")
    owner.call("patch", f"memories/{Memory.objects.get().pk}", {"tags": ["food"]})
    owner.call("post", "forget", {"chat_id": chat_id})
    assert (owner.contents(), Memory.objects.get().tags) == ([left], ["food"])
    assert is_nowhere(gone, owner)


def test_words_that_another_chat_also_gave_stay(owner):
    owner.add(FIRST)
    owner.say(LATER, chat_id="a")
    owner.say(LATER, chat_id="b")
    owner.call("post", "forget", {"chat_id": "a"})
    assert owner.contents() == [LATER]
    owner.call("post", "forget", {"chat_id": "b"})
    assert owner.contents() == [FIRST]


def test_forgetting_a_chat_leaves_a_later_edit(owner):
    memory_id = owner.add(FIRST)["id"]
    owner.say(LATER, chat_id="a")
    owner.call("patch", f"memories/{memory_id}", {"content": "Sesame gives me hives."})
    owner.call("post", "forget", {"chat_id": "a"})
    assert owner.contents() == ["Sesame gives me hives."]
    assert is_nowhere(LATER, owner)


def test_going_back_to_words_that_another_memory_has_leaves_that_one(owner):
    owner.add(FIRST)
    owner.say(LATER, chat_id="a")
    [other] = keep(owner, FIRST)
    owner.call("post", "forget", {"chat_id": "a"})
    assert Memory.objects.get(status="active") == other
    assert is_nowhere(LATER, owner)


def test_a_merged_memory_goes_with_the_forgotten_words_that_it_holds(owner):
    sesame = owner.add(FIRST)["id"]
    owner.say(LATER, chat_id="a")
    merged(owner, sesame, owner.add("I row.")["id"])
    owner.call("post", "forget", {"chat_id": "a"})
    assert set(owner.contents()) == {FIRST, "I row."}
    assert is_nowhere(LATER, owner)


def test_undoing_an_import_puts_the_earlier_words_and_title_back(owner):
    owner.add(FIRST, title="Allergic")
    undo(owner, bring(owner, [{"content": LATER, "title": "From the file"}], "a.json"))
    assert Memory.objects.values_list("content", "title").get() == (FIRST, "Allergic")
    assert is_nowhere(LATER, owner)
    assert is_nowhere("From the file", owner)


def test_words_that_a_later_import_also_held_go_with_that_one(owner):
    owner.add(FIRST)
    first, second = bring(owner, LATER), bring(owner, LATER)
    undo(owner, first)
    assert owner.contents() == [LATER]
    undo(owner, second)
    assert owner.contents() == [FIRST]


def test_erasing_a_memory_leaves_another_that_now_has_its_words(owner):
    trashed = owner.add(LATER)["id"]
    owner.call("delete", f"memories/{trashed}")
    owner.add(FIRST)
    owner.add(LATER)
    erase(owner, trashed)
    assert owner.contents() == [LATER]
