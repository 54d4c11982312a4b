from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        post_migrate.connect(create_fixed_rows, sender=self)


def create_fixed_rows(**kwargs: Any) -> None:
    """The rows that every installation has."""
    from django.contrib.auth.management import create_permissions
    from django.contrib.auth.models import Group, Permission

    from memories.models import Namespace, SiteSettings
    from policies.models import Layer, default_profile

    default_profile(Layer.PERSONAL)
    default_profile(Layer.TEAM)
    public_policy = default_profile(Layer.PUBLIC)
    Namespace.objects.get_or_create(layer=Layer.PUBLIC, defaults={"policy": public_policy})
    SiteSettings.objects.get_or_create()
    # This app's turn may come before Django has made its permissions.
    create_permissions(kwargs["app_config"], verbosity=0)
    moderators, created = Group.objects.get_or_create(name="Moderators")
    if created:
        moderate = Permission.objects.get(content_type__app_label="memories", codename="moderate")
        moderators.permissions.add(moderate)
