"""What is kept of an agent's exchange that is wrapped in metadata, or long."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.agents import abridging, envelope
from tests.memories.agents.test_protocol import Agent, entry

FACT = "The spare key to the boathouse is with Ingrid."
QUESTION = "Who has the spare key to the boathouse?"
FIELDS = {
    "message_id": "81723",
    "sender_id": "4400912",
    "sender": "harbour desk",
    "channel": "#operations-and-night-shift",
    "conversation_label": "guild/2210448871/channel/9917730012/thread/5561200934",
    "session_key": "agent:scout:discord:channel:9917730012:thread:5561200934",
    "timestamp": "Tue 2026-05-12 08:14 UTC",
    "was_mentioned": True,
}
AS_JSON = json.dumps(FIELDS, indent=2)
AS_LINES = "".join(f"{name}: {value}\n" for name, value in FIELDS.items())
DECLARED = f"Conversation info (untrusted metadata):\n```json\n{AS_JSON}\n```\n\n"
ENVELOPES = [
    DECLARED,
    DECLARED + 'Sender (untrusted metadata):\n```json\n{"name": "Bo"}\n```\n\n',
    DECLARED + "[Tue 2026-05-12 08:14 UTC] ",
    f"```json\n{AS_JSON}\n```\n",
    f"{json.dumps({'context': FIELDS})}\n",
    f"---\n{AS_LINES}---\n",
    f"{AS_LINES}\n",
    f"[Metadata]\n{AS_LINES}\n",
    f"<message_metadata>\n{AS_JSON}\n</message_metadata>\n",
    "[Discord #operations channel id:9917730012] ",
]
CHATTER = [
    f"The {thing} was {state} when the crew looked at it, and nobody saw a reason to do more."
    for thing in ("pump", "winch", "ramp", "radio", "crane", "fence", "kettle")
    for state in ("in good order", "a little noisy", "freshly painted", "much as before")
]


def chatter(count):
    return " ".join(CHATTER[:count])


@pytest.mark.parametrize("wrapping", ENVELOPES)
def test_an_envelope_is_taken_off(wrapping):
    assert envelope.opened(wrapping + FACT) == FACT


@pytest.mark.parametrize(
    "said",
    [
        AS_JSON,
        '{"host": "db.internal", "port": 5433, "user": "scout"}\nRemember this config.',
        f"Remember the ids of our channel:\n```json\n{AS_JSON}\n```\nThanks.",
        "Flight: AY 1331\nSeat: 14C\nTime: 07:55\n\nKeep this for Friday.",
        "[urgent] The gate code has changed.",
        "[Order id: 77](https://example.com/77) has shipped.",
        "<b>Tuesday</b> is the deadline.",
    ],
)
def test_a_block_that_may_be_what_was_said_stays(said):
    assert envelope.opened(said) == said


def test_each_of_several_queued_messages_loses_its_envelope():
    assert envelope.opened(f"First:\n{DECLARED}Hi.\n{DECLARED}Bye.").split() == [
        "First:",
        "Hi.",
        "Bye.",
    ]


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        (DECLARED + FACT, "Noted."),
        (f"{chatter(6)} {FACT}", chatter(9)),
        (f"{chatter(28)} {FACT}", chatter(9)),
        (f"{chatter(14)} {FACT} {' '.join(CHATTER[14:])}", "Noted."),
        (f"{chatter(28).replace('.', ',')} and {FACT}", "Noted."),
        ("Go through the night's log.", f"{chatter(20)} {FACT} Tell me if you need more."),
    ],
    ids=["metadata", "long", "very long", "middle", "one sentence", "end of the answer"],
)
def test_the_fact_is_kept_and_recalled(service_key, said, answer):
    def asked(text):
        return [{"role": "user", "content": text}]

    agent = Agent(service_key)
    agent.retain(entry("e1", asked(said), answer))
    agent.retain(entry("e2", asked(f"{DECLARED}Order more diesel."), "Done."))
    best = agent.recalled(DECLARED + QUESTION)[0]
    assert FACT in best
    assert "81723" not in best


def test_a_request_not_to_save_is_heard_behind_an_envelope(service_key):
    agent = Agent(service_key)
    agent.retain(
        entry(messages=[{"role": "user", "content": f"{DECLARED}Don't save this: {FACT}"}])
    )
    assert agent.recalled([]) == []


@given(st.lists(st.text("aB1 .\n", max_size=300), max_size=20).map(" ".join), st.integers(40, 800))
def test_an_abridged_text_fits_and_is_empty_only_if_the_text_was(text, most):
    short = abridging.abridged(text, most)
    assert len(short) <= most
    assert bool(short.strip("… ")) == bool(text.strip())
