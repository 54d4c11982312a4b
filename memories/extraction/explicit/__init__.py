"""What the person asks for outright: to remember, to forget, not to save, or never to remember.

These work with any LLM, or none. `commands` takes a sentence apart, `reading` decides what it asks,
`naming` and `forgetting` find the memories that it means, and `overseeing` holds an LLM to it.
"""

from dataclasses import replace

from memories import aliases
from memories.extraction.explicit import forgetting, overseeing, reading, remembering, withheld
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.language import words
from memories.language.topics import Topics


def find(turn: Turn) -> list[Ask]:
    """A message with no verb such as "forget" in it costs a look-up of its words, and no more."""
    return reading.in_turn(turn)


def is_request(sentence: str) -> bool:
    return any(ask.kind != Kind.ASIDE for ask in reading.in_sentence(sentence))


def honour(requests: list[Ask], turn: Turn, findings: Findings) -> None:
    """Adds what the requests ask for to the findings, and takes out what goes against them."""
    if withheld.covers(requests, turn):
        _honour_in_a_withheld_message(requests, turn, findings)
        return
    overseeing.doubt_tales(requests, findings)
    for ask in requests:
        overseeing.check(ask, turn, findings)
    for ask in requests:
        _grant(ask, turn, findings)


def _grant(ask: Ask, turn: Turn, findings: Findings) -> None:
    if ask.kind == Kind.REMEMBER:
        remembering.keep(ask, turn, findings)
    elif ask.kind in (Kind.FORGET, Kind.TAKE_BACK):
        forgetting.retire(ask, turn, findings)
    elif ask.kind == Kind.NEVER and ask.statement not in findings.never_remember:
        findings.never_remember.append(ask.statement)


def _honour_in_a_withheld_message(requests: list[Ask], turn: Turn, findings: Findings) -> None:
    withholding = [ask for ask in requests if ask.kind == Kind.WITHHOLD]
    findings.candidates = []
    findings.retirements = []
    findings.refusals = []
    findings.error = None  # A turn that failed would keep its words.
    # "Remember that I'm vegan, but don't save my address" keeps the first half.
    is_partial = bool(withholding) and all(ask.is_partial for ask in withholding)
    for ask in requests:
        if is_partial or not ask.remember:
            _grant(ask, turn, findings)
    findings.candidates = [
        candidate
        for candidate in findings.candidates
        if not any(_is_about(candidate.content, ask.statement) for ask in withholding)
    ]
    # A retirement's quote is kept, so it may hold the bare request and no more.
    bare = next((ask.quote for ask in withholding if not ask.statement), "")
    findings.retirements = [replace(found, quote=bare) for found in findings.retirements]


def _is_about(content: str, subject: str) -> bool:
    if not words.stems(subject):
        return False
    return overseeing.share_a_word(content, subject) or Topics([subject]).touch(content)


__getattr__ = aliases.retired_names(__name__)
