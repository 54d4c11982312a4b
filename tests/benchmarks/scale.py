"""Fills the store with a million memories.

The filler's vectors are real ones with noise; its rows skip the gate.
"""

import uuid
from statistics import mean, median

import numpy as np
from django.db import connection
from django.utils import timezone
from pydantic_core import to_json
from tqdm import tqdm

from memories.access import Caller
from memories.language import embedder
from memories.models import Memory, Namespace
from memories.recall import recollection
from memories.search import indexing, vector_index
from memoryhub.accounts.models import Service
from tests.benchmarks.clients import HttpPerson
from tests.benchmarks.speed import as_the_filter, seconds

NOISE = 0.04  # For each dimension. It leaves a cosine of about 0.8 to the real vector.
FIXED = {
    "kind": "fact",
    "status": "active",
    "pinned": False,
    "local_only": False,
    "hand_edited": False,
    "version": 1,
}
BLANK = {"title": "", "scope": "", "reason": "", "tags": "{}"}
VECTORS = ("embedding", "recall_embedding")
COPIED = (
    *("content", "embedder", "recall_embedder", "facet", "facet_rank"),
    *("event_from", "event_until", "event_yearly"),
)


class Filler:
    def __init__(self, texts, noise=NOISE):
        self.noise = noise
        namespace = Namespace(pk=0, layer="personal")
        self.seeds = [Memory(content=text, namespace=namespace) for text in texts]
        indexing.prepare(self.seeds)
        self.keywords = [indexing.keywords(seed) for seed in self.seeds]
        self.random = np.random.default_rng(0)

    def fill(self, namespace, size):
        picks = self.random.integers(len(self.seeds), size=size)
        terms = {
            pick: str(set(indexing.terms(namespace.pk, self.keywords[pick]))) for pick in set(picks)
        }
        now = timezone.now().isoformat()
        same = FIXED | BLANK | {"namespace_id": namespace.pk}
        same |= {"at": now, "created_at": now, "updated_at": now, "last_said_at": now}
        columns = ", ".join(["id", "fingerprint", "terms", *VECTORS, *COPIED, *same])
        vectors = [self._noisy(name, picks) for name in VECTORS]
        statement = f"COPY memories_memory ({columns}) FROM STDIN"
        with connection.cursor() as cursor, cursor.copy(statement) as copy:
            for pick, *noisy in zip(picks, *vectors, strict=True):
                key = uuid.uuid4()
                copied = [getattr(self.seeds[pick], name) for name in COPIED]
                copy.write_row([key, key.hex, terms[pick], *noisy, *copied, *same.values()])

    def _noisy(self, name, picks):
        real = np.array([getattr(self.seeds[pick], name) for pick in picks])
        vectors = embedder.unit(real + self.random.normal(0, self.noise, real.shape))
        return [to_json(vector).decode() for vector in vectors.round(4).tolist()]


def person(name):
    return Service.objects.get().person(name)


def grow(texts, people, each, large):
    filler = Filler(texts)
    with connection.cursor() as cursor:
        # Or the worker would build an index of its own accord, and deadlock with those below.
        cursor.execute("SELECT pg_advisory_lock(hashtextextended('vector index', 0))")
    with connection.schema_editor() as editor:
        # Building it afterwards is many times quicker.
        [terms] = [index for index in Memory._meta.indexes if index.name == "memory_terms"]
        editor.remove_index(Memory, terms)
    for number in tqdm(range(people), "Filling", unit=" people", disable=None):
        filler.fill(Caller(person(f"filler {number}")).personal, each)
    filler.fill(Caller(person("large")).personal, large)
    filler.fill(Namespace.objects.public(), large)
    with connection.schema_editor() as editor:
        editor.add_index(Memory, terms)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE memories_memory")
        vector_index.maintain()
        cursor.execute("SELECT pg_advisory_unlock_all()")


def p50(server, names, queries):
    """Of a recall from both layers, with the people taking turns."""
    people = [HttpPerson(server, name) for name in names]
    return median(
        seconds(as_the_filter, people[n % len(people)], query) for n, query in enumerate(queries)
    )


def agreement(name, layer, queries):
    """The share of an exact search's top 5 that the indexed search finds."""

    def tops():
        caller = Caller(person(name))
        return [
            {match.memory for match in recollection.recall(caller, q, layers=[layer], k=5).matches}
            for q in queries
        ]

    indexed = tops()
    with connection.cursor() as cursor:
        cursor.execute("SET enable_indexscan = off; DISCARD PLANS")
        exact = tops()
        cursor.execute("RESET enable_indexscan; DISCARD PLANS")
    return mean(
        memory in found for found, truth in zip(indexed, exact, strict=True) for memory in truth
    )
