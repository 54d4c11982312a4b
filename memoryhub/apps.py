from django.apps import AppConfig
from django.contrib.admin import apps as admin
from django.db.backends.signals import connection_created

from memoryhub.postgres import tuning


class MemoryHubConfig(AppConfig):
    name = "memoryhub"
    verbose_name = "MemoryHub"

    def ready(self) -> None:
        # Importing the Celery app binds every shared task to it.
        from memoryhub import celery  # noqa: F401

        connection_created.connect(tuning.apply)


class AdminConfig(admin.AdminConfig):
    default = False
    default_site = "memoryhub.admin_site.Site"
