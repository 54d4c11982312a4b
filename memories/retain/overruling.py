"""What a person has done since overrules a turn that is read late, or read again."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from memories.extraction import explicit
from memories.extraction.findings import Findings, Retirement
from memories.language import speaker, words
from memories.models import (
    LIVE,
    UNFINISHED,
    Namespace,
    Progress,
    Source,
    Status,
)
from memories.search import indexing
from memories.store.candidate import Candidate


def drop_overruled(turn: Source, findings: Findings) -> None:
    findings.candidates = _not_deleted_since(turn, findings.candidates)
    overruled = ~Q(memory__status__in=LIVE) | Q(memory__hand_edited=True)
    quotes = turn.evidence.filter(overruled).exclude(quote="").values_list("quote", flat=True)
    findings.candidates = [
        candidate
        for candidate in findings.candidates
        if not any(words.overlap(candidate.quote, quote) for quote in quotes)
    ]
    findings.retirements = [
        retirement for retirement in findings.retirements if not _is_dealt_with(turn, retirement)
    ]


def _is_dealt_with(turn: Source, retirement: Retirement) -> bool:
    """Honoured again, a request to forget would take the next best match as well."""
    if str(retirement.memory_id) in {result["id"] for result in turn.results}:
        return True
    if not turn.results or not explicit.is_request(retirement.quote):
        return False
    first_attempt = turn.decisions.order_by("created_at").first()
    if not first_attempt:
        return True  # Its record was erased with the memory that it had trashed.
    known_then = turn.namespace.memories.filter(created_at__lt=first_attempt.created_at)
    return known_then.filter(pk=retirement.memory_id).exists()


def _not_deleted_since(turn: Source, candidates: list[Candidate]) -> list[Candidate]:
    trash = turn.namespace.memories.filter(status=Status.TRASHED, updated_at__gt=turn.said_at)
    kept = []
    for candidate in candidates:
        wordings = [indexing.fingerprint(text) for text in (candidate.content, candidate.quote)]
        if not trash.filter(fingerprint__in=wordings).exists():
            kept.append(candidate)
    return kept


def unsay_words(namespace: Namespace, texts: Iterable[str]) -> None:
    """For an erasure: a turn that still waits may say the same again."""
    erased = set(map(_gist, texts))
    if not erased:
        return
    unfinished = namespace.sources.filter(status__in=UNFINISHED)
    said = explicit.sentences_of(unfinished)
    unsay(unfinished, {sentence for sentence in said if _gist(sentence) in erased})


def _gist(text: str) -> str:
    return indexing.fingerprint(speaker.as_i(text))


def unsay(turns: QuerySet[Source], unsaid: set[str]) -> None:
    """Takes sentences out of turns that have yet to be read, or may be tried again."""
    if not unsaid:
        return
    for earlier in turns.all():
        messages = [dict(message) for message in earlier.messages]
        for message in messages:
            for sentence in unsaid:
                message["content"] = message["content"].replace(sentence, "").strip()
        if messages == earlier.messages:
            continue
        unchanged = turns.filter(pk=earlier.pk)
        if messages[-1]["content"]:
            unchanged.update(messages=messages)
        else:
            unchanged.update(status=Progress.DONE, messages=[], error="")
