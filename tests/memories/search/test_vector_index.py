import pytest
from django.db import connection

from memories.search import vector_index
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

    [name] = indexes()
    assert name.startswith(f"{vector_index.PREFIX}{outsider.namespace.pk}_")
    assert sorted(owner.recalled("which tea do I drink?", k=10)) == sorted(facts)
    assert len(outsider.recalled("which tea do I drink?", k=10)) == 10

    outsider.call("post", "wipe", {"layer": "personal", "confirm": True})
    vector_index.maintain()
    assert indexes() == []
