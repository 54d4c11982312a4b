from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from memories.errors import UnavailableError
from memories.language import embedder, entailment
from memories.language.loading import fetch_for_recall, load_models, models_are_fetched
from memories.language.runtime import onnx_model


class Command(BaseCommand):
    help = "Downloads the local models and converts them, after which MemoryHub needs no network."

    def handle(self, **options: Any) -> None:
        if not settings.EMBEDDER_URL:
            self._fetch_if_missing(settings.EMBEDDER, embedder.current)
        self._fetch_if_missing(settings.ENTAILMENT_MODEL, entailment.load)
        if not models_are_fetched():
            self._fetch(embedder.chosen_for_recall(), fetch_for_recall)
        self._announce("Embedding the example sentences.")
        load_models()

    def _fetch_if_missing(self, name: str, load: Callable[[], object]) -> None:
        # One that is loaded too soon adds to the memory that converting the next one takes.
        if not onnx_model.folder_of(name).exists():
            self._fetch(name, load)

    def _fetch(self, name: str, load: Callable[[], object]) -> None:
        self._announce(f"Fetching and converting {name}. This is done once.")
        try:
            load()
        except UnavailableError as error:
            raise CommandError(error) from error

    def _announce(self, step: str) -> None:
        self.stdout.write(step)
        self.stdout.flush()
