"""Fills in, from the histories, what the first schema left to be inferred."""

import hashlib
import unicodedata
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

# A replaces link is a merge's if its target stood as merged when the link was made.
DESCENT = """
    WITH replacement AS (
        SELECT link.id, link.origin_id, target.merged_into_id,
            (
                SELECT status FROM memories_revision
                WHERE memory_id = target.id AND created_at <= link.created_at
                ORDER BY version DESC LIMIT 1
            ) AS status_then,
            (
                SELECT min(created_at) FROM memories_revision
                WHERE memory_id = target.id AND created_at > link.created_at AND status <> 'merged'
            ) AS undone_at
        FROM memories_link link JOIN memories_memory target ON target.id = link.target_id
        WHERE link.kind = 'replaces'
    )
    UPDATE memories_link link SET descent = CASE
        WHEN merged_into_id = link.origin_id THEN 'merged'
        WHEN status_then IS DISTINCT FROM 'merged' THEN 'superseded'
        WHEN EXISTS (
            SELECT FROM memories_revision
            WHERE memory_id = link.origin_id AND created_at > undone_at AND status <> 'trashed'
        ) THEN 'separate'
        ELSE 'unmerged'
    END
    FROM replacement WHERE replacement.id = link.id
"""

# An inherited quote is a copy of one that a part, or a part's part, has as its own.
PARTS = """
    WITH RECURSIVE lineage AS (
        SELECT origin_id AS whole_id, target_id AS part_id FROM memories_link
        WHERE descent IN ('merged', 'unmerged', 'separate')
        UNION
        SELECT whole_id, target_id FROM lineage JOIN memories_link ON origin_id = part_id
        WHERE descent IN ('merged', 'unmerged', 'separate')
    )
    UPDATE memories_evidence inherited SET part_id = own.memory_id
    FROM lineage JOIN memories_evidence own ON own.memory_id = lineage.part_id
    WHERE inherited.inherited AND NOT own.inherited AND inherited.memory_id = lineage.whole_id
    AND (inherited.source_id, inherited.quote, inherited.at)
        IS NOT DISTINCT FROM (own.source_id, own.quote, own.at)
"""

# A memory's first source is left out: `at` stands for it, and may have been corrected.
LAST_SAID = """
    UPDATE memories_memory memory SET last_said_at = greatest(
        CASE WHEN memory.at <= memory.updated_at THEN memory.at ELSE memory.created_at END,
        (
            SELECT max(least(repeat.at, source.created_at)) FROM memories_evidence repeat
            LEFT JOIN memories_source source ON source.id = repeat.source_id
            WHERE repeat.memory_id = memory.id AND repeat.at <= now()
            AND repeat.id > (SELECT min(id) FROM memories_evidence WHERE memory_id = memory.id)
        ),
        (
            SELECT max(edit.created_at) FROM memories_revision edit
            JOIN memories_revision before
                ON before.memory_id = edit.memory_id AND before.version = edit.version - 1
            WHERE edit.memory_id = memory.id AND edit.content <> before.content
        )
    )
"""

HELD_UNTIL = """
    UPDATE memories_memory memory SET held_until = CASE status
        WHEN 'expired' THEN expires_at
        ELSE coalesce(
            (
                SELECT min(least(successor.at, link.created_at)) FROM memories_link link
                JOIN memories_memory successor ON successor.id = link.origin_id
                WHERE link.target_id = memory.id AND link.descent = 'superseded'
                AND successor.at >= memory.last_said_at
            ),
            updated_at
        )
    END
    WHERE status IN ('expired', 'replaced')
"""

# The rows of a file name their memories. A chat's memories are found through its turns.
ARRIVALS = """
    INSERT INTO memories_arrival (job_id, memory_id, made, changes)
    SELECT job_id, memory_id, bool_or(made), '{}' FROM (
        SELECT job_id, memory_id, outcome <> 'duplicate' AS made FROM memories_importrow
        WHERE memory_id IS NOT NULL
        UNION ALL
        SELECT source.imported_by_id, memory_id, NOT EXISTS (
            SELECT FROM memories_evidence earlier
            WHERE earlier.memory_id = evidence.memory_id AND earlier.id < evidence.id
        )
        FROM memories_evidence evidence JOIN memories_source source ON source.id = source_id
        WHERE source.imported_by_id IS NOT NULL AND source.chat_id <> '' AND NOT inherited
    ) brought
    GROUP BY job_id, memory_id
"""

