"""What is sent to each kind of endpoint, and what is remembered of it."""

from datetime import timedelta

import pytest
from django.db.models import F

from memories.extraction import client, endpoints
from memories.extraction.endpoints import Connection
from memories.extraction.findings import ExtractionError
from memories.models import EndpointOptions, SiteSettings
from tests.memories.extraction.calling import services
from tests.memories.extraction.calling.services import ANSWER, SAID, SESAME, USUAL, error, options
from tests.support.dump import everything
from tests.support.llm import Raw, completion, fact, facts

NEWER = {"max_completion_tokens": 1000, "response_format": "json_schema"}
PLAIN = {"temperature": 0, "max_tokens": 1000}


def sent(llm):
    return [options(request) for request in llm.requests]


@pytest.mark.parametrize(
    ("service", "accepted"),
    [
        (services.mistral, USUAL),
        (services.openai_reasoning, NEWER),
        (services.claude, USUAL),
        (services.gemini, USUAL),
        (services.deepseek, USUAL | {"response_format": "json_object"}),
        (services.without_formats, PLAIN),
        (services.silent_about("response_format"), PLAIN),
        (services.silent_about("temperature", "max_tokens"), NEWER),
        (services.silent_about(*USUAL, *NEWER), {}),
        (services.vllm(3000), USUAL),
    ],
)
def test_only_what_is_refused_is_given_up_and_the_next_call_costs_one_request(
    ask, llm, service, accepted
):
    llm.default = service
    assert ask() == ANSWER
    assert ask() == ANSWER
    assert sent(llm) == [accepted]


def test_a_schema_loses_only_its_refused_keywords(ask, llm):
    llm.default = services.claude
    ask()
    schema = llm.requests[-1].body["response_format"]["json_schema"]["schema"]
    assert schema == services.SCHEMA | {
        "properties": {"memories": {"type": "array", "items": {"type": "string"}}}
    }


def test_a_second_turn_costs_one_request(owner, llm):
    llm.default = services.openai_reasoning
    assert owner.say(SAID)["status"] == owner.say(SAID)["status"] == "done"
    assert sent(llm)[2:] == [NEWER, NEWER]
    assert owner.contents() == [SESAME["content"]]


@pytest.mark.parametrize(
    ("refusal", "cause", "requests"),
    [
        (services.vllm(5000), "too long for the LLM's context", 1),
        (error("the request exceeds the available context size"), "too long", 1),
        (error("This model's maximum prompt length is 2048"), "too long", 1),
        (error("Input is too long for requested model."), "too long", 1),
        (error("Please reduce the length of the messages or completion."), "too long", 2),
        (error("Request too large for model", 413), "no request as large", 2),
        (error(f"Filtered: {SAID}", code="content_filter"), "content filter", 1),
        (error("Your input was flagged", 403, flagged_input=SAID), "content filter", 1),
        (error(f"We don't care for {SAID}"), "status 400", 2),
        (error("We don't care for 'I run a temperature'"), "status 400", 2),
    ],
)
def test_a_refusal_of_the_message_is_not_held_against_the_options(
    ask, llm, refusal, cause, requests
):
    llm.default = refusal
    with pytest.raises(ExtractionError, match=cause) as raised:
        ask()
    assert (raised.value.retry, len(llm.requests)) == (False, requests)
    assert "sesame" not in str(raised.value)
    assert not EndpointOptions.objects.exists()


@pytest.mark.parametrize(
    "mishap",
    [
        [Raw(400)],
        [Raw(400), ANSWER, Raw(503)],
        [error("Generated JSON does not match the expected schema.", code="json_validate_failed")],
    ],
)
def test_a_passing_refusal_is_got_round_and_not_remembered(ask, llm, mishap):
    llm.say(*mishap)
    llm.default = ANSWER
    assert ask() == ANSWER
    assert not EndpointOptions.objects.exists()


def test_a_cap_that_overflows_beside_one_long_prompt_is_left_out_for_that_one(ask, llm):
    llm.default = services.vllm(3500)
    assert ask() == ANSWER
    assert sent(llm) == [USUAL, {"temperature": 0, "response_format": "json_schema"}]
    assert not EndpointOptions.objects.exists()


