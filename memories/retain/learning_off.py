"""With learning off, a request to forget is still honoured.

It is read at once, with no LLM, so that the turn's words are never stored.
"""

from memories.extraction import explicit
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.models import Source
from memories.retain import applying, screening


def honour_forgetting(source: Source) -> None:
    """`source` has its messages only in memory. The caller holds a transaction."""
    if not source.messages:
        return
    turn = Turn(source)
    requests = [ask for ask in explicit.find(turn) if not ask.remember]
    if not requests:
        return
    source.namespace.lock()
    findings = Findings()
    explicit.honour(requests, turn, findings)
    if not (findings.retirements or findings.never_remember):
        return
    screening.screen(source, findings)
    source.results = applying.apply(source, findings)
    # With its chat, so that the request's quote is erased with that.
    source.save(update_fields=["chat_id", "at", "utc_offset", "results", "listed_a_topic"])
