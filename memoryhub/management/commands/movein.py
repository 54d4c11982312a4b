from collections import Counter
from typing import Any

from tqdm import tqdm

from memories.models import Outcome
from memoryhub.openwebui import bridge
from memoryhub.openwebui.command import OpenWebUICommand
from memoryhub.openwebui.movein import move_in
from memoryhub.openwebui.session import OpenWebUIError, Session

MEANINGS = {
    Outcome.STORED: "new",
    Outcome.REPLACED: "edited in Open WebUI since the last run",
    Outcome.DUPLICATE: "known already",
    Outcome.SKIPPED: "moved in before",
    Outcome.REJECTED: "left out",
}


class Command(OpenWebUICommand):
    help = (
        "Copies everyone's built-in memories from a connected Open WebUI, with their dates. "
        "Safe to repeat."
    )

    def run(self, session: Session, **options: Any) -> None:
        counts: Counter[Outcome] = Counter()
        for row, result in tqdm(move_in(session), unit=" memories", leave=False, disable=None):
            counts[result.outcome] += 1
            if result.outcome == Outcome.REJECTED:
                self.stdout.write(f"Left out {row['id']} of {row['user_name']}: {result.reason}")
        totals = [f"{count} {MEANINGS.get(outcome, outcome)}" for outcome, count in counts.items()]
        summary = ", ".join(totals) or "none"
        self.stdout.write(f"Built-in memories: {summary}.")
        try:
            self.stdout.write(f"People: {bridge.catch_up(session)}.")
        except OpenWebUIError as error:  # As with release 1's plugins.
            self.stdout.write(f"Emails and groups did not come over. {error}")
