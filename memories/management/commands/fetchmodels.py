from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from memories.errors import UnavailableError
from memories.language import embedder, entailment, load_models


class Command(BaseCommand):
    help = "Downloads the local models and converts them, after which MemoryHub needs no network."

    def handle(self, **options: Any) -> None:
        for name, load in ((settings.EMBEDDER, embedder.current), (settings.ENTAILMENT_MODEL, entailment.load)):
            self.stdout.write(f"Fetching and converting {name}. This is done once.")
            self.stdout.flush()
            try:
                load()
            except UnavailableError as error:
                raise CommandError(error) from error
        self.stdout.write("Embedding the example sentences.")
        self.stdout.flush()
        load_models()
