"""Asks, in Review, before anything from a chat goes to a team.

A chat program can have the question at once, with `ask_now`, and put it to the person itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from memories import extraction
from memories.access import Caller
from memories.extraction import for_teams
from memories.extraction.explicit import to_share
from memories.extraction.findings import Findings
from memories.language import messages
from memories.models import Channel, Memory, Outcome, Progress, Review, Source, Status
from memories.retain import order, screening
from memories.store import gate
from memories.store.candidate import Candidate, Result

# What is asked at once has a source of its own, since the turn's is yet to come.
SUFFIX = ":team"
CAPTURE_IS_OFF = f"{for_teams.NOT_SHARED}: you have turned off learning from your chats."


@dataclass
class Asked:
    questions: list[Review] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    is_repeat: bool = False  # The message has been dealt with before.


def may_be_asked(caller: Caller, chat: Sequence[Mapping[str, Any]]) -> bool:
    """It runs before each answer, so it only looks at words."""
    teams = {team.pk: team.name for team in caller.teams}
    latest = messages.read_turn(chat, earlier=0)
    return bool(latest) and to_share.may_be_in(latest[-1]["content"], teams)


def ask_now(caller: Caller, turn: Source) -> Asked:
    """`turn` is unsaved. Only its requests to share are read, which takes no LLM."""
    namespace = turn.namespace
    findings = extraction.shares_of(turn)
    if not (findings.candidates or findings.refusals) or order.is_forgotten(turn):
        return Asked()
    if not namespace.capture:
        return Asked(refusals=[CAPTURE_IS_OFF])
    with transaction.atomic():
        namespace.lock()
        own_id = turn.external_id + SUFFIX
        if namespace.sources.filter(external_id__in=[turn.external_id, own_id]).exists():
            return Asked(is_repeat=True)
        screening.screen(turn, findings)
        turn.external_id, turn.messages, turn.status = own_id, [], Progress.DONE
        turn.save()
        results = gate.admit(
            caller, namespace, findings.candidates, channel=Channel.CHAT, source=turn
        )
        rejected = [result.reason for result in results if result.outcome == Outcome.REJECTED]
        return Asked(ask(turn, findings.candidates, results), findings.refusals + rejected)


def drop_if_asked(turn: Source, findings: Findings) -> None:
    """By an earlier attempt, or by `ask_now`. The person may have answered since."""
    if not any(candidate.for_teams for candidate in findings.candidates):
        return
    was_applied = any(result["id"] for result in turn.results)
    if was_applied or turn.namespace.sources.filter(external_id=turn.external_id + SUFFIX).exists():
        findings.candidates = [one for one in findings.candidates if not one.for_teams]


def ask(turn: Source, candidates: Sequence[Candidate], results: Sequence[Result]) -> list[Review]:
    return [
        _question(turn, result.memory, team_id)
        for candidate, result in zip(candidates, results, strict=True)
        for team_id in candidate.for_teams
        if result.memory
    ]


def _question(turn: Source, memory: Memory, team_id: int) -> Review:
    unanswered = memory.reviews.filter(closed_at=None)
    if memory.status == Status.PENDING:  # One question is enough, and this one offers to keep it.
        unanswered.filter(kind=Review.Kind.UNSURE).delete()
    details = {"namespace": turn.namespace, "memory": memory, "source": turn}
    return unanswered.get_or_create(kind=Review.Kind.TEAM, team_id=team_id, defaults=details)[0]
