from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0006_recent_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="model_options",
            field=models.JSONField(blank=True, default=dict),
        ),
    ]
