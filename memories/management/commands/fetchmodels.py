from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from memories.errors import UnavailableError
from memories.language import embedder, entailment, fetch_for_recall, load_models, onnx_model


class Command(BaseCommand):
    help = "Downloads the local models and converts them, after which MemoryHub needs no network."

    def handle(self, **options: Any) -> None:
        if not settings.EMBEDDER_URL:
            self._fetch(settings.EMBEDDER, embedder.current)
        self._fetch(settings.ENTAILMENT_MODEL, entailment.load)
        if not settings.EMBEDDER_URL and embedder.chosen_for_recall() != settings.EMBEDDER:
            self._fetch(embedder.chosen_for_recall(), fetch_for_recall)
        self._announce("Embedding the example sentences.")
        load_models()

    def _fetch(self, name: str, load: Callable[[], object]) -> None:
        if not onnx_model.folder_of(name).exists():
            self._announce(f"Fetching and converting {name}. This is done once.")
        try:
            load()
        except UnavailableError as error:
            raise CommandError(error) from error

    def _announce(self, step: str) -> None:
        self.stdout.write(step)
        self.stdout.flush()
