"""Endpoints' limits and faults, played by a server on loopback."""

import hashlib
import json
import zlib
from datetime import timedelta
from importlib import import_module

import numpy as np
import pytest
import time_machine
from django.apps import apps
from django.core.management import call_command
from django.utils import timezone

from memories import limits
from memories.errors import UnavailableError
from memories.imports import running
from memories.language import embedder, examples, words
from memories.language.runtime import embeddings_endpoint
from memories.models import Memory, Namespace
from memories.retain import processing
from memories.search import reembed, vector_index
from memoryhub import doctor
from tests.memories.agents.test_protocol import ANSWER, ASKED, Agent, entry
from tests.memories.search.test_vector_index import indexes
from tests.support import embeddings, importing, people
from tests.support.llm import Raw, ScriptedLLM

FACTS = ["I am a ferry pilot", "Oyelaran services my boiler", "My daughter plays the trombone"]
LONG = "My thesis is on peat. " + "It covers bogs, fens and mires in the north. " * 30


def error(status, message):
    return Raw(status, json.dumps({"error": {"message": message}}), {"retry-after-ms": "1"})


class Model:
    """Counts words, which is enough to tell whose vector is whose."""

    def __init__(self):
        self.width = 256
        self.refusal = lambda texts: None

    def vector(self, text):
        counts = np.full(self.width, 0.01)
        for stem in words.stems(text):
            counts[zlib.crc32(stem.encode()) % self.width] += 1
        return counts.tolist()

    def __call__(self, request):
        texts = request.body["input"]
        rows = [{"embedding": self.vector(text)} for text in texts]
        return self.refusal(texts) or Raw(body=json.dumps({"data": rows}))


@pytest.fixture
def endpoint(settings, tmp_path, monkeypatch):
    (tmp_path / "models").symlink_to(settings.CACHE_DIR / "models")
    settings.CACHE_DIR = tmp_path
    read = examples.read
    monkeypatch.setattr(
        examples, "read", lambda name: {label: lines[::3] for label, lines in read(name).items()}
    )
    with ScriptedLLM() as server:
        server.default = Model()
        settings.EMBEDDER, settings.EMBEDDER_URL = tmp_path.name, server.url
        yield server


@pytest.mark.parametrize(("most", "status"), [(32, 413), (32, 422), (10, 400), (1, 400)])
def test_the_size_of_a_batch_is_learnt_once(endpoint, most, status):
    model = endpoint.default
    model.refusal = lambda texts: len(texts) > most and error(status, "Too large a batch")
    texts = [f"Locker {number}" for number in range(120)]
    expected = embedder.unit(np.array([model.vector(text) for text in texts]))
    assert np.allclose(embedder.current().documents(texts), expected)

    endpoint.requests.clear()
    embedder.current().documents(texts)
    sizes = [len(request.body["input"]) for request in endpoint.requests]
    assert most / 2 <= max(sizes) <= most


@pytest.mark.parametrize(
    "refusal",
    [
        error(500, "input is too large to process. increase the physical batch size"),
        error(400, "the input length exceeds the context length"),
        error(413, "`inputs` must have less than 512 tokens"),
    ],
)
def test_a_long_text_holds_up_neither_a_write_nor_reembedding(endpoint, owner, refusal):
    model = endpoint.default
    model.refusal = lambda texts: max(map(len, texts)) > 500 and refusal
    owner.add_all([{"content": text} for text in [LONG, *FACTS]])
    Memory.objects.update(embedder="another")
    assert reembed.catch_up() == 4
    stored = Memory.objects.get(content=LONG.strip()).embedding
    assert embedder.unit(np.array(model.vector(LONG[:400]))) @ stored > 0.99

    endpoint.requests.clear()
    vectors = embedder.current().documents(FACTS)
    assert len(endpoint.requests) == 1
    assert np.allclose(vectors[2], embedder.unit(np.array(model.vector(FACTS[2]))))


def test_a_fault_of_the_endpoints_own_shortens_no_text(endpoint):
    current = embedder.current()
    endpoint.reset()
    endpoint.default = error(500, "Out of memory")
    with pytest.raises(UnavailableError):
        current.documents(FACTS)
    assert {tuple(request.body["input"]) for request in endpoint.requests} == {tuple(FACTS)}


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "No such model"),
        Raw(body="<html>Starting</html>"),
        Raw(body="{}"),
        Raw(body='{"data": []}'),
        Raw(body='{"data": [{"embedding": []}]}'),
        Raw(body='{"data": [{"embedding": [null, 1]}]}'),
    ],
)
def test_a_useless_reply_gives_a_clear_error(endpoint, owner, reply):
    owner.add(FACTS[0])
    endpoint.default = reply
    refused = owner.call("post", "memories", {"items": [{"content": FACTS[1]}]}, 503)
    assert "embeddings endpoint" in refused["error"]["message"]
    assert owner.recalled("Which ferry is mine?") == [FACTS[0]]


