from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from memories.errors import UnavailableError
from memories.language import embedder
from memories.search import reembed, vector_index


class Command(BaseCommand):
    help = "Indexes memories again after an upgrade or a change of embedder. It can be resumed."

    def handle(self, **options: Any) -> None:
        try:
            embedder.notice_changes()
            with tqdm(total=reembed.outdated().count(), unit=" memories") as progress:
                for size in reembed.batches():
                    progress.update(size)
        except UnavailableError as error:
            raise CommandError(f"{error} Run this again to resume.") from error
        vector_index.maintain()
        names = dict.fromkeys([settings.EMBEDDER, embedder.recall_name()])
        self.stdout.write(f"Every memory is embedded with {' and '.join(names)}.")
