from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

KIND = "instruction"


def allow_instructions(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """In the history too, or undoing an earlier change to the kinds would take it away again."""
    profiles = apps.get_model("policies", "PolicyProfile").objects.filter(layer="personal")
    for profile in profiles.exclude(allowed_kinds__contains=[KIND]):
        profile.allowed_kinds.append(KIND)
        profile.save(update_fields=["allowed_kinds"])
    changes = apps.get_model("policies", "PolicyChange").objects.filter(profile__layer="personal")
    for change in changes.filter(after__has_key="allowed_kinds"):
        for values in (change.before, change.after):
            if KIND not in values.get("allowed_kinds", [KIND]):
                values["allowed_kinds"].append(KIND)
        change.save(update_fields=["before", "after"])


class Migration(migrations.Migration):
    dependencies = [("policies", "0001_initial")]

    operations = [migrations.RunPython(allow_instructions, migrations.RunPython.noop)]