@pytest.mark.parametrize(
    "first",
    [
        lambda owner: owner.recall("Who is Oyelaran?"),
        lambda owner: owner.add("I keep bees"),
        lambda owner: owner.contents(q="boiler"),
        lambda owner: call_command("reembed"),
    ],
    ids=["recall", "write", "search", "command"],
)
def test_a_new_width_under_the_same_name_is_another_model(endpoint, owner, first):
    owner.add_all([{"content": text} for text in FACTS])
    owner.recall("Who is Oyelaran?")
    endpoint.default.width = 96
    first(owner)
    assert owner.recalled("What does Oyelaran do for me?")[0] == FACTS[1]
    reembed.catch_up()
    assert {len(vector) for vector in Memory.objects.values_list("embedding", flat=True)} == {96}
    assert owner.recalled("Does my daughter play the trombone?")[0] == FACTS[2]


@pytest.mark.django_db(transaction=True)
def test_a_new_width_gets_a_new_index(endpoint, owner, monkeypatch):
    monkeypatch.setattr(vector_index, "LARGE", 2)
    owner.add_all([{"content": text} for text in FACTS])
    vector_index.maintain()
    [old] = indexes()
    endpoint.default.width = 96
    assert owner.add("I keep bees")["outcome"] == "stored"
    call_command("reembed")
    [new] = indexes()
    assert new != old

    owner.call("post", "wipe", {"layer": "personal", "confirm": True})
    vector_index.maintain()


def test_release_1s_vectors_from_an_endpoint_are_kept(endpoint, owner, settings):
    owner.add_all([{"content": text} for text in FACTS])
    released_id = hashlib.sha256(f"endpoint:{settings.EMBEDDER}".encode()).hexdigest()[:16]
    Memory.objects.update(embedder=released_id, recall_embedder="")
    import_module("memories.migrations.0012_endpoints").add_widths_to_ids(apps, None)
    assert set(Memory.objects.values_list("embedder", flat=True)) == {embedder.current_id()}


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_import_waits_out_an_outage(endpoint, owner, status):
    job = importing.send(owner, "\n".join(FACTS))
    endpoint.default.refusal = lambda texts: error(status, "Loading the model")
    for _ in range(running.MAX_ATTEMPTS + 1):
        assert not running.run_slice(owner.namespace.pk)
    assert owner.status(job)["status"] == "running"

    endpoint.default.refusal = lambda texts: None
    importing.work()
    assert (owner.status(job)["status"], owner.status(job)["stored"]) == ("done", 3)


def test_an_import_fails_after_a_long_outage(endpoint, owner):
    job = importing.send(owner, "\n".join(FACTS))
    endpoint.default = error(503, "Loading the model")
    running.run_slice(owner.namespace.pk)
    with time_machine.travel(timezone.now() + limits.LONGEST_OUTAGE + timedelta(seconds=1)):
        running.run_slice(owner.namespace.pk)
    assert owner.status(job)["status"] == "failed"
    assert "embeddings endpoint" in owner.status(job)["error"]


def test_an_import_fails_at_once_on_a_wrong_key(endpoint, owner):
    endpoint.default = error(401, "Wrong key")
    assert importing.bring(owner, "\n".join(FACTS))["status"] == "failed"


def test_the_overview_opens_while_the_endpoint_has_never_answered(endpoint, admin):
    endpoint.default = error(503, "Loading the model")
    assert admin.browser.get("/admin/").status_code == 200


def test_an_import_that_waits_takes_no_lock_until_the_endpoint_answers(
    endpoint, owner, monkeypatch
):
    importing.send(owner, "\n".join(FACTS))
    endpoint.default = error(503, "Loading the model")
    running.run_slice(owner.namespace.pk)
    locked = []
    monkeypatch.setattr(Namespace, "lock", lambda namespace: locked.append(namespace))
    running.run_slice(owner.namespace.pk)
    assert not locked


