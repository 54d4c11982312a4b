"""Checks an LLM's proposals against what the person really said. Nothing is taken on trust."""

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
DATE = regex.compile(
    r"\d{4}-\d\d(?:-\d\d)?"
    rf"|(?:\d\d?\w{{0,2}}\.? )?{MONTH}(?: \d\d?\w{{0,2}},?)? \d{{4}}"
    r"|\b20\d\d\b"
)
SECOND_THOUGHT = regex.compile(r"actually|imean|nowait|scratchthat|correction")
PERSONAL = regex.compile(
    r"\b(?:user|nutzer(?:in)?|usuari[oa])['’]?s?\b|用户|пользовател|\S@\S|\+?\d[\d ()-]{8,}",
    regex.I,
)


class UnsupportedError(Exception):
    pass


def verify(proposals: Sequence[Proposal], turn: Turn, shown: Mapping[str, Memory]) -> Findings:
    findings = Findings()
    unaided = []
    if any(proposal.action != "retire" and not proposal.content for proposal in proposals):
        unaided = plain.extract(turn).candidates
    for proposal in proposals:
        targets = _targets(proposal, shown)
        try:
            _check_quote(proposal.quote, turn)
            if proposal.action == "retire":
                findings.retirements += _retirements(proposal, turn, targets)
            elif not proposal.content:
                findings.candidates += _own_words(proposal.quote, unaided)
            else:
                findings.candidates.append(_candidate(proposal, turn, targets))
        except UnsupportedError as error:
            findings.refusals.append(str(error))
    # Of "I love it … actually I hate it", an LLM may record both halves.
    found = findings.candidates
    findings.candidates = [one for one in found if not _is_taken_back(one, found, turn)]
    return findings


def _targets(proposal: Proposal, shown: Mapping[str, Memory]) -> list[Memory]:
    """The memories that it would replace, merge or retire."""
    if proposal.action == "add":
        return []
    return [shown[number] for number in dict.fromkeys(proposal.ids) if number in shown]


def _check_quote(quote: str, turn: Turn) -> None:
    quoted = _letters(quote)
    if not quoted or quoted not in _letters(turn.text):
        raise UnsupportedError("The LLM's quote is not in your message.")


def _retirements(proposal: Proposal, turn: Turn, targets: list[Memory]) -> list[Retirement]:
    if not targets:
        raise UnsupportedError("The LLM named a memory that it was not shown.")
    stated = _is_stated(proposal.quote, turn)
    retirements = []
    for memory in targets:
        sure = stated and _ends(proposal.quote, memory, turn)
        retirements.append(Retirement(memory.pk, proposal.quote, sure))
    return retirements


def _ends(quote: str, memory: Memory, turn: Turn) -> bool:
    return (
        memory.last_said_at <= turn.source.said_at
        and memory.scope == turn.source.scope
        and _similarity(quote, memory.content) >= RELATED_SIMILARITY
        and entailment.judge(quote, memory.content).contradiction >= LIKELY
    )


def _own_words(quote: str, unaided: list[Candidate]) -> list[Candidate]:
    """Small models often quote a fact and leave its content blank.

    The quote is then judged as with no LLM.
    """
    pointed = _letters(quote)
    found = [
        # Two quotes may point to one, and later steps change a candidate in place.
        replace(candidate)
        for candidate in unaided
        if pointed in _letters(candidate.quote) or _letters(candidate.quote) in pointed
    ]
    if not found:
        raise UnsupportedError("The LLM quoted your words, but drew no fact from them.")
    return found


def _candidate(proposal: Proposal, turn: Turn, targets: list[Memory]) -> Candidate:
    public = proposal.layer == Layer.PUBLIC
    merged = []
    replaced = []
    if not public and proposal.action == "merge":
        merged = targets
    elif not public:
        replaced = targets

    sure = _is_supported(proposal, turn, targets, merged) and _is_stated(proposal.quote, turn)
    if public and _is_personal(proposal):
        raise UnsupportedError("The LLM proposed something personal for the public layer.")
    may_be_trivia = not public and not targets and not proposal.expires
    if may_be_trivia and _is_trivia(proposal):
        raise UnsupportedError("The LLM proposed something that will not matter for long.")

    return Candidate(
        proposal.content,
        proposal.title[: limits.TITLE_CHARS],
        _kind(proposal),
        [tag for tag in proposal.tags if len(tag) <= limits.TAG_CHARS][:TAGS],
        local_only=any(memory.local_only for memory in targets),
        expires_at=_expiry(proposal, turn),
        quote=proposal.quote,
        status=_status(public, sure),
        automatic=True,
        replaces=[memory.pk for memory in replaced],
        merges=[memory.pk for memory in merged],
        reason=_reason(sure),
    )


