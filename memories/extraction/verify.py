"""Checks an LLM's proposals against what the person really said. Nothing that it returns is taken on trust."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time

import regex

from memories import limits
from memories.extraction import plain
from memories.extraction.findings import Findings, Retirement
from memories.extraction.reply import Proposal
from memories.extraction.turn import Turn
from memories.language import details, embedder, entailment, probe, secrets, sentences, words
from memories.models import Memory, Status
from memories.store.candidate import Candidate
from policies.models import KINDS, Layer
from policies.rules import LIKELY

MAX_CONTENT_CHARS = 600
RELATED_SIMILARITY = 0.3
CLOSE_SIMILARITY = 0.7
TRIVIA_CHANCE = 0.97
TAGS = 6

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\p{L}*"
# The LLM is told to work dates out, so these need not be in the message.
DATE = regex.compile(rf"\d{{4}}-\d\d(?:-\d\d)?|(?:\d\d?\w{{0,2}}\.? )?{MONTH}(?: \d\d?\w{{0,2}},?)? \d{{4}}|\b20\d\d\b")
PERSONAL = regex.compile(
    r"\b(?:user|nutzer(?:in)?|usuari[oa])['’]?s?\b|用户|пользовател|\S@\S|\+?\d[\d ()-]{8,}", regex.I
)


class UnsupportedError(Exception):
    pass


def verify(proposals: Sequence[Proposal], turn: Turn, shown: Mapping[str, Memory]) -> Findings:
    findings = Findings()
    any_blank = any(proposal.action != "retire" and not proposal.content for proposal in proposals)
    unaided = plain.extract(turn).candidates if any_blank else []
    for proposal in proposals:
        targets = [shown[number] for number in dict.fromkeys(proposal.ids) if number in shown]
        try:
            if not _letters(proposal.quote) or _letters(proposal.quote) not in _letters(turn.text):
                raise UnsupportedError("The LLM's quote is not in your message.")
            if proposal.action == "retire":
                findings.retirements += _retirements(proposal, turn, targets)
            elif not proposal.content:
                findings.candidates += _own_words(proposal.quote, unaided)
            else:
                findings.candidates.append(_candidate(proposal, turn, [] if proposal.action == "add" else targets))
        except UnsupportedError as error:
            findings.refusals.append(str(error))
    # Of "I love it … actually I hate it", an LLM may record both halves.
    findings.candidates = [
        candidate
        for candidate in findings.candidates
        if not any(_corrects(later, candidate, turn) for later in findings.candidates)
    ]
    return findings


def _retirements(proposal: Proposal, turn: Turn, targets: list[Memory]) -> list[Retirement]:
    if not targets:
        raise UnsupportedError("The LLM named a memory that it was not shown.")
    stated = _is_stated(proposal.quote, turn)
    return [
        Retirement(memory.pk, proposal.quote, sure=stated and _ends(proposal.quote, memory, turn)) for memory in targets
    ]


def _ends(quote: str, memory: Memory, turn: Turn) -> bool:
    return (
        memory.at <= turn.source.at
        and memory.scope == turn.source.scope
        and _similarity(quote, memory.content) >= RELATED_SIMILARITY
        and entailment.judge(quote, memory.content).contradiction >= LIKELY
    )


def _own_words(quote: str, unaided: list[Candidate]) -> list[Candidate]:
    """Small models often quote a fact and leave its content blank. The quote is then judged as with no LLM."""
    pointed = _letters(quote)
    found = [
        replace(candidate)  # Two quotes may point to one, and later steps change a candidate in place.
        for candidate in unaided
        if pointed in _letters(candidate.quote) or _letters(candidate.quote) in pointed
    ]
    if not found:
        raise UnsupportedError("The LLM quoted your words, but drew no fact from them.")
    return found


def _candidate(proposal: Proposal, turn: Turn, targets: list[Memory]) -> Candidate:
    public = proposal.layer == Layer.PUBLIC
    merged = targets if proposal.action == "merge" and not public else []
    sure = _is_supported(proposal, turn, targets, merged) and _is_stated(proposal.quote, turn)
    exposed = " ".join([proposal.content, proposal.title, *proposal.tags])
    if public and (PERSONAL.search(exposed) or sentences.is_first_person(f"{exposed} {proposal.quote}")):
        raise UnsupportedError("The LLM proposed something personal for the public layer.")
    if not (public or targets or proposal.expires) and _is_trivia(proposal):
        raise UnsupportedError("The LLM proposed something that will not matter for long.")
    expires = proposal.expires if proposal.expires and proposal.expires >= turn.source.local_time.date() else None
    return Candidate(
        proposal.content,
        proposal.title[: limits.TITLE_CHARS],
        proposal.kind if proposal.kind.lower() in KINDS[proposal.layer] else "",
        [tag for tag in proposal.tags if len(tag) <= limits.TAG_CHARS][:TAGS],
        local_only=any(memory.local_only for memory in targets),
        expires_at=datetime.combine(expires, time.max, turn.source.local_time.tzinfo) if expires else None,
        quote=proposal.quote,
        status=Status.DRAFT if public else Status.ACTIVE if sure else Status.PENDING,
        automatic=True,
        replaces=[] if merged or public else [memory.pk for memory in targets],
        merges=[memory.pk for memory in merged],
        reason="The LLM drew it from your words." if sure else "The LLM proposed it, but your words may not say so.",
    )


def _is_supported(proposal: Proposal, turn: Turn, targets: list[Memory], merged: list[Memory]) -> bool:
    """Raises if the quote plainly doesn't support the content, and returns False if that is in doubt."""
    content, quote = proposal.content, proposal.quote
    if len(content) > MAX_CONTENT_CHARS or secrets.is_only_a_secret(secrets.mask(content)):
        raise UnsupportedError("The LLM proposed a long passage or a secret, not a fact.")
    said = " ".join([*(message["content"] for message in turn.source.messages), *(old.content for old in targets)])
    if details.missing_numbers(DATE.sub("", content), said):
        raise UnsupportedError("The LLM's fact has a number that is not in the chat.")
    # A short answer says little without its question.
    asked = "".join(sentences.split(turn.previous)[-1:])
    premise = " ".join([*(old.content for old in merged), asked if sentences.is_question(asked) else "", quote]).strip()
    similarity = max(_similarity(text, content) for text in {quote, premise})
    if not set(words.stems(quote)) & set(words.stems(content)) and _similarity(quote, content) < RELATED_SIMILARITY:
        raise UnsupportedError("The LLM's quote does not support its fact.")
    if details.missing_names(DATE.sub("", content), f"{said} user"):
        return False
    if not (entailment.can_read(premise, content) and sentences.look_english(premise, content)):
        return similarity >= CLOSE_SIMILARITY
    judgements = [entailment.judge(text, DATE.sub("", content)) for text in {premise, _sentence_of(quote, turn)}]
    if any(judgement.entailment >= LIKELY for judgement in judgements):
        return True
    return similarity >= CLOSE_SIMILARITY and all(judgement.contradiction < LIKELY for judgement in judgements)


