"""Loads the models and all that is learnt from examples, so that no request waits for them."""

from django.conf import settings

from memories.language import (
    areas,
    embedder,
    entailment,
    facets,
    lessons,
    occasions,
    precedents,
    probe,
    requests,
    secrets,
    workplace,
)
from memories.language.runtime import onnx_model
from memories.language.sharing import shapes
from memories.language.times import past, time_words


def models_are_fetched() -> bool:
    has_recall = not embedder.recall_can_wait() or embedder.recall_arrival().marker.exists()
    return has_recall and models_suffice()


def models_suffice() -> bool:
    """Whether MemoryHub can start."""
    names = [settings.ENTAILMENT_MODEL]
    if not settings.EMBEDDER_URL:
        names += [settings.EMBEDDER, settings.RECALL_EMBEDDER or settings.EMBEDDER]
    return all(onnx_model.folder_of(name).exists() for name in names)


def fetch_for_recall() -> None:
    """Other processes take the default model up only once its examples are embedded too."""
    if embedder.recall_is_ready():
        embedder.for_recall()
        return
    with embedder.recall_arrival().prepared():
        _load_for_recall(embedder.for_recall())


def embed_examples() -> None:
    """Through an endpoint that takes minutes, which no web request can wait for."""
    if settings.EMBEDDER_URL:
        _load_for_recall(embedder.for_recall())


def _load_for_recall(model: embedder.Embedder) -> None:
    facets.load(model)
    occasions.load(model)
    precedents.load(model)
    requests.load(model)
    workplace.load(model)


def load_for_requests() -> None:
    """What recall, a write and a request to share need."""
    secrets.load()
    entailment.load()
    time_words.languages()
    past.languages()
    shapes.load()
    if not settings.EMBEDDER_URL:
        _load_for_recall(embedder.for_recall())
        # It recalls for a namespace whose memories wait for the other's vectors.
        _load_for_recall(embedder.current())
    else:
        embedder.connect()


def load_models() -> None:
    load_for_requests()
    if not settings.EMBEDDER_URL:
        areas.load()
        probe.load("statements")
        lessons.of_messages()
        lessons.of_clauses()
        lessons.of_answers()
        lessons.of_replies()
        lessons.of_advice()
        lessons.of_directions()
