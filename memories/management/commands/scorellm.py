from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from pydantic import ValidationError
from tqdm import tqdm

from memories.extraction import client, endpoints, trial
from memories.extraction.findings import ExtractionError
from memories.extraction.trial import verdict
from memories.models import Status


class Command(BaseCommand):
    help = (
        "Scores an LLM on chats whose right result is known, shows what got past the checks, and "
        "says whether it does better than no LLM. Stores no memory."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--url", help="an endpoint other than the site's; its key is MEMORYHUB_LLM_KEY"
        )
        parser.add_argument("--model", help="a model other than the site's")
        parser.add_argument(
            "--chats", type=Path, default=trial.CHATS, help="your own chats, as in docs/capture.md"
        )
        parser.add_argument("--count", type=int, help="try only so many of the chats")

    def handle(self, *, url: str | None, model: str | None, chats: Path, **options: Any) -> None:
        try:
            cases = trial.read(chats)
        except (OSError, ValidationError) as error:
            raise CommandError(f"Can't read {chats}: {error}") from error
        if count := options.get("count"):
            cases = trial.sample(cases, max(count, 1))
        try:
            connection = connect(url, model)
        except ExtractionError as error:
            raise CommandError(error) from error
        progress = tqdm(cases, unit=" chats", disable=None)
        attempts = list(trial.run(progress, connection))
        self.report(attempts)
        unaided = list(trial.run_unaided(cases))
        self.stdout.write(f"\n{verdict.in_words(connection.model, attempts, unaided)}")

    def report(self, attempts: list[trial.Attempt]) -> None:
        kept: list[bool] = []
        held = 0
        refusals: Counter[str] = Counter()
        errors: Counter[str] = Counter()
        for attempt in attempts:
            kept += attempt.chat.kept(attempt.contents())
            held += len(attempt.contents(Status.PENDING))
            refusals.update(attempt.findings.refusals)
            if attempt.findings.error:
                errors[str(attempt.findings.error)] += 1
        lines = [
            f"Lasting facts kept: {sum(kept)} of {len(kept)}",
            *_junk_lines(attempts),
            f"Held for the person's review: {held}",
            *_tally_lines("Proposals dropped", refusals),
            *_tally_lines("Failed calls", errors),
        ]
        self.stdout.write("\n".join(lines))


def connect(url: str | None, model: str | None) -> endpoints.Connection:
    if url:
        site: endpoints.Connection | None = endpoints.Connection(url, "", settings.LLM_KEY)
    else:
        site = endpoints.for_site()
    if not site or not (model or site.model):
        raise CommandError("Name the LLM with --url and --model, or set the site's in the admin.")
    connection = endpoints.Connection(site.url, model or site.model, site.key)
    client.check(connection, timeout=settings.LLM_TIMEOUT)
    return connection


def _junk_lines(attempts: list[trial.Attempt]) -> list[str]:
    chats = 0
    lines = []
    for attempt in attempts:
        if junk := attempt.chat.junk(attempt.contents()):
            chats += 1
            lines += [f"  {text!r} ({attempt.chat.why})" for text in junk]
    return [f"Chats that left junk: {chats} of {len(attempts)}", *lines]


def _tally_lines(heading: str, reasons: Counter[str]) -> list[str]:
    lines = [f"  {count} × {reason}" for reason, count in reasons.most_common()]
    return [f"{heading}: {reasons.total()}", *lines]
