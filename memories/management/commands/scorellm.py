from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from pydantic import ValidationError
from tqdm import tqdm

from memories.extraction import client, endpoints, trial
from memories.extraction.findings import ExtractionError
from memories.models import Status


class Command(BaseCommand):
    help = "Scores an LLM on chats whose right result is known, and shows what got past the checks. Stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--url", help="an endpoint other than the site's; its key is MEMORYHUB_LLM_KEY")
        parser.add_argument("--model", help="a model other than the site's")
        parser.add_argument("--chats", type=Path, default=trial.CHATS, help="your own chats, as in docs/capture.md")

    def handle(self, *, url: str | None, model: str | None, chats: Path, **options: Any) -> None:
        try:
            cases = trial.read(chats)
        except (OSError, ValidationError) as error:
            raise CommandError(f"Can't read {chats}: {error}") from error
        try:
            connection = connect(url, model)
        except ExtractionError as error:
            raise CommandError(error) from error
        self.report(list(trial.run(tqdm(cases, unit=" chats", disable=None), connection)))

    def report(self, attempts: list[trial.Attempt]) -> None:
        kept = [found for attempt in attempts for found in attempt.chat.kept(attempt.contents())]
        junk = [(attempt.chat, texts) for attempt in attempts if (texts := attempt.chat.junk(attempt.contents()))]
        errors = Counter(str(attempt.findings.error) for attempt in attempts if attempt.findings.error)
        refusals = Counter(reason for attempt in attempts for reason in attempt.findings.refusals)
        lines = [
            f"Lasting facts kept: {sum(kept)} of {len(kept)}",
            f"Chats that left junk: {len(junk)} of {len(attempts)}",
            *(f"  {text!r} ({chat.why})" for chat, texts in junk for text in texts),
            f"Held for the person's review: {sum(len(attempt.contents(Status.PENDING)) for attempt in attempts)}",
        ]
        for heading, reasons in (("Proposals dropped", refusals), ("Failed calls", errors)):
            lines += [f"{heading}: {reasons.total()}", *(f"  {n} × {reason}" for reason, n in reasons.most_common())]
        self.stdout.write("\n".join(lines))


def connect(url: str | None, model: str | None) -> endpoints.Connection:
    site = endpoints.Connection(url, "", settings.LLM_KEY) if url else endpoints.for_site()
    if not site or not (model or site.model):
        raise CommandError("Name the LLM with --url and --model, or set the site's in the admin.")
    connection = endpoints.Connection(site.url, model or site.model, site.key)
    client.check(connection)
    return connection
