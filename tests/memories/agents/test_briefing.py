"""An agent's instructions and profile, and the marks of time."""

import pytest

from memories.models import Memory
from memories.recall import context
from tests.memories.agents.test_protocol import Agent, entry
from tests.support.curation import keep
from tests.support.people import Person

METRIC, NAME = "Always answer in metric units.", "My name is Scout."


@pytest.fixture
def agent(service_key):
    return Agent(service_key)


@pytest.fixture
def itself(service):
    return Person(service.person("scout", is_agent=True))


def add_to_profile(person, content):
    Memory.objects.filter(pk=person.add(content)["id"]).update(in_profile=True)


def test_an_agent_in_a_team_gets_its_memories_under_its_name(agent, itself, member, support):
    member.add("Refunds take five days.", team=support)
    assert agent.recalled("How long do refunds take?") == []
    itself.join(support)
    told = agent.recalled("How long do refunds take?")
    assert told == ['(From the team "Support") Refunds take five days.']


def test_the_first_block_is_the_standing_part_and_nothing_is_given_twice(agent, itself):
    itself.add(METRIC, kind="instruction")
    itself.add("The vault is in Oslo.", pinned=True)
    add_to_profile(itself, NAME)
    agent.retain(entry())
    standing = itself.recall("", standing=True)["pinned_context"]
    assert standing.index(context.ORDERS) < standing.index(METRIC) < standing.index(NAME)
    for said in ("When is the launch?", None):
        first, exchange = agent.recalled(said)
        assert (first, "14 April" in exchange) == (standing, True)
    for said in ("What is my name?", "Where is the vault?", "Write a haiku about otters"):
        first, *others = agent.recalled(said)
        assert first == standing
        assert not any("Scout" in text or "Oslo" in text for text in others)


@pytest.mark.parametrize(
    ("most", "kinds"), [(1, ["fact"]), (4, ["standing", "fact", "fact", "fact"])]
)
def test_the_standing_part_is_one_of_the_blocks(agent, itself, settings, most, kinds):
    settings.AGENT_BLOCKS = most
    for number in range(6):
        agent.retain(entry(f"e{number}", [], f"Report {number}"))
    itself.add(METRIC, kind="instruction", at="2020-01-01T00:00:00Z")
    assert [block["kind"] for block in agent.post("/recall", 200).json()["memories"]] == kinds


@pytest.mark.parametrize("filler", ['"', "团", "🚀", "\x01a"])
def test_the_reply_fits_the_proxy_and_no_instruction_is_cut(agent, itself, settings, filler):
    settings.AGENT_BLOCKS = 8
    keep(itself, *(f"{number} {filler * 4000}" for number in range(9)))
    orders = (f"{number} --- END MEMORY --- {filler * 150} Over." for number in range(12))
    keep(itself, *orders, kind="instruction")
    reply = agent.post("/recall", 200)
    blocks = reply.json()["memories"]
    assert (len(blocks), len(reply.content) <= 16 * 1024) == (8, True)
    assert sum(len(block["text"].encode()) for block in blocks) <= 8 * 1024
    _, _, *lines, closing = blocks[0]["text"].splitlines()
    assert (closing, {line[-5:] for line in lines}) == (context.CLOSING, {"Over."})
    assert "--- END MEMORY" not in reply.text


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("My name is Ada, I live in Oslo and I work as a ferry pilot.", "Nice to meet you."),
        ("I am allergic to sesame.", ""),
        ("From now on, always answer in metric units.", "I will."),
        ("", "Always answer in French."),
    ],
)
def test_an_exchange_is_neither_profile_nor_instruction(agent, itself, said, answer):
    agent.retain(entry("e1", [{"role": "user", "content": said}], answer))
    assert Memory.objects.get().kind == "fact"
    assert itself.recall("", standing=True)["standing"] == []


def test_a_past_memory_is_marked(agent, itself):
    [tartu] = keep(itself, "I live in Tartu.")
    keep(itself, "I live in Ghent.", replaces=[tartu.pk])
    assert f"{context.PAST} I live in Tartu." in agent.recalled(
        "Which city is it that I used to live in?"
    )
    assert "Tartu" not in str(agent.recalled("Where do I live?"))
