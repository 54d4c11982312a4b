import json

import numpy as np
import pytest
from django.core.management import call_command

from memories.language import embedder, examples
from memories.models import Memory
from memories.search import indexing, reembed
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


def as_release_1_left_them():
    Memory.objects.update(recall_embedder="", recall_embedding=None, terms=[])


def stored(*fields):
    return list(Memory.objects.order_by("content").values_list(*fields))


def test_an_earlier_releases_memories_get_all_that_a_new_one_has(pilot):
    fields = [name for name in indexing.FIELDS if name != "recall_embedding"]
    before = stored(*fields, "version", "updated_at")
    vectors = stored("recall_embedding")
    as_release_1_left_them()
    assert reembed.catch_up() == 3
    assert stored(*fields, "version", "updated_at") == before
    assert np.allclose(stored("recall_embedding"), vectors, atol=1e-3)


@pytest.mark.parametrize(
    ("kept", "outdated"), [("embedding", "recall_embedder"), ("recall_embedding", "embedder")]
)
def test_a_current_vector_and_the_fingerprint_are_kept(owner, kept, outdated):
    owner.add(FACTS[0])
    marked = [1.0] + [0.0] * 383
    Memory.objects.update(**{kept: marked, outdated: "another"}, fingerprint="as it was")
    assert reembed.catch_up() == 1
    assert stored(kept, "fingerprint") == [(marked, "as it was")]


def test_one_person_is_finished_before_the_next_begins(pilot, outsider, monkeypatch):
    outsider.add_all([{"content": text} for text in FACTS])
    as_release_1_left_them()
    monkeypatch.setattr(reembed, "BATCH", 2)
    batches = reembed.batches()
    assert [next(batches), next(batches)] == [2, 1]
    assert [memory.namespace for memory in reembed.outdated()] == [pilot.namespace] * 3


@pytest.mark.parametrize("edit", [{"content": "I am a harbour master"}, {"tags": ["harbour"]}])
def test_an_edit_in_the_meantime_is_not_overwritten(owner, monkeypatch, edit):
    owner.add(FACTS[0])
    as_release_1_left_them()
    prepare = indexing.prepare

    def prepare_while_edited(memories, **options):
        monkeypatch.setattr(indexing, "prepare", prepare)
        prepare(memories, **options)
        owner.call("patch", f"memories/{memories[0].pk}", edit)

    monkeypatch.setattr(indexing, "prepare", prepare_while_edited)
    assert reembed.catch_up() == 0
    [term] = indexing.terms(owner.namespace.pk, ["harbour"])
    assert term in Memory.objects.get().terms


def test_the_overview_counts_what_waits(pilot, admin):
    as_release_1_left_them()
    assert "3 memories wait to be indexed again" in admin.browser.get("/admin/").text
    reembed.catch_up()
    assert "indexed again" not in admin.browser.get("/admin/").text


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
        assert pilot.recalled("Which ferry?") == ["I am a ferry pilot"]
