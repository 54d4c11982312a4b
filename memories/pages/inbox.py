"""Review: everything that waits for the person's say."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from memories.curate import review, team_answers, upkeep
from memories.errors import ConflictError
from memories.models import Memory, Outcome, Source, Status
from memories.models.memory import bulky_of
from memories.pages.base import Page
from memories.pages.telling import named, trashing
from memories.retain import turns
from memories.store import repeats

FAILURES_SHOWN = 10
REPORTS = {
    "keep": "Kept.",
    "discard": "Moved to the trash.",
    "new": "Kept the newer one. The older is under Replaced.",
    "old": "Kept the older one. The newer is under Replaced.",
    "both": "Kept both.",
    "merge": "Merged into one.",
    "send": "Sent to the moderators.",
}
NOT_SHARED = "Not shared."
UNDONE_BY = {"merge": "unmerge", "discard": "restore"}


class Inbox(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        failed = turns.failed(self.caller)
        questions = review.open_reviews(self.caller).prefetch_related("memory__evidence")
        page = self.paged(questions)
        for question in page:
            if question.team_id:
                question.own_team = team_answers.team_of(self.caller, question)
                question.text_for_team = team_answers.text_for_team(question)
        context = {
            "page": page,
            "failed": failed[:FAILURES_SHOWN],
            "failures": failed.count(),
        }
        return self.show("review/inbox.html", context)


class Answer(Page):
    def post(self, request: HttpRequest, review_id: int) -> HttpResponse:
        choice = request.POST.get("answer", "")
        memory = review.answer(self.caller, review_id, choice, request.POST.get("shown", ""))
        return self.done(report_of(choice, memory), undo=undo_of(choice, memory))


def report_of(choice: str, memory: Memory) -> str:
    return f"{named(memory)}: {outcome_of(choice, memory)}"


def undo_of(choice: str, memory: Memory) -> str:
    if choice not in UNDONE_BY or outcome_of(choice, memory) == NOT_SHARED:
        return ""
    return reverse(UNDONE_BY[choice], args=[memory.pk])


def outcome_of(choice: str, memory: Memory) -> str:
    """What the person is told, given the memory that their answer returned."""
    if choice == "discard" and memory.status != Status.TRASHED:
        return NOT_SHARED
    was_there_before = memory.status == Status.PAUSED or (
        choice == "send" and memory.status == Status.ACTIVE
    )
    if memory.namespace.is_shared and was_there_before:
        return repeats.whereabouts(memory)
    if choice != "share":
        return REPORTS[choice]
    if memory.status == Status.PENDING:
        return f"Sent to the moderators of {memory.namespace}."
    return f"Shared with {memory.namespace}."


class Retry(Page):
    def post(self, request: HttpRequest, source_id: UUID | None = None) -> HttpResponse:
        """One failed turn, or all."""
        if source_id:
            source = turns.retry(self.caller, source_id)
            return self.done(f"Trying again to read {_message(source)}, in the background.")
        failed = list(turns.failed(self.caller).values_list("pk", flat=True))
        if not failed:
            raise ConflictError("No unread message is left to try again.")
        for pk in failed:
            turns.retry(self.caller, pk)
        count = f"{len(failed):,} message{pluralize(len(failed))}"
        return self.done(f"Trying again to read {count}, in the background.")


class Dismiss(Page):
    def post(self, request: HttpRequest, source_id: UUID) -> HttpResponse:
        source = turns.dismiss(self.caller, source_id)
        return self.done(f"Dismissed {_message(source)}, and erased its words.")


def _message(source: Source) -> str:
    return f"your message of {timezone.localtime(source.at):%-d %b %Y, %H:%M}"


class Skipped(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        skipped = review.skipped(self.caller).select_related("memory")
        page = self.paged(skipped.defer(*bulky_of("memory")))
        return self.show("review/skipped.html", {"page": page, "days": upkeep.DECISION_DAYS})


class KeepSkipped(Page):
    def post(self, request: HttpRequest, decision_id: int) -> HttpResponse:
        result = review.keep_skipped(self.caller, decision_id)
        if result.memory and result.outcome == Outcome.STORED:
            return self.done(f"Kept {named(result.memory)}.", undo=trashing(result.memory))
        return self.done(result.reason)