def _kind(proposal: Proposal) -> str:
    if proposal.kind.lower() in KINDS[proposal.layer]:
        return proposal.kind
    return ""


def _expiry(proposal: Proposal, turn: Turn) -> datetime | None:
    """The end of the proposed day, unless that had already passed."""
    said_at = turn.source.local_time
    if not proposal.expires or proposal.expires < said_at.date():
        return None
    return datetime.combine(proposal.expires, time.max, said_at.tzinfo)


def _status(public: bool, sure: bool) -> Status:
    if public:
        return Status.DRAFT
    if sure:
        return Status.ACTIVE
    return Status.PENDING


def _reason(sure: bool) -> str:
    if sure:
        return "The LLM drew it from your words."
    return "The LLM proposed it, but your words may not say so."


def _is_personal(proposal: Proposal) -> bool:
    exposed = " ".join([proposal.content, proposal.title, *proposal.tags])
    if PERSONAL.search(exposed):
        return True
    return sentences.is_first_person(f"{exposed} {proposal.quote}")


def _is_supported(
    proposal: Proposal, turn: Turn, targets: list[Memory], merged: list[Memory]
) -> bool:
    """Raises if the quote plainly doesn't support the content. False means that it is in doubt."""
    content = proposal.content
    quote = proposal.quote
    if len(content) > MAX_CONTENT_CHARS or secrets.is_only_a_secret(secrets.mask(content)):
        raise UnsupportedError("The LLM proposed a long passage or a secret, not a fact.")
    chat = [message["content"] for message in turn.source.messages]
    said = " ".join(chat + [old.content for old in targets])
    undated = DATE.sub("", content)
    if details.missing_numbers(undated, said):
        raise UnsupportedError("The LLM's fact has a number that is not in the chat.")
    if not _share_a_word(quote, content) and _similarity(quote, content) < RELATED_SIMILARITY:
        raise UnsupportedError("The LLM's quote does not support its fact.")
    if details.missing_names(undated, f"{said} user"):
        return False

    premise = _premise(quote, turn, merged)
    is_close = any(_similarity(text, content) >= CLOSE_SIMILARITY for text in {quote, premise})
    can_judge = entailment.can_read(premise, content) and sentences.look_english(premise, content)
    if not can_judge:
        return is_close
    judgements = [entailment.judge(text, undated) for text in {premise, _sentence_of(quote, turn)}]
    if any(judgement.entailment >= LIKELY for judgement in judgements):
        return True
    return is_close and all(judgement.contradiction < LIKELY for judgement in judgements)


def _premise(quote: str, turn: Turn, merged: list[Memory]) -> str:
    """All that the content may be drawn from."""
    known = [old.content for old in merged]
    # A short answer says little without its question.
    question = sentences.closing_question(turn.previous)
    return " ".join([*known, question, quote]).strip()


def _is_trivia(proposal: Proposal) -> bool:
    vectors = embedder.current().queries([proposal.quote, proposal.content])
    statements = probe.load("statements")
    return all(statements.chances(vector)["passing"] >= TRIVIA_CHANCE for vector in vectors)


def _is_stated(quote: str, turn: Turn) -> bool:
    """Whether the person asserts it, as against asking, quoting or playing."""
    own = _letters(quote) in _letters(" ".join(turn.sentences))
    first_clause = _sentence_of(quote, turn).partition(",")[0]
    asking = quote.endswith(("?", "？")) or sentences.is_question(first_clause)
    return own and not asking and not turn.is_role_play


def _is_taken_back(earlier: Candidate, candidates: list[Candidate], turn: Turn) -> bool:
    text = _letters(turn.text)
    quoted = _letters(earlier.quote)
    afterwards = text[text.find(quoted) + len(quoted) :]
    if not SECOND_THOUGHT.search(afterwards):
        return False
    return any(
        later is not earlier
        and _letters(later.quote) in afterwards
        and _share_a_word(later.content, earlier.content)
        and entailment.judge(later.content, earlier.content).contradiction >= LIKELY
        for later in candidates
    )


def _sentence_of(quote: str, turn: Turn) -> str:
    quoted = _letters(quote)
    for sentence in sentences.split(turn.text):
        if quoted in _letters(sentence):
            return sentence
    return quote


def _share_a_word(first: str, second: str) -> bool:
    return not set(words.stems(first)).isdisjoint(words.stems(second))


def _letters(text: str) -> str:
    """LLMs tidy case, spacing and punctuation as they copy."""
    return regex.sub(r"\W", "", words.fold(text))


def _similarity(first: str, second: str) -> float:
    vectors = embedder.current().documents([first, second])
    return float(vectors[0] @ vectors[1])
