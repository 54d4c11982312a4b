"""Erases text for good: from memories, revisions, quotes, the decision log and queued work."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from memories.curate import documents
from memories.language import needles
from memories.models import (
    UNFINISHED,
    Change,
    Channel,
    Decision,
    Evidence,
    Link,
    Memory,
    Namespace,
    Outcome,
    Progress,
    Review,
    Revision,
    Seconding,
    Source,
)
from memories.search import indexing
from memories.store import ancestry, conflicts, history, returning, rewording, seconding
from policies.models import Layer

# A file is one source for all its memories, so the time tells the occasions apart.
Occasion = tuple[UUID | None, datetime]


def begin_erasure(namespace: Namespace) -> None:
    """Locks the namespace, and makes jobs in flight start again without what they had read."""
    namespace.lock()
    Namespace.objects.filter(pk=namespace.pk).update(erasures=F("erasures") + 1)


def erase_sources(sources: QuerySet[Source]) -> None:
    """Erases their words, and memories that nothing else supports. Call `begin_erasure` first."""
    orphans = _resting_only_on(sources)
    take_back(orphans)
    erase(orphans.filter(namespace__in=sources.values("namespace")), with_parts=False)
    take_back_wordings(sources)
    _drop_context(sources)
    bury(sources)


def take_back_wordings(sources: QuerySet[Source]) -> None:
    """A memory that outlives these sources loses the words that they alone gave it."""
    touched = Evidence.objects.filter(source__in=sources).values("memory")
    gone_back = set()
    for memory in list(rewording.reworded(Memory.objects.filter(pk__in=touched))):
        memory.refresh_from_db()  # Another's going back may have changed it.
        if rewording.strike(memory, rewording.said_only_in(memory, sources)):
            gone_back.add(memory.pk)
    if wholes := ancestry.with_wholes(gone_back) - gone_back:
        erase(Memory.objects.filter(pk__in=wholes), with_parts=False)


def _resting_only_on(sources: QuerySet[Source]) -> QuerySet[Memory]:
    """One that the LLM merged rests on the turn that it came of. Any other, on all its sources."""
    evidence = Evidence.objects.filter(memory=OuterRef("pk"))
    own = evidence.filter(inherited=False)

    def all_theirs(rows: QuerySet[Evidence]) -> Q:
        return Q(Exists(rows), ~Exists(rows.exclude(source__in=sources)))

    touched = Evidence.objects.filter(source__in=sources).values("memory")
    merged_by_hand = Link.objects.filter(
        origin=OuterRef("pk"), descent__in=ancestry.MERGES, automatic=False
    )
    came_of_them = all_theirs(own) & ~Exists(merged_by_hand)
    return Memory.objects.filter(came_of_them | all_theirs(evidence), pk__in=touched)


def erase(memories: QuerySet[Memory], *, with_parts: bool = True) -> None:
    """Erases them with every copy of their words. Call `begin_erasure` first.

    A merged memory holds its parts' words, so it goes when any part does, and the others come back.
    """
    doomed = set(memories.values_list("pk", flat=True))
    if with_parts:
        doomed = ancestry.with_parts(doomed)
    doomed = ancestry.with_wholes(doomed)
    _drop_shared_quotes(doomed)
    _drop_causes(doomed)
    for namespace_id, contents in _wordings(doomed).items():
        _drop_rewordings(namespace_id, contents, doomed)
        _drop_notes(namespace_id, contents)
    _stop_their_turns(doomed)
    take_back(Memory.objects.filter(suggested_from__in=doomed))
    conflicts.compare_rivals(doomed)
    ancestry.bridge(doomed)
    survivors = _survivors(doomed)
    delete(Memory.objects.filter(pk__in=doomed))
    for part, whole, successor in survivors:
        returning.release_from_erased(part, whole, successor)


def delete(memories: QuerySet[Memory]) -> None:
    # Locked first, or a recall that is noted meanwhile would leave a row pointing at one of them.
    locked = Memory.objects.filter(pk__in=memories.values("pk")).select_for_update()
    their_documents = set(locked.values_list("document", flat=True)) - {None}
    # With the namespace deferred, `namespace.memories` would fetch it again for each row.
    memories.only("pk", "namespace").delete()
    if their_documents:
        documents.erase_empty(their_documents)


def _survivors(doomed: set[UUID]) -> list[tuple[Memory, Memory, Memory | None]]:
    """The parts that stay, each with the whole that it is within and what superseded that."""
    parts = Memory.objects.filter(merged_into__in=doomed).exclude(pk__in=doomed)
    wholes = {part: ancestry.outermost(part) for part in parts}
    return [(part, whole, ancestry.heir(whole, doomed)) for part, whole in wholes.items()]


def _drop_shared_quotes(doomed: set[UUID]) -> None:
    """One sentence can support several memories, and would keep the erased words beside them."""
    quoted = Evidence.objects.filter(source__isnull=False).exclude(quote="")
    own = quoted.filter(memory__in=doomed, inherited=False)
    erased: dict[Occasion, list[str]] = defaultdict(list)
    for source_id, at, quote in own.values_list("source", "at", "quote"):
        erased[source_id, at].append(quote)
    sources = {source_id for source_id, _ in erased}
    others: dict[Occasion, dict[int, str]] = defaultdict(dict)
    beside = quoted.filter(source__in=sources).exclude(memory__in=doomed)
    for pk, source_id, at, quote in beside.values_list("pk", "source", "at", "quote"):
        others[source_id, at][pk] = quote
    shared = []
    for occasion in erased.keys() & others.keys():
        shared += _overlapping(others[occasion], erased[occasion])
    Evidence.objects.filter(pk__in=shared).update(quote="")
    Review.objects.filter(source__in=sources).update(note="")


def _drop_causes(doomed: set[UUID]) -> None:
    """What brought or changed these may have changed others, whose entries would quote it."""
    theirs = Change.objects.filter(effects__memory__in=doomed)
    brought_by = Evidence.objects.filter(memory__in=doomed).values("source")
    quoting = Change.objects.exclude(own_quote="")
    quoting.filter(pk__in=theirs).update(own_quote="")
    quoting.filter(source__in=theirs.values("source")).update(own_quote="")
    quoting.filter(source__in=brought_by).update(own_quote="")


def _wordings(doomed: set[UUID]) -> dict[int, set[str]]:
    """By namespace, all that these have ever said."""
    wordings = defaultdict(set)
    revisions = Revision.objects.filter(memory__in=doomed)
    for namespace_id, content in revisions.values_list("memory__namespace", "content"):
        wordings[namespace_id].add(content)
    return wordings


def _drop_rewordings(namespace_id: int, contents: set[str], doomed: set[UUID]) -> None:
    """The same words may once have been taken for a repeat of another memory, and kept there."""
    fingerprints = {indexing.fingerprint(content) for content in contents}
    quotes = Evidence.objects.filter(memory__namespace=namespace_id).exclude(fingerprint="")
    # Words that are now another memory's text are that one's own.
    quotes = quotes.exclude(fingerprint=F("memory__fingerprint")).exclude(memory__in=doomed)
    quotes.filter(fingerprint__in=fingerprints).update(quote="", fingerprint="")
    others = Memory.objects.filter(namespace=namespace_id).exclude(pk__in=doomed)
    past = Revision.objects.filter(memory__in=rewording.reworded(others))
    holders = {
        memory_id
        for memory_id, content in past.values_list("memory", "content")
        if indexing.fingerprint(content) in fingerprints
    }
    for memory in others.filter(pk__in=holders):
        rewording.strike(memory, fingerprints - {memory.fingerprint})
    skipped = Decision.objects.filter(namespace=namespace_id, outcome=Outcome.SKIPPED)
    candidates = skipped.exclude(candidate={}).values_list("pk", "candidate")
    same = [pk for pk, said in candidates if indexing.fingerprint(said["content"]) in fingerprints]
    skipped.filter(pk__in=same).update(candidate={})


def _drop_notes(namespace_id: int, contents: set[str]) -> None:
    """A request to forget may have quoted them, and been kept with a memory that is only alike."""
    questions = Review.objects.filter(namespace=namespace_id, kind=Review.Kind.RETIRE)
    entries = Change.objects.filter(namespace=namespace_id)
    _blank_overlapping(questions, "note", contents)
    _blank_overlapping(entries, "own_quote", contents)


def _blank_overlapping(rows: QuerySet[Any], field: str, contents: set[str]) -> None:
    texts = dict(rows.exclude(**{field: ""}).values_list("pk", field))
    rows.filter(pk__in=_overlapping(texts, contents)).update(**{field: ""})


def _overlapping(texts: dict[int, str], erased: Iterable[str]) -> list[int]:
    """The ids of the texts that hold any of the erased words, or are part of them."""
    found = needles.overlapping(texts.values(), erased)
    return [pk for pk, text in texts.items() if text in found]


def _stop_their_turns(doomed: set[UUID]) -> None:
    evidence = Evidence.objects.filter(memory__in=doomed)
    sources = Source.objects.filter(pk__in=evidence.values("source"))
    _drop_context(sources)
    # A turn that failed half-way would bring the memory back on its retry.
    sources.filter(status__in=UNFINISHED).update(status=Progress.FORGOTTEN, messages=[], error="")
    # And so would the next step of an agent's tool loop, which looks at the step before it.
    sources.filter(channel=Channel.AGENT).update(status=Progress.FORGOTTEN)
    Decision.objects.filter(source__in=sources).update(candidate={})


def unapproved(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    shared = memories.filter(namespace__layer__in=[Layer.PUBLIC, Layer.TEAM])
    return shared.exclude(history.was_approved())


def take_back(memories: QuerySet[Memory]) -> list[UUID]:
    """Erases those that are unapproved suggestions. Returns any that someone else stands by."""
    suggestions = unapproved(memories)
    if not suggestions.exists():
        return []
    for namespace in Namespace.objects.filter(pk__in=suggestions.values("namespace")).order_by(
        "pk"
    ):
        namespace.lock()
    seconded = suggestions.filter(secondings__isnull=False).distinct()
    passed_on = [suggestion.pk for suggestion in seconded if seconding.pass_on(suggestion)]
    delete(suggestions.exclude(pk__in=passed_on))
    return passed_on


def _drop_context(sources: QuerySet[Source]) -> None:
    """Later turns that still wait carry these turns' words as their context."""
    same_chat = sources.filter(namespace=OuterRef("namespace"), chat_id=OuterRef("chat_id"))
    waiting = Source.objects.filter(status__in=UNFINISHED)
    for turn in waiting.filter(Exists(same_chat)):
        waiting.filter(pk=turn.pk).update(messages=turn.messages[-1:])


def bury(sources: QuerySet[Source]) -> None:
    """Leaves of each a tombstone, so that a replay is ignored."""
    for model in (Change, Evidence, Decision, Review, Seconding):
        model.objects.filter(source__in=sources).delete()
    sources.update(
        status=Progress.FORGOTTEN,
        messages=[],
        results=[],
        error="",
        scope="",
        model="",
        listed_a_topic=False,
        notices_given=[],
    )
