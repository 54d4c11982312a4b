from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0014_yearly_events"),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="stays_ordinary",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text=(
                    "Never offered as an instruction: its owner said no, or a model saved it."
                ),
            ),
        ),
    ]
