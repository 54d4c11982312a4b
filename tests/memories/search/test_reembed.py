import json

import pytest
from django.core.management import call_command

from memories.language import embedder, examples
from memories.models import Memory
from memories.search import reembed
from tests.support.llm import Raw, ScriptedLLM

FACTS = ["I am a ferry pilot", "Oyelaran services my boiler", "My daughter plays the trombone"]
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def pilot(owner, monkeypatch):
    owner.add_all([{"content": text} for text in FACTS])
    # A large model takes minutes over all the examples.
    read = examples.read
    monkeypatch.setattr(
        examples, "read", lambda name: {label: lines[::11] for label, lines in read(name).items()}
    )
    return owner


@pytest.mark.parametrize(
    "model", [SMALL, "sentence-transformers/all-mpnet-base-v2"], ids=["same width", "768 wide"]
)
def test_a_new_embedder_is_noticed_and_recall_goes_on(pilot, settings, model):
    settings.EMBEDDER = model
    assert reembed.outdated().count() == 3
    assert pilot.recalled("what's my job?") == []
    assert pilot.recalled("what does Oyelaran do for me?") == ["Oyelaran services my boiler"]
    assert pilot.add("I am allergic to cashews")["outcome"] == "stored"

    call_command("reembed")
    assert not reembed.outdated().exists()
    assert pilot.recalled("what's my job?")[0] == "I am a ferry pilot"


def test_reembedding_resumes_where_it_stopped(pilot, settings, monkeypatch):
    settings.EMBEDDER = SMALL
    monkeypatch.setattr(reembed, "BATCH", 2)
    assert next(reembed.batches()) == 2
    assert reembed.catch_up() == 1
    assert set(Memory.objects.values_list("embedder", flat=True)) == {embedder.current_id()}


def test_an_embeddings_endpoint_can_take_over(pilot, settings):
    local = embedder.current()

    def embeddings(request):
        vectors = local.documents(request.body["input"]).tolist()
        return Raw(body=json.dumps({"data": [{"embedding": vector} for vector in vectors]}))

    with ScriptedLLM() as endpoint:
        endpoint.default = embeddings
        settings.EMBEDDER, settings.EMBEDDER_URL, settings.EMBEDDER_KEY = (
            "remote",
            endpoint.url,
            "endpoint-key",
        )
        assert reembed.catch_up() == 3
        assert pilot.recalled("what's my job?")[0] == "I am a ferry pilot"
        assert endpoint.requests[0].headers["authorization"] == "Bearer endpoint-key"

        endpoint.default = Raw(401)
        assert (
            "embeddings endpoint"
            in pilot.call("post", "recall", {"query": "hello"}, 503)["error"]["message"]
        )
