import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0028_true_histories"),
    ]

    operations = [
        migrations.RenameField(model_name="import", old_name="zone", new_name="time_zone"),
        migrations.RenameModel(old_name="LostSuggestion", new_name="ErasedSuggestion"),
        migrations.AlterField(
            model_name="erasedsuggestion",
            name="namespace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="erased_suggestions",
                to="memories.namespace",
            ),
        ),
    ]
