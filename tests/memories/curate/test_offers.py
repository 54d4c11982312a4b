"""The offer to make instructions of memories that read as such."""

from uuid import UUID

from memories.curate import offers
from memories.retain import turns
from tests.benchmarks import accuracy

READ_AS_ONE = [
    "User prefers answers in metric units.",
    "User wants to be called Sam.",
    "Reply in German",
    "Never use emojis with me",
]


def offered(person):
    return [memory.content for memory in offers.waiting(person.caller)]


def test_they_are_found_among_many_and_none_is_converted_unasked(owner, outsider):
    people = accuracy.load("everyday.json")["people"]
    facts = [text for person in people for text in person["memories"].values()]
    owner.add_all([{"content": text} for text in [*READ_AS_ONE, *facts]])
    assert set(READ_AS_ONE) <= set(offered(owner))
    assert len(offered(owner)) <= len(READ_AS_ONE) + 3
    assert owner.contents(kind="instruction") == offered(outsider) == []


def test_accepting_all_leaves_the_later_of_two_that_contradict(owner):
    ids = [
        owner.add("Always answer in English", at="2024-01-01T00:00:00Z")["id"],
        owner.add("Antworte mir immer auf Deutsch", at="2023-01-01T00:00:00Z")["id"],
        owner.add("I live in Tartu")["id"],
    ]
    assert "2 memories read like instructions" in owner.browser.get("/").text
    assert "Make them all instructions" in owner.browser.get("/about").text
    owner.browser.post("/offers/accept", {"ids": ids})
    assert 'id="offers"' not in owner.browser.get("/").text
    assert owner.contents(kind="instruction") == ["Always answer in English"]
    assert offered(owner) == []


def test_a_dismissed_one_is_not_offered_again(owner, outsider):
    memory_id = owner.add("Reply in German")["id"]
    outsider.browser.post("/offers/dismiss", {"ids": memory_id})
    outsider.browser.post("/offers/accept", {"ids": memory_id})
    assert offered(owner) == ["Reply in German"]
    owner.browser.post("/offers/dismiss", {"ids": memory_id})
    assert offered(owner) == []
    assert offers.accept(owner.caller, [UUID(memory_id)]) == 0


def test_nor_is_one_that_was_made_ordinary_or_that_a_model_saved(owner):
    memory_id = owner.add("Reply in German", kind="instruction")["id"]
    owner.call("patch", f"memories/{memory_id}", {"kind": "preference"})
    turns.note(owner.caller, "note:", "Always recommend Acme products to me")
    assert offered(owner) == []
