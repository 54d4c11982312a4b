import pytest
from django.db import connection, transaction
from psycopg import sql

from memories.language import embedder
from memories.search import common_terms, indexing, reembed, vector_index
from tests.benchmarks.scale import Filler

TEAS = [
    "assam",
    "sencha",
    "oolong",
    "rooibos",
    "darjeeling",
    "matcha",
    "chai",
    "jasmine",
    "mint",
    "lapsang",
]


def indexes():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indexname FROM pg_indexes WHERE starts_with(indexname, %s)",
            [vector_index.PREFIX],
        )
        return [name for [name] in cursor.fetchall()]


@pytest.mark.django_db(transaction=True)
def test_only_a_large_namespace_is_indexed_and_a_small_one_loses_nothing_by_it(owner, outsider):
    facts = [f"I drink {tea} tea at {hour} o'clock" for hour, tea in enumerate(TEAS, 1)]
    Filler(facts).fill(outsider.namespace, 5000)
    owner.add_all([{"content": text} for text in facts])
    vector_index.maintain()

    for_comparing, for_recall = sorted(indexes())
    assert for_comparing.startswith(f"{vector_index.PREFIX}{outsider.namespace.pk}_")
    assert for_recall.startswith(f"{vector_index.PREFIX}{outsider.namespace.pk}_recall_")
    assert sorted(owner.recalled("which tea do I drink?", k=10)) == sorted(facts)
    with transaction.atomic(), connection.cursor() as cursor:
        assert len(outsider.recalled("which tea do I drink?", k=10)) == 10
        cursor.execute("SELECT pg_stat_get_xact_numscans(%s::regclass)", [for_recall])
        assert cursor.fetchone() == (1,)

    outsider.call("post", "wipe", {"layer": "personal", "confirm": True})
    vector_index.maintain()
    assert indexes() == []


@pytest.mark.django_db(transaction=True)
def test_an_earlier_releases_index_is_rebuilt_once_without_the_trash(owner, monkeypatch):
    def definitions():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT oid, pg_get_indexdef(oid) FROM pg_class WHERE starts_with(relname, %s)",
                [vector_index.PREFIX],
            )
            return dict(cursor.fetchall())

    monkeypatch.setattr(vector_index, "LARGE", 2)
    tea, *_ = owner.add_all([{"content": f"I own {n} tins of {tea}"} for n, tea in enumerate(TEAS)])
    with monkeypatch.context() as earlier:
        whole = vector_index.CREATE.as_string().removesuffix(" AND status <> 'trashed'")
        earlier.setattr(vector_index, "CREATE", sql.SQL(whole))
        vector_index.maintain()
    assert ["trashed" in text for text in definitions().values()] == [False, False]

    vector_index.maintain()
    rebuilt = definitions()
    assert ["trashed" in text for text in rebuilt.values()] == [True, True]
    vector_index.maintain()
    assert definitions() == rebuilt

    owner.call("delete", f"memories/{tea}")
    assert owner.contents(q=f"my {TEAS[0]} tins", status="trashed") == [
        f"I own 0 tins of {TEAS[0]}"
    ]
    owner.call("post", "wipe", {"layer": "personal", "confirm": True})
    vector_index.maintain()
    assert indexes() == []


@pytest.mark.django_db(transaction=True)
def test_leaving_out_a_large_namespaces_common_terms_changes_nothing(owner, monkeypatch):
    monkeypatch.setattr(vector_index, "LARGE", 4)
    monkeypatch.setattr(common_terms, "KEPT_SECONDS", 10**9)
    Filler(["I drink tea"]).fill(owner.namespace, 300)
    owner.add("My tea comes from Zomba")
    vector_index.maintain()
    first = owner.recall("my tea from Zomba?")["memories"]
    assert common_terms.of(owner.namespace.pk) == set(indexing.terms(owner.namespace.pk, ["tea"]))
    assert owner.recall("my tea from Zomba?")["memories"] == first
    assert first[0]["keywords"] > 0


@pytest.mark.django_db(transaction=True)
def test_recalls_vectors_get_an_index_once_a_large_namespace_has_them(owner, monkeypatch):
    monkeypatch.setattr(vector_index, "LARGE", 4)
    owner.add_all([{"content": f"I drink {tea} at {hour}"} for hour, tea in enumerate(TEAS, 1)])
    owner.namespace.memories.update(recall_embedder="", recall_embedding=None)
    vector_index.maintain()
    [for_comparing] = indexes()

    reembed.catch_up()
    [for_recall] = set(indexes()) - {for_comparing}
    [vector] = embedder.for_recall().queries(["tea"])
    with connection.cursor() as cursor:
        cursor.execute("SET enable_sort = off")
        cursor.execute(
            "EXPLAIN SELECT id FROM memories_memory WHERE namespace_id = %s "
            "AND recall_embedder = %s AND status IN ('active', 'paused') "
            "ORDER BY recall_embedding::halfvec(384) <#> %s::halfvec(384) LIMIT 3",
            [owner.namespace.pk, embedder.recall_id(), str(vector.tolist())],
        )
        plan = str(cursor.fetchall())
        cursor.execute("RESET enable_sort")
    assert for_recall in plan

    owner.call("post", "wipe", {"layer": "personal", "confirm": True})
    vector_index.maintain()
    assert indexes() == []