# A conflict lost its question whenever either side changed status. Where a side has been replaced
# since, the question passes to what stands in its place.
LOST_QUESTIONS = """
    WITH RECURSIVE heir AS (
        SELECT id AS memory_id, id AS heir_id FROM memories_memory
        WHERE id IN (
            SELECT unnest(ARRAY[origin_id, target_id]) FROM memories_link WHERE kind = 'conflicts'
        )
        UNION
        SELECT memory_id, origin_id FROM heir JOIN memories_link ON target_id = heir_id
        WHERE descent IN ('superseded', 'merged')
    ), pair AS (
        SELECT DISTINCT ON (least(one.id, other.id), greatest(one.id, other.id))
            link.namespace_id, one.id AS one_id, other.id AS other_id,
            one.last_said_at >= other.last_said_at AS one_is_newer,
            (one.id, other.id) = (link.origin_id, link.target_id) AS is_linked
        FROM memories_link link
        JOIN heir of_origin ON of_origin.memory_id = link.origin_id
        JOIN heir of_target ON of_target.memory_id = link.target_id
        JOIN memories_memory one ON one.id = of_origin.heir_id
        JOIN memories_memory other ON other.id = of_target.heir_id
        WHERE link.kind = 'conflicts' AND link.automatic AND one.id <> other.id
        AND one.status IN ('active', 'paused') AND other.status IN ('active', 'paused')
        ORDER BY least(one.id, other.id), greatest(one.id, other.id), is_linked DESC
    )
    INSERT INTO memories_review
        (namespace_id, kind, memory_id, other_id, note, created_at, set_aside)
    SELECT namespace_id, 'conflict',
        CASE WHEN one_is_newer THEN one_id ELSE other_id END,
        CASE WHEN one_is_newer THEN other_id ELSE one_id END,
        '', now(), false
    FROM pair WHERE NOT EXISTS (
        SELECT FROM memories_review asked
        WHERE asked.kind = 'conflict' AND (asked.closed_at IS NULL OR NOT is_linked)
        AND (asked.memory_id, asked.other_id)
            IN ((pair.one_id, pair.other_id), (pair.other_id, pair.one_id))
    )
"""

# A question that has just passed to an heir needs its link, or it would be lost again.
HEIRS_LINKS = """
    INSERT INTO memories_link
        (namespace_id, origin_id, target_id, kind, automatic, created_at, descent, proposal)
    SELECT namespace_id, memory_id, other_id, 'conflicts', true, now(), '', ''
    FROM memories_review asked WHERE asked.created_at = now() AND NOT EXISTS (
        SELECT FROM memories_link link WHERE link.kind = 'conflicts'
        AND (origin_id, target_id) IN ((memory_id, other_id), (other_id, memory_id))
    )
"""

STATEMENTS = (DESCENT, PARTS, LAST_SAID, HELD_UNTIL, ARRIVALS, LOST_QUESTIONS, HEIRS_LINKS)


def fingerprint_repeats(apps: Any, schema_editor: object) -> None:
    """A later source's quote may be the words of a repeat, which erasing them has to find."""
    evidence = apps.get_model("memories", "Evidence").objects
    earlier = evidence.filter(memory=OuterRef("memory"), pk__lt=OuterRef("pk"))
    repeats = evidence.filter(Exists(earlier)).exclude(quote="")
    for pk, quote, own in repeats.values_list("pk", "quote", "memory__fingerprint").iterator():
        plain = " ".join(unicodedata.normalize("NFC", quote).casefold().split()).rstrip(".!。")
        fingerprint = hashlib.blake2b(plain.encode(), digest_size=16).hexdigest()
        if fingerprint != own:
            evidence.filter(pk=pk).update(fingerprint=fingerprint)


class Migration(migrations.Migration):
    dependencies = [("memories", "0002_ancestry")]

    operations = [
        *(migrations.RunSQL(statement, migrations.RunSQL.noop) for statement in STATEMENTS),
        migrations.RunPython(fingerprint_repeats, migrations.RunPython.noop),
    ]
