"""Draws candidate memories from the latest user message of a turn, with an LLM or without."""

from memories.extraction import (
    dates,
    endpoints,
    explicit,
    fencing,
    for_teams,
    instructions,
    llm,
    plain,
)
from memories.extraction.explicit import withheld
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.findings import ExtractionError, Findings
from memories.extraction.turn import Turn
from memories.models import Source, Status


def extract(source: Source, connection: endpoints.Connection | None = None) -> Findings:
    """By default with the LLM, if any, that is set for the source's owner."""
    if not source.messages:
        return Findings()
    turn = Turn(source)
    requests = explicit.find(turn)
    if withheld.covers(requests, turn):
        return _complete(turn, Findings(), requests)
    try:
        findings = _draw(turn, connection or endpoints.for_source(source))
    except ExtractionError as error:
        findings = Findings(error=error)
    return _complete(turn, findings, requests)


def extract_unaided(source: Source) -> Findings:
    """With no LLM, even if one is set."""
    turn = Turn(source)
    return _complete(turn, plain.extract(turn), explicit.find(turn))


def requests_of(source: Source) -> Findings:
    """Only what it asks for outright, which takes no LLM."""
    turn = Turn(source)
    return _complete(turn, Findings(), explicit.find(turn))


def shares_of(source: Source) -> Findings:
    """Only what it asks to have shared with a team, or why that can't be."""
    turn = Turn(source)
    requests = explicit.find(turn)
    findings = Findings()
    if withheld.covers(requests, turn):
        return findings
    for_teams.propose(for_teams.wishes(turn), turn, findings)
    findings.candidates = [one for one in findings.candidates if one.for_teams]
    findings.never_remember = [ask.statement for ask in requests if ask.kind == Kind.NEVER]
    return _placed(turn, findings)


def _complete(turn: Turn, findings: Findings, requests: list[Ask]) -> Findings:
    """Adds what is read with no LLM: requests, instructions, and what is meant for a team."""
    wishes = for_teams.wishes(turn)
    requests = for_teams.other_requests(requests, wishes)
    explicit.honour(requests, turn, findings)
    if not withheld.covers(requests, turn):
        instructions.learn(requests, turn, findings)
        for_teams.propose(wishes, turn, findings)
    return _placed(turn, findings)


def _placed(turn: Turn, findings: Findings) -> Findings:
    """Gives the candidates the turn's time, scope and limits."""
    source = turn.source
    for candidate in findings.candidates:
        if not candidate.vouched:  # In an instruction, "today" is whichever day it is.
            candidate.content = dates.resolve(candidate.content, source.local_time.date())
        candidate.at = source.at
        candidate.utc_offset = source.utc_offset
        candidate.last_said_at = source.said_at
        candidate.scope = source.scope
        candidate.local_only |= fencing.repeats_local_only(candidate, turn)
        kept_unasked = candidate.automatic and candidate.status == Status.ACTIVE
        if kept_unasked and source.namespace.ask_first:
            candidate.status = Status.PENDING
    return findings


def _draw(turn: Turn, connection: endpoints.Connection | None) -> Findings:
    if connection:
        return llm.extract(turn, connection)
    return plain.extract(turn)
