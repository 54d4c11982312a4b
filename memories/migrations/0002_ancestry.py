import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Arrival",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "made",
                    models.BooleanField(
                        default=False, help_text="Otherwise the memory was here before."
                    ),
                ),
                (
                    "changes",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="What it did to such a memory: [old, new] by field.",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seconding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.TextField()),
                ("title", models.CharField(blank=True, max_length=200)),
                ("kind", models.CharField(max_length=20)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=50),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                ("local_only", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("chat", "Chat"),
                            ("api", "API"),
                            ("page", "Page"),
                            ("import", "Import"),
                            ("agent", "Agent"),
                        ],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="evidence",
            name="fingerprint",
            field=models.CharField(
                blank=True,
                editable=False,
                help_text=(
                    "Of a repeat in other words, so that erasing those words finds this quote."
                ),
                max_length=32,
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="part",
            field=models.ForeignKey(
                blank=True,
                help_text=(
                    "The memory that it was first said of, if inherited. It is erased with that."
                ),
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.memory",
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="repeated_turns",
            field=models.ManyToManyField(
                blank=True,
                help_text="Those of its turns that an earlier import had brought.",
                related_name="repeated_by",
                to="memories.source",
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="descent",
            field=models.CharField(
                blank=True,
                choices=[
                    ("superseded", "Superseded"),
                    ("merged", "Merged"),
                    ("unmerged", "Unmerged"),
                    ("separate", "Separate"),
                ],
                editable=False,
                help_text=(
                    "Of a replaces link: whether the origin superseded it, or was merged from it."
                ),
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="proposal",
            field=models.CharField(
                blank=True,
                choices=[
                    ("superseded", "Superseded"),
                    ("merged", "Merged"),
                    ("unmerged", "Unmerged"),
                    ("separate", "Separate"),
                ],
                editable=False,
                help_text=(
                    "Of a conflict: what its origin, which waits, will do to the target if kept."
                ),
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="held_until",
            field=models.DateTimeField(
                editable=False, help_text="When it was replaced, or ended.", null=True
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="last_said_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now,
                editable=False,
                help_text=(
                    "When it was last said or edited. Never in the future, whatever `at` claims."
                ),
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="set_aside",
            field=models.BooleanField(
                default=False, help_text="Closed unanswered, until its memory comes back."
            ),
        ),
        migrations.AddIndex(
            model_name="evidence",
            index=models.Index(
                condition=models.Q(("fingerprint", ""), _negated=True),
                fields=["fingerprint"],
                name="evidence_rewording",
            ),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind", "replaces"), ("descent", ""), _connector="OR"),
                name="only_replacing_has_a_descent",
            ),
        ),
        migrations.AddField(
            model_name="arrival",
            name="job",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="arrivals",
                to="memories.import",
            ),
        ),
        migrations.AddField(
            model_name="arrival",
            name="memory",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="arrivals",
                to="memories.memory",
            ),
        ),
        migrations.AddField(
            model_name="seconding",
            name="author",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="seconding",
            name="memory",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="secondings",
                to="memories.memory",
            ),
        ),
        migrations.AddField(
            model_name="seconding",
            name="source",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.source",
            ),
        ),
        migrations.AddField(
            model_name="seconding",
            name="suggested_from",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.memory",
            ),
        ),
        migrations.AddConstraint(
            model_name="arrival",
            constraint=models.UniqueConstraint(
                fields=("job", "memory"), name="one_arrival_per_import"
            ),
        ),
        migrations.AddConstraint(
            model_name="seconding",
            constraint=models.UniqueConstraint(
                fields=("memory", "author"), name="one_seconding_per_person"
            ),
        ),
    ]
