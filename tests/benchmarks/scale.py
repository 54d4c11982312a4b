"""Fills the store with a million memories.

The filler's vectors are real ones with noise; its rows skip the gate.
"""

import uuid
from statistics import mean, median

import numpy as np
from django.db import connection
from django.utils import timezone
from tqdm import tqdm

from memories.access import Caller
from memories.language import embedder
from memories.models import Memory, Namespace
from memories.recall import recollection
from memories.search import indexing, vector_index
from memoryhub.accounts.models import Service
from tests.benchmarks.clients import HttpPerson
from tests.benchmarks.speed import seconds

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


class Filler:
    def __init__(self, texts):
        self.seeds = [Memory(content=text, namespace_id=0) for text in texts]
        self.vectors = embedder.current().documents(texts)
        self.keywords = [indexing.keywords(seed) for seed in self.seeds]
        self.random = np.random.default_rng(0)

    def fill(self, namespace, size):
        picks = self.random.integers(len(self.seeds), size=size)
        vectors = embedder.unit(
            self.vectors[picks] + self.random.normal(0, NOISE, (size, self.vectors.shape[1]))
        )
        terms = {
            pick: str(set(indexing.terms(namespace.pk, self.keywords[pick]))) for pick in set(picks)
        }
        now = timezone.now().isoformat()
        same = FIXED | BLANK | {"namespace_id": namespace.pk, "embedder": embedder.current_id()}
        same |= {"at": now, "created_at": now, "updated_at": now, "last_said_at": now}
        columns = ", ".join(["id", "fingerprint", "content", "terms", "embedding", *same])
        statement = f"COPY memories_memory ({columns}) FROM STDIN"
        with connection.cursor() as cursor, cursor.copy(statement) as copy:
            for pick, vector in zip(picks, vectors.round(4).tolist(), strict=True):
                key = uuid.uuid4()
                copy.write_row(
                    [
                        key,
                        key.hex,
                        self.seeds[pick].content,
                        terms[pick],
                        str(vector),
                        *same.values(),
                    ]
                )


def person(name):
    return Service.objects.get().person(name)


def grow(texts, people, each, large):
    filler = Filler(texts)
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
        # The worker may be building an index of its own accord.
        cursor.execute("SELECT pg_advisory_lock(hashtextextended('vector index', 0))")
        vector_index.maintain()
        cursor.execute("SELECT pg_advisory_unlock_all()")


def p50(server, names, queries):
    """Of a recall from both layers, with the people taking turns."""
    people = [HttpPerson(server, name) for name in names]
    return median(seconds(people[n % len(people)].recall, query) for n, query in enumerate(queries))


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
        cursor.execute("SET enable_indexscan = off")
        exact = tops()
        cursor.execute("RESET enable_indexscan")
    return mean(
        memory in found for found, truth in zip(indexed, exact, strict=True) for memory in truth
    )
