import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("memories", "0016_previewed_imports"),
        ("policies", "0004_teams"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_moderator", models.BooleanField(default=False, verbose_name="moderator")),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("memories.namespace",),
        ),
        migrations.RemoveConstraint(
            model_name="namespace",
            name="only_personal_namespaces_have_an_owner",
        ),
        migrations.AddField(
            model_name="auditentry",
            name="team",
            field=models.ForeignKey(
                blank=True,
                help_text="Unset in the public layer.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.namespace",
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="team",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="imports_into",
                to="memories.namespace",
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="section",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                editable=False,
                help_text=(
                    "Of a document's passage: the document's title, then the headings above it."
                ),
                max_length=300,
            ),
        ),
        migrations.AddField(
            model_name="namespace",
            name="approval",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Members' entries wait for the team's moderators.",
            ),
        ),
        migrations.AddField(
            model_name="namespace",
            name="closed_at",
            field=models.DateTimeField(
                editable=False,
                help_text="When its group was deleted. Nobody reads it since.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="namespace",
            name="external_id",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=255, verbose_name="team id"
            ),
        ),
        migrations.AddField(
            model_name="namespace",
            name="name",
            field=models.CharField(blank=True, db_default="", default="", max_length=255),
        ),
        migrations.AddField(
            model_name="namespace",
            name="service",
            field=models.ForeignKey(
                blank=True,
                help_text="Whose group the team follows. Unset for one that is kept by hand.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="teams",
                to="accounts.service",
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="layer",
            field=models.CharField(
                choices=[("personal", "Personal"), ("public", "Public"), ("team", "Team")],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="memory",
            name="author",
            field=models.ForeignKey(
                blank=True,
                help_text="Who wrote or suggested a shared memory.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="namespace",
            name="layer",
            field=models.CharField(
                choices=[("personal", "Personal"), ("public", "Public"), ("team", "Team")],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="namespace",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("layer__in", ["public", "team"]), ("owner", None)),
                    models.Q(("layer", "personal"), ("owner__isnull", False)),
                    _connector="OR",
                ),
                name="only_personal_namespaces_have_an_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="namespace",
            constraint=models.CheckConstraint(
                condition=models.Q(("layer", "team"), ("external_id", ""), _connector="XOR"),
                name="only_teams_have_an_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="namespace",
            constraint=models.UniqueConstraint(
                condition=models.Q(("layer", "team")),
                fields=("service", "external_id"),
                name="one_team_per_service_id",
                nulls_distinct=False,
                violation_error_message="Another team has this id.",
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="person",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to="memories.namespace",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("person", "team"), name="one_membership"),
        ),
    ]