def test_searches_go_by_keywords_while_the_endpoint_is_away(
    endpoint, owner, moderator, support, subtests
):
    owner.join(support).add("Goats climb trees", "public")
    owner.add_all([{"content": text} for text in FACTS])
    owner.add("Answer in short sentences", kind="instruction")
    owner.add("I am left-handed", pinned=True)
    owner.add("I see the dentist tomorrow")
    owner.add("My boiler is behind the safe", local_only=True)
    owner.add("The office boiler is checked in May", team=support)
    usual = owner.briefing("Who looks after the boiler?")
    assert "keywords_only" not in usual

    for fault in (embeddings.hanging, embeddings.trickling, embeddings.refusing):
        with subtests.test(fault.__name__), embeddings.outage(endpoint, fault):
            reply = owner.briefing("Who looks after the boiler?")
            assert reply["keywords_only"]
            assert reply["pinned_context"] == usual["pinned_context"]
            assert "short sentences" in reply["pinned_context"]
            assert "left-handed" in reply["pinned_context"]
            assert FACTS[1] in reply["context"]
            assert "office boiler" in reply["relevant_context"]
            assert "safe" not in reply["context"]
            assert not owner.briefing("What is a quasar?")["relevant_context"]
            assert "dentist" in owner.briefing("What is on this week or next week?")["context"]
            assert owner.contents(q="trombones") == [FACTS[2]]
            assert "by the words" in owner.browser.post("/preview", {"message": "Boiler?"}).text
            for page in ("/", "/public"):
                assert "by your words alone" in owner.browser.get(page, {"q": "goats"}).text
                assert "by your words alone" not in owner.browser.get(page).text
            refused = owner.call("post", "memories", {"items": [{"content": "I keep bees"}]}, 503)
            assert "embeddings endpoint" in refused["error"]["message"]
            for page, field in [("/memories/new", "content"), ("/about", "instruction")]:
                shown = owner.browser.post(page, {field: "Mention my bees", "kind": "fact"}).text
                assert "embeddings endpoint" in shown
                assert "Mention my bees" in shown
            assert "Goats climb" in moderator.browser.get("/moderation").text
            owner.retain("I keep bees")

    assert "keywords_only" not in owner.briefing("Who looks after the boiler?")
    assert "by your words alone" not in owner.browser.get("/", {"q": "goats"}).text


def test_an_agents_exchange_is_kept_in_an_outage_and_embedded_after_it(endpoint, service_key):
    agent = Agent(service_key)
    agent.retain(entry("ferry", [{"role": "user", "content": "Which ferry?"}], "The blue one."))
    with embeddings.outage(endpoint):
        agent.retain(entry("first step", answer="Let me look."))
        agent.retain(entry("last step", [ASKED, {"role": "assistant", "content": "Let me look."}]))
        secret = {"role": "user", "content": "Remember that I sold the launch. Don't save this."}
        agent.retain(entry("withheld", [secret]))
        [launch] = agent.recalled()
    assert ANSWER in launch
    assert launch in agent.recalled()
    assert reembed.catch_up() == 2
    assert set(Memory.objects.values_list("embedder", flat=True)) == {embedder.current_id()}
    assert launch in agent.recalled()


def test_doctor_says_when_the_endpoint_is_too_slow_for_recall(endpoint, db, settings):
    settings.EMBEDDER_TIMEOUT = 600
    assert "MEMORYHUB_EMBEDDER_TIMEOUT" not in doctor.models()
    settings.EMBEDDER_TIMEOUT = 0
    assert "MEMORYHUB_EMBEDDER_TIMEOUT" in doctor.models()


def test_a_turn_outlasts_an_outage_but_not_a_long_one(endpoint, owner):
    endpoint.default.refusal = lambda texts: error(503, "Loading the model")
    with time_machine.travel(timezone.now(), tick=False) as clock:

        def wait(job, times):
            for _ in range(times):
                people.work()
                clock.shift(processing.OUTAGE_PAUSE)
            return owner.status(job)

        first = owner.retain("Remember that I keep bees")
        assert wait(first, 5)["status"] == "queued"
        clock.shift(limits.LONGEST_OUTAGE)
        assert wait(first, 5)["status"] == "failed"

        second = owner.retain("Remember that I am a ferry pilot")
        assert "embeddings endpoint" in wait(second, 5)["error"]
        endpoint.default.refusal = lambda texts: None
        assert wait(second, 1)["status"] == "done"
    assert len(owner.contents(q="ferry")) == 1


def test_once_the_worker_has_started_a_recall_embeds_only_its_message(endpoint, owner):
    owner.add(FACTS[0])
    reembed.catch_up()
    endpoint.requests.clear()
    owner.recall("Which ferry?")
    assert [request.body["input"] for request in endpoint.requests] == [["Which ferry?"]]


def test_a_trickle_does_not_hold_the_worker_for_ever(endpoint, monkeypatch):
    current = embedder.current()
    monkeypatch.setattr(embeddings_endpoint, "TIMEOUT_SECONDS", 0)
    with embeddings.outage(endpoint, embeddings.trickling), pytest.raises(UnavailableError):
        current.documents(FACTS)
