"""Every later version must restore the backup that version 1 made, so that file is never remade.

It holds the demo's invented data. The secret key is given as a variable, which keeps it out of the
file, and the demo's random passwords are thrown away:

    export MEMORYHUB_DATA_DIR=$(mktemp -d) MEMORYHUB_SECRET_KEY=not-a-secret
    .venv/bin/python manage.py demo > /dev/null
    .venv/bin/python manage.py backup tests/memoryhub/backups/v1.zip
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.db import transaction

from memories.curate import editing, merge
from memories.models import Memory
from memoryhub import environment
from memoryhub.accounts.models import User
from memoryhub.postgres import archive
from tests.support.backups import restore
from tests.support.curation import erase
from tests.support.people import Person

V1 = Path(__file__).parent / "backups" / "v1.zip"


def altered(path, **members):
    with ZipFile(V1) as original, ZipFile(path, "w") as copy:
        kept = {name: original.read(name) for name in original.namelist()}
        for name, content in (kept | members).items():
            copy.writestr(name, content)
    return path


def test_the_backup_of_version_1_comes_back_whole(db):
    restore(V1)
    person, colleague, moderator = (
        Person(User.objects.get(username=name))
        for name in ("demo", "demo-colleague", "demo-moderator")
    )
    with ZipFile(V1) as kept:
        assert Memory.objects.count() == len(kept.read("memories_memory.tsv").splitlines()) - 1
        assert "secret_key" not in kept.namelist()

    assert "I live in Ghent." in person.recalled("Where do I live?")
    assert "I live in Tartu." in person.contents(status="replaced")
    assert colleague.recalled("Where do I live?", layers=["personal"]) == []
    assert colleague.contents(layer="public")
    assert moderator.contents(layer="public", status="pending")
    assert person.call("get", "sources/failed")["results"]

    allergy = Memory.objects.get(content="I'm allergic to sesame.")
    assert allergy.pinned
    assert "tahini" in person.memory(allergy.pk)["sources"][0]["quote"]
    job = Memory.objects.get(content__startswith="I lead product design")
    assert (
        editing.restore_revision(person.caller, job.pk, 1).content
        == "I'm a product designer at Heron Cycles."
    )
    dog = Memory.objects.get(content__startswith="My dog Pepper is a whippet")
    assert "My dog is called Pepper." in [
        part.content for part in merge.unmerge(person.caller, dog.pk)
    ]

    assert person.add("I live in Ghent.")["outcome"] == "duplicate"
    assert Person.named("newcomer").add("I keep bees")["outcome"] == "stored"


def test_no_new_row_takes_the_id_of_one_that_was_erased_before_the_backup(
    transactional_db, owner, outsider, moderator, tmp_path
):
    part = owner.add("Boats float.", "public")["id"]
    whole = moderator.add("Boats float.", "public")["id"]
    erase(moderator, whole)
    with ZipFile(tmp_path / "backup.zip", "w") as backup:
        archive.write(backup)
    with transaction.atomic():
        restore(tmp_path / "backup.zip", "--replace")
        outsider.add("I keep wombats.")
        page = moderator.browser.get(f"/memories/{part}").text
        assert "wombats" not in page
        assert "Into one that is now erased" in page
        transaction.set_rollback(True)


def test_a_database_in_use_is_replaced_only_when_asked(owner):
    with pytest.raises(CommandError, match="--replace"):
        restore(V1)
    restore(V1, "--replace")
    assert not User.objects.filter(username="owner").exists()


def test_a_file_that_cannot_be_restored_changes_nothing(owner, tmp_path):
    owner.add("I keep bees")
    (tmp_path / "cut.zip").write_bytes(V1.read_bytes()[:-500])
    (tmp_path / "rotten.zip").write_bytes(
        altered(tmp_path / "plain.zip").read_bytes().replace(b"Ghent", b"Ghant")
    )
    ZipFile(tmp_path / "other.zip", "w").close()
    altered(
        tmp_path / "newer.zip", **{"migrations.json": json.dumps([["memories", "9999_future"]])}
    )
    for name, cause in {
        "missing": "No such file",
        "cut": "damaged",
        "rotten": "damaged",
        "other": "not a backup",
        "newer": "newer MemoryHub",
    }.items():
        with pytest.raises(CommandError, match=cause):
            restore(tmp_path / f"{name}.zip", "--replace")
        assert owner.contents() == ["I keep bees"]


@pytest.mark.parametrize(("given", "warned"), [("", False), ("theirs", False), ("another", True)])
def test_a_secret_key_that_differs_from_the_backups_is_pointed_out(
    db, tmp_path, monkeypatch, capsys, given, warned
):
    monkeypatch.setattr(environment, "SECRET_KEY_PATH", tmp_path / "secret_key")
    monkeypatch.setenv("MEMORYHUB_SECRET_KEY", given)
    restore(altered(tmp_path / "backup.zip", secret_key="theirs"))
    assert ("another secret key" in capsys.readouterr().err) == warned
