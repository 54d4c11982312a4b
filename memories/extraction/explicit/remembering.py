"""Makes sure that what the person asks to have remembered is among a turn's findings."""

from django.utils.text import capfirst

from memories import limits
from memories.extraction.explicit import commands, place
from memories.extraction.explicit.asks import Ask
from memories.extraction.findings import Findings
from memories.extraction.pasted import GAP
from memories.extraction.turn import Turn
from memories.language import sentences, words
from memories.language.comparing import details
from memories.models import Status
from memories.store.candidate import Candidate

ASKED = "You asked for it to be remembered."


def keep(ask: Ask, turn: Turn, findings: Findings) -> None:
    statement = with_quotations(ask.statement, turn) or _pointed_at(ask, turn)
    if not words.stems(statement):
        return
    covering = [
        candidate
        for candidate in findings.candidates
        if candidate.status == Status.ACTIVE and words.overlap(candidate.quote, statement)
    ]
    for candidate in covering:
        candidate.automatic = False
        candidate.reason = ASKED
    kept = " ".join(candidate.content for candidate in covering)
    if covering and not details.missing_numbers(statement, kept):
        return
    quote = ask.quote
    if ask.statement:
        quote = quote.replace(ask.statement, statement, 1)
    # A quote holds this message's words only, or the message would seem to have been edited.
    if not ask.statement and statement in turn.text:
        quote = f"{ask.quote} {statement}"
    findings.candidates.append(candidate_of(statement, quote, turn))


def candidate_of(statement: str, quote: str, turn: Turn) -> Candidate:
    content = capfirst(statement[: limits.CONTENT_CHARS])
    kind = next(iter(turn.source.namespace.policy.in_force.allowed_kinds), "")
    return Candidate(content, kind=kind, quote=quote, reason=ASKED)


def with_quotations(statement: str, turn: Turn) -> str:
    """In 'Remember that my motto is "…"', the quotation is the point."""
    opening, left_out, _ = statement.partition(GAP)
    if not left_out or statement in turn.text or not opening:
        return statement
    _, found, rest = turn.text.partition(opening)
    return f"{found}{rest}".partition("\n")[0].strip() or statement


def _pointed_at(ask: Ask, turn: Turn) -> str:
    """Whatever follows the request, pasted or not. Failing that, the fact they just told us."""
    following = turn.text.partition(ask.quote)[2].lstrip(f"{commands.EDGES}\n.!")
    if following and not sentences.is_question(following):
        return following
    return if_one_fact(turn.own_previous)


def if_one_fact(message: str) -> str:
    """The message, if a bare "that" can only mean all of it."""
    is_one_fact = len(sentences.split(message)) == 1 and place.is_fact(message)
    if is_one_fact and not commands.in_sentence(message):
        return message
    return ""
