from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0012_endpoints"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("kind", "instruction"), ("status", "active")),
                fields=["namespace", "-last_said_at", "id"],
                name="memory_instructions",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("in_profile", True), ("status", "active")),
                fields=["namespace", "-last_said_at", "id"],
                name="memory_put_in_profile",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("facet__gt", ""), ("status", "active")),
                fields=["namespace", "facet", "-facet_rank", "-last_said_at", "id"],
                name="memory_facets",
            ),
        ),
    ]
