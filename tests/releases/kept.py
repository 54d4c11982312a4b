"""What the tests of each release's kept files share."""

from contextlib import contextmanager

import pytest
from django.contrib.contenttypes.models import ContentType

from tests.support import site
from tests.support.backups import restore


@contextmanager
def restored_for_a_module(backup, blocker):
    with site.for_a_module(blocker):
        restore(backup)
        yield
    ContentType.objects.clear_cache()


def on_any_processor(row):
    """A similarity varies with the processor, and may come from a stored 16-bit vector."""
    if "similarity" in row:
        row["similarity"] = pytest.approx(row["similarity"], abs=1e-4)
    return row


def without_new_fields(now, before):
    """`now`, less the fields that `before` lacks, at any depth. No item of a list is dropped."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {name: without_new_fields(now[name], before[name]) for name in before if name in now}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return [without_new_fields(*pair) for pair in zip(now, before, strict=True)]
    return now


def import_called(person, name):
    [job] = [job for job in person.call("get", "imports")["results"] if job["name"] == name]
    return job
