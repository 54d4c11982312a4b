"""The rows that wait for a worker: chats, memories, or both in one import."""

from importlib import import_module

import pytest
from django.db import connection

from memories.imports import running
from memories.imports.entry import Entry
from memories.imports.exports.archive import Item
from memories.imports.rows import row_of
from memories.models import Import, ImportRow
from tests.support import importing

pytestmark = pytest.mark.django_db

CHATS = [importing.chat("Remember that I keep bees.", "Noted.", "Remember that I row.")]


def test_chats_that_waited_through_an_upgrade_are_described_like_new_ones(owner):
    job = importing.send(owner, [*CHATS, {"chat": {}}], "chats.json")
    described = ImportRow.objects.filter(outcome="").values("is_chat", *running.TURN_FIELDS)
    [expected] = described.all()
    assert len(expected["turn_times"]) == 2
    ImportRow.objects.update(is_chat=False, turn_ids=[], turn_times=[], turn_models=[])

    with connection.cursor() as cursor:
        cursor.execute(import_module("memories.migrations.0023_chat_rows").DESCRIBE_CHATS)
        cursor.execute(import_module("memories.migrations.0024_paces").NAME_MODELS)

    assert list(described.all()) == [expected]
    importing.work()
    assert owner.status(job)["stored"] == 2


def test_an_import_may_hold_both_chats_and_memories(owner):
    job = importing.send(owner, CHATS, "chats.json")
    entry = Entry("Memory 1", Item(content="I play the oboe."))
    row_of(Import.objects.get(), entry, whole=False).save()

    importing.work()

    assert owner.status(job)["stored"] == 3
    assert not ImportRow.objects.exclude(turn_ids=[], turn_times=[]).exists()
