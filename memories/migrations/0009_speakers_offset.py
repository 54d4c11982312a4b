from django.db import migrations, models

# Where one transaction spans several migrations, a table with checks pending can't be altered.
RUN_PENDING_CHECKS = ("SET CONSTRAINTS ALL IMMEDIATE", "SET CONSTRAINTS ALL DEFERRED")

# Zero is also what a source holds when its offset was not known.
FROM_THE_LATEST_TURN = """
    UPDATE memories_memory memory SET utc_offset = latest.utc_offset FROM (
        SELECT DISTINCT ON (memory_id) memory_id, source.utc_offset
        FROM memories_evidence evidence JOIN memories_source source ON source.id = source_id
        ORDER BY memory_id, evidence.at DESC
    ) latest
    WHERE latest.memory_id = memory.id AND latest.utc_offset <> interval '0'
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_new_topics")]

    operations = [
        migrations.RunSQL(RUN_PENDING_CHECKS, migrations.RunSQL.noop),
        migrations.AddField(
            model_name="memory",
            name="utc_offset",
            field=models.DurationField(
                editable=False,
                help_text="The speaker's, when it was last said, if known.",
                null=True,
            ),
        ),
        migrations.RunSQL(FROM_THE_LATEST_TURN, migrations.RunSQL.noop),
    ]
