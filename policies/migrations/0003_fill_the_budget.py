from django.db import migrations
from django.db.migrations.state import StateApps

OLD_DEFAULTS = {"personal": 3, "public": 5}
NEW_DEFAULT = 30


def recall_more(apps: StateApps, schema_editor: object) -> None:
    """Unless someone has chosen the number, in the profile or in the one that it is a copy of."""
    profiles = apps.get_model("policies", "PolicyProfile").objects
    changes = apps.get_model("policies", "PolicyChange").objects
    latest_actions = {}
    for change in changes.filter(after__has_key="recall_k").order_by("pk"):
        latest_actions[change.profile_id] = change.action
    chosen = [pk for pk, action in latest_actions.items() if action not in ("reset", "undone")]
    for layer, default in OLD_DEFAULTS.items():
        untouched = profiles.filter(layer=layer, recall_k=default).exclude(pk__in=chosen)
        untouched.exclude(copy_of__in=chosen, copy_of__recall_k=default).update(
            recall_k=NEW_DEFAULT
        )


class Migration(migrations.Migration):
    dependencies = [
        ("policies", "0002_instructions"),
    ]

    operations = [
        migrations.RunPython(recall_more, migrations.RunPython.noop),
    ]