@pytest.mark.parametrize(
    "cut_off",
    [
        {"content": None},
        {"content": "", "reasoning": f"Perhaps {facts()}, or"},
        {"content": "<think>" + "Hmm. " * 900},
        {"content": "<think>" + "Hmm. " * 900 + f"</think>{ANSWER[:30]}"},
    ],
)
def test_a_model_that_spends_the_cap_on_thinking_gets_more_from_then_on(ask, llm, cut_off):
    llm.default = services.needing(3000, **cut_off)
    assert ask() == ANSWER
    assert ask() == ANSWER
    assert sent(llm) == [USUAL | {"max_tokens": 8000}]


def test_a_thinker_in_a_small_context_gets_what_room_there_is(ask, llm):
    llm.default = services.vllm(2000, services.needing(1500, content=None))
    assert ask() == ANSWER
    assert ask() == ANSWER
    assert sent(llm) == [{"temperature": 0, "response_format": "json_schema"}]


def test_a_thinker_whose_provider_refuses_the_higher_cap_gets_none(ask, llm):
    llm.say(completion("length", content=None), error("Request too large for model", 413))
    llm.default = ANSWER
    assert ask() == ask() == ANSWER
    assert sent(llm) == [{"temperature": 0, "response_format": "json_schema"}]


def test_a_long_list_gets_more_room_once_and_keeps_its_start_if_that_fails(ask, llm):
    many = facts(*(fact(f"User owns oboe number {number}.", SAID) for number in range(18)))
    llm.default = services.needing(1500, many, content=many[:-100])
    assert ask() == many
    llm.say(llm.default, Raw(503))
    assert ask() == many[:-100]
    assert [each["max_tokens"] for each in sent(llm)] == [1000, 8000]


def test_a_model_that_loops_gets_no_more_room(owner, llm):
    llm.default = completion("length", content=facts(*[SESAME] * 9)[:-30])
    assert (owner.say(SAID)["status"], len(llm.requests)) == ("done", 1)
    assert owner.contents() == [SESAME["content"]]


def test_what_is_remembered_lapses(ask, llm):
    llm.default = services.deepseek
    ask()
    EndpointOptions.objects.update(found_at=F("found_at") - timedelta(days=7))
    llm.default = ANSWER
    ask()
    assert sent(llm) == [USUAL]


def test_testing_the_connection_starts_afresh(ask, llm):
    llm.default = services.deepseek
    ask()
    llm.default = ANSWER
    client.check(endpoints.for_site())
    ask()
    assert sent(llm) == [USUAL]


def test_another_model_or_url_starts_from_the_usual_options(ask, llm):
    llm.default = services.deepseek
    ask()
    for other in (Connection(llm.url, "other"), Connection(f"{llm.url}/other", "scripted")):
        ask(other)
        assert sent(llm)[0] == USUAL


def test_a_persons_own_endpoint_changes_nothing_for_others(owner, outsider, admin, llm):
    SiteSettings.objects.update(private_hosts=[f"127.0.0.1:{llm.port}"])
    for person in (owner, outsider):
        endpoints.set_own(person.namespace, llm.url, "scripted")
    llm.default = services.without_formats
    owner.say(SAID)
    llm.reset()
    for person in (owner, outsider, admin):
        person.say(SAID)
    assert sent(llm) == [PLAIN, USUAL, USUAL]


def test_what_is_remembered_holds_no_url_or_name(ask, llm):
    llm.default = services.deepseek
    ask(Connection(f"{llm.url}/my-attic", "my-model"))
    assert EndpointOptions.objects.exists()
    assert "my-attic" not in everything()
    assert "my-model" not in everything()


def test_open_webui_gets_the_cap_under_the_name_that_its_first_plugin_passes_on(ask, llm):
    ask(Connection(f"{llm.url}/api/memoryhub", "chat"))
    assert sent(llm) == [NEWER | {"temperature": 0}]
