"""Ten times the memories take hardly more queries, and about ten times the calls."""

import cProfile
import pstats

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.language import needles
from tests.benchmarks import growth


def effort(work):
    profile = cProfile.Profile()
    with CaptureQueriesContext(connection) as queries:
        profile.runcall(work)
    calls = pstats.Stats(profile).stats.items()
    ours = sum(count for (path, *_), (count, *_) in calls if "/memories/" in path)
    return len(queries), ours


@pytest.mark.parametrize(
    ("prepare", "size"),
    [
        (growth.forget_beside_unread_chats, 4),
        (growth.forget_a_chat, 10),
        (growth.undo_an_import, 10),
        (growth.trash_in_a_team, 10),
        (growth.restore, 10),
        (growth.empty_the_trash, 10),
        (growth.wipe_a_team, 10),
        (growth.remove_a_document, 10),
    ],
)
def test_the_effort_grows_no_faster_than_the_work(db, monkeypatch, prepare, size):
    monkeypatch.setattr(needles, "FEW", 0)
    few_queries, few_calls = effort(prepare(size))
    queries, calls = effort(prepare(10 * size))
    assert queries <= few_queries + 5
    assert calls <= 12 * few_calls
