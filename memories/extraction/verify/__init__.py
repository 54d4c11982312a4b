"""Checks of an LLM's proposals that need no understanding. The reading is left to the LLM."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time

from memories import aliases, limits
from memories.extraction import plain, quotes
from memories.extraction.findings import Findings, Retirement
from memories.extraction.reply import Proposal
from memories.extraction.turn import Turn
from memories.extraction.verify import grounding, invention, second_thoughts
from memories.language import contacts, secrets, sentences
from memories.models import Memory, Status
from memories.store.candidate import Candidate
from policies.models import KINDS, Layer

MAX_CONTENT_CHARS = 600
TAGS = 6

__getattr__ = aliases.retired_names(__name__)


class UnsupportedError(Exception):
    pass


class SlipError(UnsupportedError):
    """It is provably wrong, and so goes on the model's record."""


def verify(proposals: Sequence[Proposal], turn: Turn, shown: Mapping[str, Memory]) -> Findings:
    findings = Findings(proposals=len(proposals))
    for proposal in proposals:
        try:
            _check(proposal, turn, shown, findings)
        except UnsupportedError as error:
            findings.refusals.append(str(error))
            findings.slipped |= isinstance(error, SlipError)
    findings.candidates = second_thoughts.drop_taken_back(findings.candidates, turn)
    return findings


def _check(proposal: Proposal, turn: Turn, shown: Mapping[str, Memory], findings: Findings) -> None:
    """Adds what holds of it to the findings."""
    quote = grounding.said(proposal.quote, turn)
    if not quote:
        raise SlipError("The LLM's quote is not in your message.")
    if turn.is_pasted(quote):
        raise SlipError("The LLM drew on text that you had only pasted or quoted.")
    proposal = proposal.model_copy(update={"quote": quote})
    named = _named(proposal, shown)
    targets = _targets(proposal, named)
    if proposal.action == "retire":
        findings.retirements += _retirements(proposal, turn, targets)
    elif not proposal.content:
        findings.candidates += _found_unaided(quote, turn)
    else:
        _check_content(proposal, turn)
        invented = _invention(proposal, turn, shown, named)
        findings.slipped |= bool(invented) or _has_wrong_ids(proposal, shown)
        if invented:
            candidate = _in_own_words(proposal, turn, targets, invented)
        else:
            candidate = _candidate(proposal, turn, targets)
        candidate.local_only = any(memory.local_only for memory in named)
        findings.candidates.append(candidate)


def _has_wrong_ids(proposal: Proposal, shown: Mapping[str, Memory]) -> bool:
    """It would replace or merge a memory that it was not shown, or does not say which."""
    are_shown = bool(proposal.ids) and shown.keys() >= set(proposal.ids)
    return proposal.action != "add" and not are_shown


def _targets(proposal: Proposal, named: list[Memory]) -> list[Memory]:
    """The memories that it would replace, merge or retire."""
    if proposal.action == "replace" and second_thoughts.only_adds(proposal.quote, proposal.content):
        return []
    return named


def _named(proposal: Proposal, shown: Mapping[str, Memory]) -> list[Memory]:
    if proposal.action == "add" or proposal.layer == Layer.PUBLIC:
        return []
    return [shown[number] for number in dict.fromkeys(proposal.ids) if number in shown]


def _retirements(proposal: Proposal, turn: Turn, targets: list[Memory]) -> list[Retirement]:
    if not targets:
        raise SlipError("The LLM named a memory that it was not shown.")
    # What is said in a folder that is kept apart may hold only there.
    return [
        Retirement(memory.pk, proposal.quote, sure=memory.scope == turn.source.scope)
        for memory in targets
    ]


def _found_unaided(quote: str, turn: Turn) -> list[Candidate]:
    """Small models often quote a fact and leave its content blank."""
    candidates = plain.extract(turn).candidates
    found = [candidate for candidate in candidates if quotes.overlap(quote, candidate.quote)]
    if not found:
        raise SlipError("The LLM quoted your words, but drew no fact from them.")
    return found


def _check_content(proposal: Proposal, turn: Turn) -> None:
    content = proposal.content
    if len(content) > MAX_CONTENT_CHARS or secrets.is_only_a_secret(secrets.mask(content)):
        raise UnsupportedError("The LLM proposed a long passage or a secret, not a fact.")
    if not grounding.supports(proposal.quote, content, turn):
        raise SlipError("The LLM's quote does not support its fact.")
    if proposal.layer == Layer.PUBLIC and _is_personal(proposal):
        raise SlipError("The LLM proposed something personal for the public layer.")


def _is_personal(proposal: Proposal) -> bool:
    exposed = " ".join([proposal.content, proposal.title, *proposal.tags])
    if grounding.names_the_user(exposed) or contacts.has_contact(exposed):
        return True
    return sentences.is_first_person(f"{exposed} {proposal.quote}")


def _invention(
    proposal: Proposal, turn: Turn, shown: Mapping[str, Memory], named: list[Memory]
) -> str:
    said = [message["content"] for message in turn.source.messages]
    said += [memory.content for memory in named]
    # "She" may be the sister whom a memory names. What is fenced in must not get out that way.
    if proposal.layer != Layer.PUBLIC:
        said += [memory.content for memory in shown.values() if not memory.local_only]
    return invention.found_in(proposal.content, "\n".join(said))


def _in_own_words(
    proposal: Proposal, turn: Turn, targets: list[Memory], invented: str
) -> Candidate:
    """The LLM has pointed at a fact and then got it wrong, so the person's words stand for it."""
    own_words = grounding.sentence_of(proposal.quote, turn)
    question = sentences.closing_question(turn.previous)
    is_bare_answer = not sentences.is_first_person(own_words) and own_words == turn.text
    if question and is_bare_answer and grounding.are_related(question, proposal.content):
        own_words = f"{question} {own_words}"
    if proposal.layer == Layer.PUBLIC or len(own_words) > MAX_CONTENT_CHARS:
        raise SlipError(f"The LLM's fact has {invented} that is not in the chat.")
    # They don't repeat what a merge would have carried over.
    if proposal.action == "merge":
        targets = []
    worded = proposal.model_copy(update={"content": own_words, "title": ""})
    reason = f"It is in your own words, as the LLM's had {invented} that is not in the chat."
    return replace(_candidate(worded, turn, targets), reason=reason)


def _candidate(proposal: Proposal, turn: Turn, targets: list[Memory]) -> Candidate:
    candidate = Candidate(
        proposal.content,
        proposal.title[: limits.TITLE_CHARS],
        _kind(proposal),
        [tag for tag in proposal.tags if len(tag) <= limits.TAG_CHARS][:TAGS],
        expires_at=_expiry(proposal, turn),
        quote=proposal.quote,
        automatic=True,
        reason="The LLM drew it from your words.",
    )
    if proposal.layer == Layer.PUBLIC:
        candidate.status = Status.DRAFT
    if proposal.action == "merge":
        candidate.merges = [memory.pk for memory in targets]
    else:
        candidate.replaces = [memory.pk for memory in targets]
    return candidate


def _kind(proposal: Proposal) -> str:
    if proposal.kind.lower() in KINDS[proposal.layer]:
        return proposal.kind.lower()
    return ""


def _expiry(proposal: Proposal, turn: Turn) -> datetime | None:
    """The end of the proposed day, unless that had already passed."""
    said_at = turn.source.local_time
    if not proposal.expires or proposal.expires < said_at.date():
        return None
    return datetime.combine(proposal.expires, time.max, said_at.tzinfo)
