"""Release 1's data and cache, before and after the model for recall has come."""

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from memories.language import embedder, loading
from memories.models import Memory
from memories.search import reembed
from memoryhub import doctor
from memoryhub.postgres import schema
from policies.models import PolicyProfile
from tests.releases.test_release_1 import mira, restored  # noqa: F401
from tests.support.caches import as_release_1_left_it, bring_model_for_recall

pytestmark = pytest.mark.django_db

ANSWERS = {
    "Which city is my home?": "User lives in Ghent.",
    "What breed is my dog?": "User's dog Pepper is a whippet.",
}
PINNED = ["I lead the design team at Heron Cycles."]
NEW = ["My home is in Ghent.", "Pepper is my whippet.", "I collect stamps."]


@pytest.fixture
def download(settings, tmp_path):
    """Leaves the cache without the model for recall, and gives a function that brings it."""
    source = settings.CACHE_DIR
    settings.CACHE_DIR = as_release_1_left_it(tmp_path)
    return lambda: bring_model_for_recall(source, tmp_path)


def assert_recalls(person):
    for question, answer in ANSWERS.items():
        assert answer in person.recalled(question)


def test_recall_works_at_every_stage(mira, download):  # noqa: F811
    assert loading.models_suffice()
    assert not loading.models_are_fetched()
    assert_recalls(mira)
    assert mira.add("I am allergic to cashews")["outcome"] == "stored"

    reembed.catch_up()
    assert not Memory.objects.exclude(recall_embedding=None).exists()
    assert "Recall will be better with" in doctor.models()
    assert_recalls(mira)

    download()
    assert loading.models_are_fetched()
    embedder.recall_arrival().wait()
    assert reembed.outdated().count() == Memory.objects.count()
    assert_recalls(mira)

    call_command("reembed")
    assert not Memory.objects.filter(recall_embedding=None).exists()
    assert "Recall will be better with" not in doctor.models()
    assert_recalls(mira)


def test_a_machine_without_the_model_leaves_anothers_vectors_alone(settings, tmp_path):
    reembed.catch_up()
    settings.CACHE_DIR = as_release_1_left_it(tmp_path)
    assert not embedder.recall_is_ready()
    assert reembed.catch_up() == 0


def test_a_database_that_a_newer_version_has_upgraded_is_refused():
    recorder = MigrationRecorder(connection)
    recorder.record_applied("a_library_no_longer_used", "0001_initial")
    assert "Postgres" in doctor.database()
    recorder.record_applied("memories", "9999_from_the_future")
    for start in (schema.migrate, doctor.database):
        with pytest.raises(CommandError, match="A newer MemoryHub has upgraded this database"):
            start()


def test_tuned_thresholds_keep_their_meaning(mira):  # noqa: F811
    def outcomes():
        with transaction.atomic():
            added = [mira.add(text) for text in NEW]
            transaction.set_rollback(True)
        return [(result["outcome"], result["reason"]) for result in added]

    policy = mira.namespace.policy
    PolicyProfile.objects.filter(pk=policy.in_force.pk).update(
        dedup_threshold=0.8, recall_floor=0.3
    )
    before = outcomes()
    assert_recalls(mira)
    assert mira.recalled("Explain how a transistor works") == PINNED

    reembed.catch_up()
    assert outcomes() == before
    assert_recalls(mira)
    assert mira.recalled("Explain how a transistor works") == PINNED