def _is_trivia(proposal: Proposal) -> bool:
    vectors = embedder.current().queries([proposal.quote, proposal.content])
    return min(probe.load("statements").chances(vector)["passing"] for vector in vectors) >= TRIVIA_CHANCE


def _is_stated(quote: str, turn: Turn) -> bool:
    """Whether the person asserts it, as against asking, quoting or playing."""
    own = _letters(quote) in _letters(" ".join(turn.sentences))
    asking = quote.endswith(("?", "？")) or sentences.is_question(_sentence_of(quote, turn).partition(",")[0])
    return own and not asking and not turn.is_role_play


def _corrects(later: Candidate, earlier: Candidate, turn: Turn) -> bool:
    text = _letters(turn.text)
    between = text[text.find(_letters(earlier.quote)) + len(_letters(earlier.quote)) :]
    return (
        later is not earlier
        and _letters(later.quote) in between
        and bool(regex.search(r"actually|imean|nowait|scratchthat|correction", between))
        and bool(set(words.stems(later.content)) & set(words.stems(earlier.content)))
        and entailment.judge(later.content, earlier.content).contradiction >= LIKELY
    )


def _sentence_of(quote: str, turn: Turn) -> str:
    return next((sentence for sentence in sentences.split(turn.text) if _letters(quote) in _letters(sentence)), quote)


def _letters(text: str) -> str:
    """LLMs tidy case, spacing and punctuation as they copy."""
    return regex.sub(r"\W", "", words.fold(text))


def _similarity(first: str, second: str) -> float:
    vectors = embedder.current().documents([first, second])
    return float(vectors[0] @ vectors[1])
