"""Where servers put an answer, and what is said when there is none."""

import json

import pytest

from memories.extraction import client, endpoints
from memories.extraction.findings import ExtractionError
from tests.memories.extraction.calling.services import ANSWER, SAID, SESAME, error
from tests.support.llm import Raw, completion, fact, facts

DRAFT = facts(fact("User is a draft.", SAID))
FAILED_MIDWAY = {"message": {"content": ""}, "error": {"code": 502, "message": SAID}}


@pytest.mark.parametrize(
    "message",
    [
        {"content": "", "reasoning_content": ANSWER},
        {"content": None, "reasoning": ANSWER},
        {"content": ANSWER, "reasoning_content": DRAFT, "refusal": None},
        {"content": [{"type": "text", "text": ANSWER[:9]}, {"type": "text", "text": ANSWER[9:]}]},
        {
            "content": [
                {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
                {"type": "text", "text": ANSWER},
            ]
        },
    ],
)
def test_the_answer_is_found_wherever_a_server_puts_it(ask, llm, message):
    llm.say(message)
    assert ask() == ANSWER


@pytest.mark.parametrize(
    ("reply", "cause", "retry"),
    [
        (error(SAID, 200, code=502), "status 502", True),
        (error(SAID, 200, code=429), "status 429", True),
        (error(SAID, 200, code=402), "Check its credit", False),
        (error("Context size has been exceeded.", 500), "too long for the LLM's context", True),
        (Raw(body=json.dumps({"error": SAID})), "reported an error", True),
        (Raw(body=json.dumps({"choices": [FAILED_MIDWAY]})), "status 502", True),
        (completion(content=None, refusal=f"I can't help with {SAID}"), "declined", False),
        (completion("content_filter", content=""), "declined", False),
        (completion("length", content="", reasoning=SAID), "ran out of tokens", False),
        (completion(content="", reasoning_content=f"Maybe {DRAFT}. No."), "gave no answer", True),
        (completion(content=f"<think>{SAID}</think>"), "gave no answer", True),
        (completion(content=" \n"), "was empty", True),
        (completion(content=[7, None, [[]]]), "was empty", True),
        (Raw(body="<html>"), "not a chat completion", True),
        (Raw(body="[" * 100_000), "not a chat completion", True),
        (Raw(body='{"choices": [{"message": null}]}'), "not a chat completion", True),
    ],
)
def test_no_answer_gets_a_true_message_that_quotes_nothing(ask, llm, reply, cause, retry):
    llm.default = reply
    with pytest.raises(ExtractionError, match=cause) as raised:
        ask()
    assert raised.value.retry is retry
    assert "sesame" not in str(raised.value)


@pytest.mark.parametrize("field", ["content", "reasoning_content"])
def test_a_reply_that_runs_out_of_tokens_keeps_its_whole_facts(owner, llm, field):
    llm.default = completion("length", **{field: facts(SESAME, fact("User rows.", "I row"))[:-30]})
    assert "cut off" in owner.say(SAID)["error"]
    assert owner.contents() == [SESAME["content"]]


def test_an_empty_reply_fails_the_check(db, llm):
    llm.say("")
    with pytest.raises(ExtractionError, match="was empty"):
        client.check(endpoints.for_site())
