"""The answers to "Share this with your team?", which a request in a chat leads to."""

from memories.access import Caller
from memories.curate import editing
from memories.errors import ConflictError
from memories.models import Memory, Namespace, Review, Status
from memories.store import sharing


def text_for_team(question: Review) -> str:
    return sharing.with_speaker(question.memory)


def team_of(caller: Caller, question: Review) -> Namespace | None:
    """None once they have left it."""
    return next((team for team in caller.teams if team.pk == question.team_id), None)


def share(caller: Caller, question: Review, shown: str) -> Memory:
    """Returns the team's memory. `shown` is the text that they confirmed, if that is known."""
    team = team_of(caller, question)
    if not team:
        raise ConflictError("You are no longer in that team.")
    text = text_for_team(question)
    if shown and shown.split() != text.split():
        raise ConflictError("Its text has changed since you were asked. Read it again.")
    shared = sharing.share(caller, question.memory_id, team, text).memory
    assert shared
    # A copy of their own would go on saying it after the team has corrected it.
    if _only_waits_for(question):
        question.memory.delete()
    return shared


def decline(caller: Caller, question: Review) -> Memory:
    """A memory that they had before stays theirs."""
    if _only_waits_for(question):
        return editing.trash(caller, question.memory_id)
    return question.memory


def _only_waits_for(question: Review) -> bool:
    others = question.memory.reviews.filter(kind=Review.Kind.TEAM, closed_at=None)
    return question.memory.status == Status.PENDING and not others.exclude(pk=question.pk).exists()
