"""Release 1 left a deleted person's acts with no actor, as if they were MemoryHub's."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

# MemoryHub does these by itself, or a service does them in nobody's name.
NEED_NO_PERSON = (
    "created",
    "confirmed",
    "expired",
    "unmerged",
    "took over limits",
    "import undone",
)


def name_deleted_accounts(apps: Any, schema_editor: Any) -> None:
    audit_entries = apps.get_model("memories", "AuditEntry").objects
    entries = audit_entries.filter(actor=None).exclude(action__in=NEED_NO_PERSON)
    policy_changes = apps.get_model("policies", "PolicyChange").objects.filter(actor=None)
    if not entries.exists() and not policy_changes.exists():
        return
    stand_in, _ = apps.get_model("accounts", "User").objects.get_or_create(
        username="a deleted account", defaults={"password": "!", "is_active": False}
    )
    audited = entries.filter(memory=OuterRef("memory"), action=OuterRef("action"))
    revisions = apps.get_model("memories", "Revision").objects.filter(Exists(audited), actor=None)
    for rows in (revisions, entries, policy_changes):
        rows.update(actor=stand_in)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_single_sign_on"),
        ("memories", "0028_true_histories"),
        ("policies", "0004_teams"),
    ]

    operations = [
        migrations.AlterModelManagers(name="user", managers=[]),
        migrations.RunPython(name_deleted_accounts, migrations.RunPython.noop),
    ]
