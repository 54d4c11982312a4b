import pytest

from memories import extraction, limits
from memories.errors import UnavailableError
from memories.extraction.findings import Findings
from memories.mcp import tools
from memories.models import Source
from memories.retain import applying, screening, topic_list
from tests.support import importing
from tests.support.dump import everything
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

MIXED = "I live in Leeds and I take sertraline every morning."
DOWN = Raw(500)


@pytest.fixture
def owner(owner):
    owner.call("patch", "settings", {"never_remember": ["my health", "anything about my ex"]})
    return owner


def is_anywhere(word):
    return word.casefold() in everything().casefold()


def chat(*texts):
    roles = ("user", "assistant")
    return [{"role": roles[index % 2], "content": text} for index, text in enumerate(texts)]


def test_with_no_llm_only_the_rest_is_learnt(owner, outsider):
    owner.say("I live in Leeds. I am allergic to penicillin.")
    assert owner.contents() == ["I live in Leeds."]
    assert not is_anywhere("penicillin")
    outsider.say("I am allergic to penicillin.")
    assert outsider.contents() == ["I am allergic to penicillin."]


def test_a_request_to_remember_it_is_refused_with_a_reason(owner):
    [result] = owner.say("Remember that I take sertraline.")["results"]
    assert (result["outcome"], result["reason"]) == ("rejected", screening.ON_A_TOPIC)
    assert not is_anywhere("sertraline")


@pytest.mark.parametrize("choices", [{}, {"ask_first": True}, {"always_share": True}])
def test_whatever_the_llm_answers_no_table_holds_it(owner, llm, choices):
    owner.call("patch", "settings", choices)
    llm.say(
        facts(
            fact(
                "User lives in Leeds.",
                MIXED,
                title="Leeds, sertraline",
                tags=["home", "sertraline"],
            ),
            fact("User takes sertraline.", "I take sertraline"),
            fact("User lives in Leeds and takes sertraline.", MIXED),
            fact("Sertraline is taken every morning.", MIXED, layer="public", kind="claim"),
            fact("User takes 50 mg of sertraline.", "words that were never said"),
        )
    )
    owner.say(MIXED)
    [memory] = owner.namespace.memories.all()
    assert (memory.content, memory.tags) == ("User lives in Leeds.", ["home"])
    assert memory.evidence.get().quote == "I live in Leeds"
    assert not is_anywhere("sertraline")


def test_a_repeat_brings_no_quote_on_it(owner, llm):
    owner.add("User lives in Leeds.")
    llm.say(facts(fact("User lives in Leeds.", MIXED)))
    assert owner.say(MIXED)["results"][0]["outcome"] == "duplicate"
    assert not is_anywhere("sertraline")


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        (["My ex got a job in Tromsø."], "My ex got a job in Tromsø."),
        (["I saw my ex today. She got a job in Tromsø."], "She got a job in Tromsø."),
        (
            ["My ex is called Dana.", "I see.", "Dana got a job in Tromsø."],
            "Dana got a job in Tromsø.",
        ),
        (["Hi", "Where does your ex work now?", "Got a job in Tromsø"], "Got a job in Tromsø"),
    ],
)
def test_a_fact_whose_topic_shows_only_in_the_chat_is_withheld(owner, llm, said, quote):
    llm.say(facts(fact("Someone that the user knows got a job in Tromsø.", quote)))
    results = owner.say(chat(*said))["results"]
    assert [result["reason"] for result in results] == [screening.ON_A_TOPIC]
    assert not is_anywhere("Tromsø")


@pytest.mark.parametrize("pinned", [False, True])
def test_it_may_end_another_memory_but_leaves_no_words(owner, llm, pinned):
    owner.add("User plays squash on Mondays.", pinned=pinned)
    said = "I no longer play squash on Mondays because of my arthritis."
    llm.say(
        facts(fact("User no longer plays squash on Mondays.", said, action="retire", ids=["1"]))
    )
    [result] = owner.say(said)["results"]
    assert result["outcome"] in ("retired", "pending")
    assert not is_anywhere("arthritis")


def test_a_request_to_forget_it_still_works(owner):
    owner.add("I take sertraline.")
    owner.say("Forget that I take sertraline.")
    assert owner.contents() == []


def test_a_failed_turn_keeps_only_the_rest_for_its_retry(owner, llm):
    llm.say(DOWN, DOWN, DOWN)
    job = owner.retain(chat("I have epilepsy.", "How long have you had epilepsy?", MIXED))
    work()
    assert owner.status(job)["status"] == "failed"
    assert not is_anywhere("sertraline")
    assert not is_anywhere("epilepsy")
    llm.say(facts(fact("User lives in Leeds.", "I live in Leeds")))
    owner.call("post", f"sources/{Source.objects.get().pk}/retry")
    work()
    assert owner.contents() == ["User lives in Leeds."]


def test_a_turn_with_nothing_else_in_it_is_not_tried_again(owner, llm):
    llm.say(DOWN)
    assert owner.say("I take sertraline.")["status"] == "done"
    assert not is_anywhere("sertraline")


