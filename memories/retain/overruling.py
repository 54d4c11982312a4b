"""What a person has done since overrules a turn that is read late, or read again."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.extraction import explicit
from memories.extraction.findings import Findings, Retirement
from memories.language import words
from memories.models import (
    LIVE,
    Memory,
    Revision,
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


def put_away_since(turn: Source) -> QuerySet[Memory]:
    """What another turn put away counts from when that was said, however late it was read."""
    by_hand = Revision.objects.filter(
        memory=OuterRef("pk"), version=OuterRef("version"), actor__isnull=False
    )
    ended_before = Q(held_until__lte=turn.said_at) & ~Exists(by_hand)
    gone = turn.namespace.memories.exclude(status__in=LIVE)
    return gone.filter(updated_at__gt=turn.said_at).exclude(ended_before)


def _not_deleted_since(turn: Source, candidates: list[Candidate]) -> list[Candidate]:
    trash = put_away_since(turn).filter(status=Status.TRASHED)
    kept = []
    for candidate in candidates:
        wordings = [indexing.fingerprint(text) for text in (candidate.content, candidate.quote)]
        if not trash.filter(fingerprint__in=wordings).exists():
            kept.append(candidate)
    return kept
