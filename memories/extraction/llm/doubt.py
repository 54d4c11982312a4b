"""What becomes of the findings of a model whose record is poor.

MemoryHub's own small models then get a say. They never overrule a model whose record is good.
"""

from dataclasses import replace

from memories.extraction import plain, quotes
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import Turn
from memories.extraction.verify import grounding
from memories.language import entailment
from memories.models import Status
from memories.store.candidate import Candidate
from policies.rules import LIKELY

LEAST_BELIEF = 0.3
DOUBTED = "This LLM often errs, and your words don't read as something lasting about you."


def apply(findings: Findings, turn: Turn) -> None:
    believed = []
    for candidate in findings.candidates:
        if _is_believed(candidate, turn):
            believed.append(_only_adding(candidate))
        else:
            findings.refusals.append(DOUBTED)
    findings.candidates = believed + _missed(believed, turn)
    findings.retirements = [
        replace(retirement, sure=False)
        for retirement in findings.retirements
        if _contradicts(retirement, turn)
    ]


def _is_believed(candidate: Candidate, turn: Turn) -> bool:
    if candidate.status == Status.DRAFT:
        return False
    return plain.belief(turn, candidate.quote) >= LEAST_BELIEF


def _only_adding(candidate: Candidate) -> Candidate:
    """If it then contradicts a memory, the gate asks which is true."""
    if candidate.merges:
        # A merged sentence holds the other memory's words, which erasing that one wouldn't reach.
        return replace(candidate, content=candidate.quote, title="", merges=[])
    return replace(candidate, replaces=[])


def _missed(found: list[Candidate], turn: Turn) -> list[Candidate]:
    """What is found with no LLM, in words that the LLM has not drawn on."""
    return [
        candidate
        for candidate in plain.extract(turn).candidates
        if not any(quotes.overlap(candidate.quote, other.quote) for other in found)
    ]


def _contradicts(retirement: Retirement, turn: Turn) -> bool:
    known = turn.source.namespace.memories.filter(pk=retirement.memory_id).first()
    if not known or not grounding.are_related(retirement.quote, known.content):
        return False
    return entailment.judge(retirement.quote, known.content).contradiction >= LIKELY
