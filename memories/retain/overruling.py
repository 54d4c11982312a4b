"""What a person has done since overrules a turn that is read late, or read again."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT

from memories.extraction import explicit
from memories.extraction.explicit import backlog
from memories.extraction.findings import Findings, Retirement
from memories.language import speaker, words
from memories.language.needles import Needles
from memories.models import (
    LIVE,
    UNFINISHED,
    Channel,
    Memory,
    Namespace,
    Progress,
    Revision,
    Source,
    Status,
)
from memories.retain import order
from memories.retain.clues import Clues
from memories.search import indexing
from memories.store.candidate import Candidate

NAMED_SHARE = 0.5  # Of its words, which a request shares with whatever it names.
LATEST_MESSAGE = KT("messages__-1__content")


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


def unsay_words(namespace: Namespace, texts: Iterable[str]) -> None:
    """For an erasure: a turn that still waits may say the same again."""
    texts = set(filter(None, texts))
    unfinished = namespace.sources.filter(status__in=UNFINISHED)
    if not (texts and unfinished.exists()):
        return
    erased = set(map(gist, texts))
    suspects = _narrowed(unfinished, Clues(texts))
    said = backlog.sentences_of(suspects.iterator())
    unsaid = {sentence for sentence in said if gist(sentence) in erased}
    unsay(with_context(unfinished, suspects), unsaid)


def gist(text: str) -> str:
    """The same for "I ski" and "User skis"."""
    return indexing.fingerprint(speaker.as_i(text))


def unread_to_forget(turn: Source) -> QuerySet[Source]:
    """The earlier turns, still unread, of which this one may ask to have something forgotten."""
    earlier = order.unfinished_before(turn)
    statements = backlog.to_be_forgotten(turn)
    if not statements:
        return earlier.none()
    named = [statement for statement in statements if words.stems(statement)]
    return _narrowed(earlier, Clues(named, NAMED_SHARE)) | earlier.filter(chat_id=turn.chat_id)


def _narrowed(turns: QuerySet[Source], clues: Clues) -> QuerySet[Source]:
    """Live turns are few, so all of them are taken."""
    fitting = []
    if clues.of_each:
        imported = turns.filter(channel=Channel.IMPORT).values_list("pk", LATEST_MESSAGE)
        fitting = [pk for pk, text in imported.iterator() if clues.fit(text or "")]
    return turns.filter(~Q(channel=Channel.IMPORT) | Q(pk__in=fitting))


def with_context(turns: QuerySet[Source], suspects: QuerySet[Source]) -> QuerySet[Source]:
    """Those that may hold the suspects' words: the next turns of a chat carry them along."""
    return turns.filter(chat_id__in=suspects.values("chat_id"))


def unsay(turns: QuerySet[Source], unsaid: set[str]) -> None:
    """Takes sentences out of turns that have yet to be read, or may be tried again."""
    if not unsaid:
        return
    needles = Needles(unsaid)
    for earlier in turns.iterator():
        messages = [dict(message) for message in earlier.messages]
        for message in messages:
            for sentence in needles.found_in(message["content"]):
                message["content"] = message["content"].replace(sentence, "").strip()
        if messages == earlier.messages:
            continue
        unchanged = turns.filter(pk=earlier.pk)
        if messages[-1]["content"]:
            unchanged.update(messages=messages)
        else:
            unchanged.update(status=Progress.DONE, messages=[], error="")
