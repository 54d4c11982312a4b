import hashlib

from django.conf import settings
from django.db import migrations, models
from django.db.migrations.state import StateApps


def digest(model: str) -> str:
    return hashlib.sha256(model.encode()).hexdigest()[:16]


def add_widths_to_ids(apps: StateApps, schema_editor: object) -> None:
    """An endpoint's model is now known by its width too. Its vectors need not be made again."""
    memories = apps.get_model("memories", "Memory").objects
    model = f"endpoint:{settings.EMBEDDER}"
    dimensions = models.Func(
        "embedding", function="vector_dims", output_field=models.IntegerField()
    )
    theirs = memories.filter(embedder=digest(model)).annotate(width=dimensions)
    for width in set(theirs.values_list("width", flat=True)):
        theirs.filter(width=width).update(embedder=digest(f"{model}:{width}"))


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0011_briefing"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="stalled_at",
            field=models.DateTimeField(
                editable=False, help_text="Since when it has waited for the embedder.", null=True
            ),
        ),
        migrations.RunPython(add_widths_to_ids, migrations.RunPython.noop),
    ]
