"""Working with text: the local models, words, sentences and secrets. It needs no database."""

from django.conf import settings

from memories.language import areas, entailment, lessons, occasions, onnx_model, probe, secrets


def models_are_fetched() -> bool:
    names = [settings.ENTAILMENT_MODEL]
    if not settings.EMBEDDER_URL:
        names.append(settings.EMBEDDER)
    return all(onnx_model.folder_of(name).exists() for name in names)


def load_models() -> None:
    secrets.load()
    entailment.load()
    if not settings.EMBEDDER_URL:
        occasions.load()
        areas.load()
        for name in ("requests", "statements"):
            probe.load(name)
        lessons.of_messages()
        lessons.of_clauses()
        lessons.of_answers()
        lessons.of_replies()
        lessons.of_advice()
