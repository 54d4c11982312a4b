from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from memories.models import SiteSettings


def test_the_migrations_describe_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert capsys.readouterr().out == "No changes detected\n"


@pytest.mark.parametrize(
    ("before", "after"), [((5, 0.75), (8, 0.85)), ((3, 0.75), (3, 0.75)), ((5, 0.6), (5, 0.6))]
)
def test_the_llm_is_shown_more_memories_unless_the_admin_has_chosen(db, before, after):
    chosen = dict(zip(["shown_memories", "shown_distance"], before, strict=True))
    SiteSettings.objects.update_or_create(pk=1, defaults=chosen)
    import_module("memories.migrations.0010_track_records").show_more(apps, None)
    assert SiteSettings.objects.values_list(*chosen).get() == after
