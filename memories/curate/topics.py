"""Finds what was kept on a "Never remember" topic before it was listed, and erases it if asked."""

from collections.abc import Collection, Sequence
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from memories import limits
from memories.access import Caller
from memories.curate import erasure, forget
from memories.language import embedder
from memories.language.topics import Topics
from memories.models import (
    UNFINISHED,
    Evidence,
    Memory,
    Namespace,
    Progress,
    Revision,
)
from memories.retain import screening
from memories.store import rewording

CHUNK = 500


def offered(caller: Caller) -> list[str]:
    """The new topics or, if there are none, all."""
    return caller.personal.new_topics or caller.personal.never_remember


def has_something_to_offer(caller: Caller) -> bool:
    namespace = caller.personal
    has_words = namespace.memories.exists() or namespace.sources.exclude(messages=[]).exists()
    return bool(namespace.new_topics) and has_words


def memories_on(caller: Caller, listed: Sequence[str]) -> QuerySet[Memory]:
    """Of any status, newest first. Stored vectors are used, so that thousands can be read."""
    memories = caller.personal.memories.order_by("-at", "pk")
    if not listed:
        return memories.none()
    topics = Topics(listed)
    found = set()
    current = memories.filter(embedder=embedder.current_id())
    for pk, content, vector in current.values_list("pk", "content", "embedding").iterator(CHUNK):
        if topics.cover(content, np.array(vector, np.float32)):
            found.add(pk)
    # An earlier wording, or an aside, doesn't show in the vector.
    revisions = Revision.objects.filter(memory__in=memories).exclude(memory__in=found)
    rows = revisions.order_by("-pk").values_list("memory", "content", "title", "tags")
    wordings = [(pk, "\n".join([content, title, *tags])) for pk, content, title, tags in rows]
    touching = _touching(topics, [text for _, text in wordings])
    found |= {pk for pk, text in wordings if text in touching}
    return memories.filter(pk__in=found)


def erase(caller: Caller, listed: Sequence[str], memory_ids: Collection[UUID]) -> int:
    """Erases these memories, and the topics' traces elsewhere. Returns how many memories."""
    namespace = caller.personal
    chosen = list(namespace.memories.filter(pk__in=memory_ids).values_list("pk", flat=True))
    kept = memories_on(caller, listed).exclude(pk__in=chosen)
    with transaction.atomic():
        erasure.begin_erasure(namespace)
        forget.forget(caller, memory_ids=chosen)
        if listed:
            _erase_traces(namespace, Topics(listed), kept)
            _screen_tried_turns(namespace)
    return len(chosen)


def _erase_traces(namespace: Namespace, topics: Topics, kept: QuerySet[Memory]) -> None:
    """A memory on the topic that its owner keeps, keeps its quotes."""
    quotes = Evidence.objects.filter(memory__namespace=namespace).exclude(memory__in=kept)
    on_topic = _holding(topics, quotes, "quote")
    # In a reworded memory, a fingerprint tells which of its wordings goes with that source.
    reworded = rewording.reworded(namespace.memories.all())
    on_topic.exclude(memory__in=reworded).update(fingerprint="")
    on_topic.update(quote="")
    _holding(topics, namespace.reviews.all(), "note").update(note="")
    _holding(topics, namespace.changes.all(), "own_quote").update(own_quote="")
    for field in ("candidate__content", "candidate__quote"):
        _holding(topics, namespace.decisions.exclude(candidate={}), field).update(candidate={})


def _holding(topics: Topics, rows: QuerySet, field: str) -> QuerySet:
    texts = dict(rows.order_by("-pk").values_list("pk", field))
    touching = _touching(topics, [text for text in texts.values() if text])
    return rows.filter(pk__in=[pk for pk, text in texts.items() if text in touching])


def _touching(topics: Topics, newest_first: Sequence[str]) -> set[str]:
    """Someone is waiting, so only the newest are read for their meaning, and the rest for words."""
    texts = list(dict.fromkeys(newest_first))
    newest, older = texts[: limits.TOPIC_TRACES], texts[limits.TOPIC_TRACES :]
    return {*filter(topics.touch, newest), *filter(topics.named_in, older)}


def _screen_tried_turns(namespace: Namespace) -> None:
    """One that has not been tried yet is screened when it is."""
    tried = namespace.sources.filter(status__in=UNFINISHED).exclude(error="")
    for turn in tried:
        unchanged = tried.filter(pk=turn.pk)
        if messages := screening.messages_to_keep(turn):
            unchanged.update(messages=messages)
        else:
            unchanged.update(status=Progress.DONE, messages=[], error="")
