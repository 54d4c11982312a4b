"""Fills a layer with memories that have a past: tags, links, sources, revisions and changes.

Their rows skip the gate, which would take minutes.
"""

import random
import uuid
from datetime import timedelta
from functools import cache

from django.db.models import TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from memories.models import (
    Arrival,
    Change,
    Decision,
    Effect,
    Evidence,
    Import,
    ImportRow,
    Link,
    Memory,
    Revision,
    Source,
)
from tests.benchmarks.scale import Filler

VERBS = ("bought", "sold", "mended", "borrowed", "painted", "lost", "ordered", "returned")
THINGS = ("bicycle", "violin", "tent", "camera", "kettle", "sofa", "canoe", "atlas", "ladder")
PLACES = ("Lisbon", "Tartu", "Osaka", "Quito", "Leeds", "Accra", "Perth", "Graz", "Pune", "Cork")
CHAT = "a long chat"
TENTH = 10


def sentences(size):
    pick = random.Random(0).choice
    return [
        f"I {pick(VERBS)} a {pick(THINGS)} in {pick(PLACES)} for {100 + number} euros."
        for number in range(size)
    ]


@cache
def filler():
    return Filler(sentences(20))


def imported(person, namespace, size):
    """As after an export was read back: one source, and one time. Returns the import."""
    job = Import.objects.create(
        namespace=person.namespace, name="export.json", status="done", layer=namespace.layer
    )
    source = job.sources.create(
        namespace=person.namespace, external_id=f"import:{job.pk}", channel="import", status="done"
    )
    memories = _fill(namespace, [source] * size)
    Arrival.objects.bulk_create(Arrival(job=job, memory=memory, made=True) for memory in memories)
    ImportRow.objects.bulk_create(
        ImportRow(job=job, memory=memory, key=memory.fingerprint, outcome="stored")
        for memory in memories
    )
    return job


def chatted(person, size):
    """Two memories from each turn of CHAT."""
    namespace = person.namespace
    turns = Source.objects.bulk_create(
        Source(namespace=namespace, external_id=uuid.uuid4().hex, chat_id=CHAT, status="done")
        for _ in range(size // 2)
    )
    _fill(namespace, [turn for turn in turns for _ in range(2)])


def unread(person, size):
    """Turns of imported chats that say other things. Paused, so that later work leaves them."""
    job = Import.objects.create(namespace=person.namespace, format="chats", status="paused")
    Source.objects.bulk_create(
        Source(
            namespace=person.namespace,
            external_id=uuid.uuid4().hex,
            channel="import",
            imported_by=job,
            chat_id=str(number // TENTH),
            messages=[{"role": "user", "content": text.replace("euros", "pounds")}],
        )
        for number, text in enumerate(sentences(size))
    )


def _fill(namespace, sources):
    filler().fill(namespace, len(sources))
    numbered = Concat("content", Value(" Receipt "), "id", output_field=TextField())
    namespace.memories.update(content=numbered, tags=["things", "travel"], version=2)
    memories = list(namespace.memories.order_by("pk"))
    revisions = _revise(memories)
    evidence = _quote(memories, sources)
    _link(namespace, memories)
    Decision.objects.bulk_create(
        Decision(namespace=namespace, source=source, memory=memory, nearest=other, outcome="stored")
        for memory, other, source in zip(memories, reversed(memories), sources, strict=True)
    )
    if namespace.is_personal:
        _list_as_changes(namespace, revisions, evidence)
    return memories


def _revise(memories):
    """Returns the first revision of each."""
    revisions = Revision.objects.bulk_create(
        Revision(
            memory=memory, version=version, action=action, content=memory.content, status="active"
        )
        for version, action in ((1, "created"), (2, "confirmed"))
        for memory in memories
    )
    return revisions[: len(memories)]


def _quote(memories, sources):
    """Each two were said in one breath."""
    at = timezone.now() - timedelta(days=1)
    return Evidence.objects.bulk_create(
        Evidence(
            memory=memory,
            source=source,
            channel=source.channel,
            quote=f"{memories[number & ~1].content} {memories[number | 1].content}",
            at=at,
        )
        for number, (memory, source) in enumerate(zip(memories, sources, strict=True))
    )


def _link(namespace, memories):
    """Each is related to another, and one in ten has replaced its neighbour."""
    Link.objects.bulk_create(
        Link(namespace=namespace, origin=memory, target=memories[number - 3])
        for number, memory in enumerate(memories)
    )
    pairs = list(zip(memories[::TENTH], memories[1::TENTH], strict=True))
    Link.objects.bulk_create(
        Link(namespace=namespace, origin=new, target=old, kind="replaces", descent="superseded")
        for new, old in pairs
    )
    replaced = [old.pk for _, old in pairs]
    Memory.objects.filter(pk__in=replaced).update(status="replaced")
    Revision.objects.filter(memory__in=replaced, version=2).update(status="replaced")


def _list_as_changes(namespace, revisions, evidence):
    changes = [
        Change(namespace=namespace, action="added", memory=row.memory, evidence=row)
        for row in evidence
    ]
    for change in changes[::TENTH]:
        change.own_quote = f"That is over, so drop what I said about order {uuid.uuid4()}."
    Change.objects.bulk_create(changes)
    Effect.objects.bulk_create(
        Effect(change=change, memory=change.memory, after=revision, settings_after={})
        for change, revision in zip(changes, revisions, strict=True)
    )
