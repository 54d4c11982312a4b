from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0015_stays_ordinary"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="previewed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It was started from its preview, and not as soon as it was sent.",
            ),
        ),
    ]
