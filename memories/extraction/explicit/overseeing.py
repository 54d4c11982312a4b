"""Takes out of an LLM's findings what it made of a request that we read otherwise."""

from dataclasses import replace
from uuid import UUID

from memories.extraction.explicit import commands, naming, place
from memories.extraction.explicit.asks import Ask, Form, Kind
from memories.extraction.explicit.forgetting import is_set_aside
from memories.extraction.explicit.naming import Match
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import Turn
from memories.language import sentences, words
from memories.language.comparing import details
from memories.store.candidate import Candidate


def check(ask: Ask, turn: Turn, findings: Findings) -> None:
    if ask.remember:
        return
    retirements = list(findings.retirements)
    candidates = []
    for candidate in findings.candidates:
        if not _rests_on(candidate.quote, ask) and not _only_repeats(candidate, ask):
            candidates.append(candidate)
        else:
            # The request is no fact, but the LLM may have found the memory that it means.
            retirements += [Retirement(pk, ask.quote, sure=True) for pk in candidate.replaces]
    findings.candidates = candidates
    findings.retirements = [found for found in retirements if not _rests_on(found.quote, ask)]
    if ask.kind in (Kind.FORGET, Kind.TAKE_BACK):
        proposed = [found for found in retirements if _rests_on(found.quote, ask)]
        findings.retirements += _allowed(proposed, ask, turn)


def doubt_tales(requests: list[Ask], findings: Findings) -> None:
    """A "forget" that asks nothing of us, as in "they forget that I'm vegan", ends no memory."""
    for candidate in findings.candidates:
        if candidate.replaces and _is_a_tale(candidate.quote, requests):
            candidate.replaces = []
    # It may be a request after all, in words that only the LLM knows.
    findings.retirements = [
        replace(found, sure=found.sure and not _is_a_tale(found.quote, requests))
        for found in findings.retirements
    ]


def _is_a_tale(quote: str, requests: list[Ask]) -> bool:
    if not commands.speaks_of_forgetting(quote) or any(_touches(quote, ask) for ask in requests):
        return False
    return not any(
        place.may_be_news(clause) and not commands.speaks_of_forgetting(clause)
        for clause in sentences.split_at_commas(quote)
    )


def share_a_word(first: str, second: str) -> bool:
    return not set(words.stems(first)).isdisjoint(words.stems(second))


def _rests_on(quote: str, ask: Ask) -> bool:
    """Whether the quote is the request, with no news beside it. Quotes may be copied loosely."""
    if not _touches(quote, ask):
        return False
    clauses = sentences.split_at_commas(words.fold(quote).replace(words.fold(ask.quote), "\n"))
    return not any(place.may_be_news(one) for one in clauses if naming.lacking(one, ask.quote))


def _touches(quote: str, ask: Ask) -> bool:
    if not words.stems(quote):
        return False
    is_within = not naming.lacking(quote, ask.quote)
    return is_within or not naming.lacking(ask.quote, quote)


def _only_repeats(candidate: Candidate, ask: Ask) -> bool:
    """Of a sentence with a request and a fact, it records the request."""
    if not _touches(candidate.quote, ask):
        return False
    news = naming.lacking(candidate.quote, ask.quote)
    is_about_request = share_a_word(candidate.content, ask.quote)
    return is_about_request and set(news).isdisjoint(words.stems(candidate.content))


def _allowed(proposed: list[Retirement], ask: Ask, turn: Turn) -> list[Retirement]:
    memories = turn.source.namespace.memories.filter(pk__in=[one.memory_id for one in proposed])
    texts: dict[UUID, str] = dict(memories.values_list("pk", "content"))
    allowed = []
    for retirement in proposed:
        text = texts.get(retirement.memory_id)
        if text is None or (ask.statement and naming.match(ask, text) == Match.OTHER_PERSON):
            continue
        if not ask.sure or _names_another(ask, text) or is_set_aside(ask, text):
            retirement = replace(retirement, sure=False)
        allowed.append(retirement)
    return allowed


def _names_another(ask: Ask, text: str) -> bool:
    """Another number, or peanuts for cashews. Across languages, the LLM's word has to do."""
    if details.numbers(text) and details.missing_numbers(ask.statement, text):
        return True
    is_alike = ask.form != Form.SUBJECT and share_a_word(ask.statement, text)
    differs = naming.lacking(ask.statement, text) and naming.lacking(text, ask.statement)
    return bool(is_alike and differs) and naming.match(ask, text) == Match.NONE
