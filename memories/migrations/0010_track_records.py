import django.utils.timezone
from django.db import migrations, models
from django.db.migrations.state import StateApps


def show_more(apps: StateApps, schema_editor: object) -> None:
    """Unless the admin has chosen otherwise."""
    sites = apps.get_model("memories", "SiteSettings").objects
    untouched = sites.filter(shown_memories=5, shown_distance=0.75)
    untouched.update(shown_memories=8, shown_distance=0.85)


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0009_speakers_offset"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrackRecord",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("model", models.CharField(blank=True, max_length=255)),
                ("answers", models.FloatField(default=0)),
                ("slips", models.FloatField(default=0)),
                ("used_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("trial_started_at", models.DateTimeField(null=True)),
                ("verdict", models.TextField(blank=True)),
            ],
        ),
        migrations.AlterField(
            model_name="sitesettings",
            name="shown_distance",
            field=models.FloatField(
                default=0.85, help_text="The cosine distance within which they must lie."
            ),
        ),
        migrations.AlterField(
            model_name="sitesettings",
            name="shown_memories",
            field=models.PositiveSmallIntegerField(
                default=8,
                help_text="How many similar memories the LLM sees, so that it can update them.",
            ),
        ),
        migrations.RunPython(show_more, migrations.RunPython.noop),
    ]
