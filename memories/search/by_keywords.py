"""Finds memories with no vector for the request, while the embeddings endpoint is away."""

from collections.abc import Sequence

from memories.models import rows
from memories.search import finding, indexing
from memories.search.finding import COLUMNS, KEYWORDS, PINS, RARITY, TELLING_HITS, Hit, Reach

STATEMENT = f"""
    WITH hit AS ({finding.hits_with("id")}), pin AS ({PINS}), candidate AS (
        SELECT id, {RARITY} AS rarity FROM {TELLING_HITS}
        UNION ALL SELECT id, 0 FROM pin
        UNION ALL (
            SELECT id, 0 FROM memories_memory WHERE {{visible}} ORDER BY at DESC LIMIT {{newest}}
        )
    )
    SELECT {COLUMNS}, keywords FROM (
        SELECT id, {KEYWORDS} AS keywords FROM candidate GROUP BY id
    ) scored JOIN memories_memory memory USING (id)
    ORDER BY id IN (SELECT id FROM pin) DESC, keywords DESC, at DESC, id
    LIMIT {{limit}} + (SELECT count(*) FROM pin)
"""


def find(reach: Reach, keywords: Sequence[str], limit: int) -> list[Hit]:
    """The pinned memories, then the best. What falls in a period needs no word in common."""
    visible, parameters = reach.sql()
    newest = 0
    if reach.events_in or reach.said_in:
        newest = limit
    statement = STATEMENT.format(visible=visible, limit=int(limit), newest=int(newest))
    parameters["terms"] = rows.array(indexing.terms(reach.namespace.pk, keywords))
    hits = []
    for row in rows.fetch_prepared(statement, parameters):
        memory = COLUMNS.take(row)
        memory.namespace = reach.namespace
        [shared_words] = row
        hits.append(Hit(memory, None, shared_words))
    return hits
