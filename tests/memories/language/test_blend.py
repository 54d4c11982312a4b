import hashlib

import numpy as np
import pytest

from memories.language import embedder, occasions

MEMORIES = [
    "My cat is called Minka",
    "Ich wohne in Graz",
    "我是一名牙医",
    "Tengo alergia al marisco",
]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Как зовут мою кошку?", 0),
        ("wie heißt meine Katze", 0),
        ("where do I live?", 1),
        ("what is my job?", 2),
        ("what am I allergic to?", 3),
        ("où est-ce que j'habite", 1),
    ],
)
def test_a_request_finds_its_memory_across_languages(question, answer):
    model = embedder.for_recall()
    assert model.id != embedder.current_id()
    [request] = model.queries([question])
    assert np.argmax(model.documents(MEMORIES) @ request) == answer


def test_a_text_gets_the_same_vector_beside_others():
    model = embedder.for_recall()
    alone = np.concatenate([model.documents([text]) for text in [*MEMORIES, "", "4711"]])
    assert np.allclose(model.documents([*MEMORIES, "", "4711"]), alone, atol=1e-5)


def test_the_texts_that_align_the_two_models_never_change():
    """Stored vectors were rotated by them. New cases go into precedents.txt."""
    texts = "\n".join(occasions.requests() + occasions.facts())
    assert hashlib.sha256(texts.encode()).hexdigest()[:16] == "34e582a9385a1980"