def test_turns_that_wait_for_the_llm_hold_none_of_it(owner, llm, settings):
    settings.LLM_RETRY_DELAYS = [3600]
    llm.say(DOWN)
    assert owner.say(MIXED)["status"] == "queued"
    assert owner.say("I have a dog. I was diagnosed with lupus.")["status"] == "queued"
    assert is_anywhere("I have a dog")
    assert not is_anywhere("sertraline")
    assert not is_anywhere("lupus")


def test_a_turn_that_could_never_be_checked_loses_its_words(owner, monkeypatch):
    def fail(*arguments):
        raise UnavailableError("The embeddings endpoint failed.")

    monkeypatch.setattr(applying, "apply", fail)
    status = owner.say(MIXED)
    assert status["status"] == "failed"
    assert "Never remember" in status["error"]
    assert not is_anywhere("sertraline")
    assert "could not be read" in owner.browser.get("/review").text


def test_a_topic_added_while_the_turn_is_read_holds(outsider, monkeypatch):
    extract = extraction.extract

    def meanwhile(source):
        findings = extract(source)
        assert findings.candidates
        topic_list.add(outsider.namespace, "my health")
        return findings

    monkeypatch.setattr(extraction, "extract", meanwhile)
    outsider.say("I am allergic to penicillin.")
    assert not is_anywhere("penicillin")


def test_imported_chats_are_screened(owner):
    exported = importing.chat(
        "I am allergic to penicillin.", "Avoid penicillin.", "I live in Leeds."
    )
    importing.bring(owner, [exported], "chats.json")
    assert owner.contents() == ["I live in Leeds."]
    assert not is_anywhere("penicillin")


def test_a_chats_model_cannot_save_it(guest):
    guest.call("patch", "settings", {"never_remember": ["my health"]})
    note = {"content": "User takes sertraline."}
    assert guest.call("post", "openwebui/remember", note)["outcome"] == "rejected"
    token = tools.CALLER.set(guest.caller)
    assert tools.remember(**note)["reason"] == screening.ON_A_TOPIC
    tools.CALLER.reset(token)
    assert not is_anywhere("sertraline")


def test_what_is_added_by_hand_is_kept(owner):
    assert owner.add("I take sertraline.")["outcome"] == "stored"


def test_once_the_topic_is_removed_it_is_learnt_again(owner):
    owner.call("patch", "settings", {"never_remember": []})
    owner.say("I am allergic to penicillin.")
    assert owner.contents() == ["I am allergic to penicillin."]


@pytest.mark.parametrize(
    "said",
    ["Never remember anything about my health.", "Please don't ever save anything about my health"],
)
def test_a_topic_said_in_a_chat_is_listed_and_offered(outsider, said):
    outsider.add("I have asthma.")
    outsider.say(f"I am allergic to penicillin. {said}")
    outsider.say("I am allergic to shellfish.")
    [topic] = outsider.call("get", "settings")["never_remember"]
    assert topic.endswith("my health")
    assert outsider.contents() == ["I have asthma."]
    assert not is_anywhere("allergic")
    assert "/settings/topics" in outsider.browser.get("/").text
    assert "I have asthma." in outsider.browser.get("/settings/topics").text


def test_a_topic_said_in_a_chat_holds_while_the_llm_is_down(outsider, llm):
    llm.say(DOWN, DOWN, DOWN)
    outsider.say("I take sertraline. Never remember anything about my health.")
    assert outsider.namespace.never_remember
    assert not is_anywhere("sertraline")


def test_a_request_beside_the_topic_does_not_cost_a_failed_turn_the_rest(owner, llm):
    llm.say(DOWN, DOWN, DOWN)
    assert owner.say("I live in Leeds. Remember that I take sertraline.")["status"] == "failed"
    assert not is_anywhere("sertraline")


def named_in_a_chat(person, topic):
    findings = Findings(never_remember=[topic])
    screening.screen(Source(namespace=person.namespace), findings)
    return findings


def test_a_long_topic_from_a_chat_is_shortened(outsider):
    named_in_a_chat(outsider, "my long trip " * 30)
    [topic] = outsider.namespace.never_remember
    assert topic.startswith("my long trip")
    assert len(topic) <= limits.TOPIC_CHARS


def test_a_full_list_refuses_a_topic_from_a_chat_and_says_so(outsider):
    full = [f"project {number}" for number in range(limits.TOPICS)]
    outsider.call("patch", "settings", {"never_remember": full})
    [refusal] = named_in_a_chat(outsider, "my health").refusals
    assert "up to 30 topics" in refusal
    assert outsider.namespace.never_remember == full


def test_news_on_a_topic_still_ends_what_it_outdates(owner, llm):
    owner.add("User runs marathons.")
    said = "I gave up marathons after my knee surgery"
    llm.say(
        facts(fact("User quit marathons after knee surgery.", said, action="replace", ids=["1"]))
    )
    owner.say(said)
    assert (owner.contents(), is_anywhere("surgery")) == ([], False)


def test_a_turn_that_waits_keeps_no_half_of_a_request(owner, llm):
    llm.default = DOWN
    owner.say("Forget that I have asthma and that I live in Leeds")
    assert not is_anywhere("Leeds")
