import pgvector.django.halfvec
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0010_track_records"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="event_from",
            field=models.DateField(
                editable=False,
                help_text="The first day of what it tells of, if it has one.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="event_until",
            field=models.DateField(editable=False, help_text="The last day of that.", null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="facet",
            field=models.CharField(
                db_default="",
                default="",
                editable=False,
                help_text="Its part of a profile, if any.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="facet_rank",
            field=models.FloatField(
                db_default=0,
                default=0,
                editable=False,
                help_text="The higher, the sooner the profile takes it.",
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="in_profile",
            field=models.BooleanField(
                blank=True,
                help_text="In the owner's profile, or kept out. Unset: chosen automatically.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="recall_embedder",
            field=models.CharField(
                db_default="",
                default="",
                editable=False,
                help_text="Identifies the model that recalls it. Blank until it is indexed.",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="recall_embedding",
            field=pgvector.django.halfvec.HalfVectorField(
                editable=False,
                help_text="Unset while one model both compares and recalls.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="namespace",
            name="profile",
            field=models.BooleanField(
                db_default=True, default=True, help_text="Send my profile with every message."
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["recall_embedder"], name="memory_recall_embedder"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["namespace", "recall_embedder"], name="memory_recall_space"),
        ),
        # With two vectors a row passes 2 kB, and Postgres would move one out of it, where every
        # search would have to fetch it apart.
        migrations.RunSQL(
            "ALTER TABLE memories_memory SET (toast_tuple_target = 4080)",
            "ALTER TABLE memories_memory RESET (toast_tuple_target)",
        ),
    ]
