from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection


def restore(*arguments):
    """Runs the `restore` command inside a test's transaction."""
    connection.check_constraints()  # A table with checks still pending can't be dropped.
    try:
        call_command("restore", *arguments)
    finally:
        ContentType.objects.clear_cache()
