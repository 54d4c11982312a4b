import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.extraction.findings import ExtractionError
from memories.extraction.reply import MAX_PROPOSALS, parse
from tests.support.llm import fact, facts

OBOE = fact("User plays the oboe.", "I play the oboe")
CONTENTS = st.lists(
    st.text(st.characters(codec="utf-8", min_codepoint=33), min_size=1).filter(str.strip),
    max_size=4,
    unique_by=str.strip,
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters()),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from([*OBOE, "ids", "tags", "expires"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    "reply",
    [
        facts(OBOE),
        json.dumps([OBOE]),
        json.dumps(OBOE),
        json.dumps({"message": "lasting", "memories": [OBOE]}),
        f"Sure! {facts(OBOE)} Anything else?",
        f"reasoning about {facts()}</think>{facts(OBOE)}",
        f'I was asked for {{"memories": []}}.\n```JSON\n{facts(OBOE)}\n```',
        facts(OBOE).replace("}]", "},]"),
        facts(OBOE | {"action": "ADD", "tags": "music, oboe", "expires": "never", "ids": None}),
    ],
)
def test_the_shapes_that_small_models_reply_in(reply):
    [proposal], complete = parse(reply)
    assert (proposal.content, complete) == (OBOE["content"], True)


def test_markers_inside_a_fact_are_text():
    content = "User writes <think> and </think> and ```json [ in prompts"
    assert [proposal.content for proposal in parse(facts(fact(content, "q")))[0]] == [content]


@pytest.mark.parametrize("reply", ['{"message": "request"}', '{"message": "a", "memories": null}'])
def test_a_reply_that_only_names_the_message_has_no_facts(reply):
    assert parse(reply) == ([], True)


@pytest.mark.parametrize("cut", [0, 2, 30])
def test_the_first_twenty_distinct_facts_are_all_that_is_wanted(cut):
    contents = [f"User owns {number} oboes." for number in range(25)]
    reply = facts(*(fact(content, "q") for content in contents for _ in range(2)))
    proposals, complete = parse(reply[: len(reply) - cut])
    assert [proposal.content for proposal in proposals] == contents[:MAX_PROPOSALS]
    assert complete


@pytest.mark.parametrize("cut", [0, 2, 30])
def test_a_fact_repeated_up_to_the_cap_is_kept_once_and_is_no_failure(cut):
    reply = facts(fact("User has a cat.", "my cat"), *(OBOE | {"title": n} for n in "abcdef"))
    proposals, complete = parse(reply[: len(reply) - cut])
    assert [proposal.content for proposal in proposals] == ["User has a cat.", OBOE["content"]]
    assert complete


@given(CONTENTS, st.data())
def test_a_cut_off_reply_never_passes_for_a_whole_one(contents, data):
    reply = facts(*(fact(content, "quote") for content in contents))
    expected = [content.strip() for content in contents]
    assert [proposal.content for proposal in parse(reply)[0]] == expected

    with suppress(ExtractionError):
        proposals, complete = parse(reply[: data.draw(st.integers(0, len(reply) - 2))])
        assert not complete
        assert [proposal.content for proposal in proposals] == expected[: len(proposals)]


@given(st.text(st.characters()) | JSON.map(lambda value: json.dumps({"memories": [value]})))
def test_any_reply_gives_storable_proposals_or_a_clear_error(reply):
    with suppress(ExtractionError):
        for proposal in parse(reply)[0]:
            assert "\\u0000" not in proposal.model_dump_json()
