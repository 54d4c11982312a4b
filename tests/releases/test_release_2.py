"""Release 2's data, restored and migrated by today's code. v2/README.md says what it holds."""

import json
from datetime import datetime
from pathlib import Path

import pytest
import time_machine
from django.conf import global_settings
from django.test import Client

from memories.curate import teams
from memories.models import Team
from memoryhub.accounts.models import User
from tests.releases.kept import (
    import_called,
    on_any_processor,
    restored_for_a_module,
    without_new_fields,
)
from tests.support import changes, documents, importing, people
from tests.support.people import Person

pytestmark = pytest.mark.django_db

V2 = Path(__file__).parent / "v2"
KEYS = {"ines": "mh_chat-example", "tomas": "mh_chat-example", "noor": "mh_noor-example"}
SUPPORT = {"layer": "team", "team": "support"}
EXPORTS = [
    ("ines", "ines", {}),
    ("noor", "public", {"layer": "public"}),
    ("noor", "support", SUPPORT),
]


@pytest.fixture(scope="module", autouse=True)
def restored(django_db_setup, django_db_blocker):
    """On the day that it was made, since recent changes and the panel's records don't last."""
    made_at = datetime.fromisoformat(kept("exports/support.json")["exported_at"])
    with restored_for_a_module(V2 / "backup.zip", django_db_blocker), time_machine.travel(made_at):
        yield


def kept(path, object_hook=None):
    return json.loads((V2 / path).read_text(encoding="utf-8"), object_hook=object_hook)


def person_called(name):
    user = User.objects.filter(external_id=name).first() or User.objects.get(username=name)
    return Person(user, KEYS[name])


@pytest.mark.parametrize("name", KEYS)
def test_the_api_gives_every_value_as_before(name):
    person = person_called(name)
    for route, before in kept(f"replies/{name}.json", on_any_processor).items():
        assert without_new_fields(person.call("get", route), before) == before, route


@pytest.mark.parametrize(("name", "file", "layer"), EXPORTS)
def test_an_export_gives_every_value_as_before(name, file, layer):
    before = importing.comparable((V2 / f"exports/{file}.json").read_bytes())
    now = importing.comparable(importing.exported(person_called(name), **layer))
    assert without_new_fields(now, before) == before


def test_the_spreadsheet_is_as_before():
    exported = importing.exported(person_called("ines"), format="csv")
    assert exported == (V2 / "exports/ines.csv").read_bytes()


def test_a_personal_export_imports_whole(owner):
    file = (V2 / "exports/ines.json").read_bytes()
    report = importing.bring(owner, file, "export.json")
    assert (report["status"], report["left_out"]) == ("done", [])
    before = importing.comparable(file)
    now = importing.comparable(importing.exported(owner))
    assert without_new_fields(now, before) == before


@pytest.mark.parametrize(("file", "layer"), [export[1:] for export in EXPORTS[1:]])
def test_a_shared_export_imports_with_its_documents(file, layer):
    admin = Person(User.objects.get(username="admin")).join(Team.objects.get(name="Support"))

    def held():
        listed = admin.call("get", "documents", layer)["results"]
        return sorted(admin.contents(**layer)), [document["path"] for document in listed]

    before = held()
    admin.call("post", "wipe", layer | {"confirm": True})
    assert held() == ([], [])
    importing.bring(admin, (V2 / f"exports/{file}.json").read_bytes(), "export.json", **layer)
    assert held() == before


def test_a_password_and_a_single_sign_on_still_hold(settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    signed_in = Client().post("/signin", {"username": "noor", "password": "correct horse"})
    assert signed_in.status_code == 302
    assert User.objects.get(identities__subject="noor-1").username == "noor"


@pytest.mark.parametrize("name", KEYS)
def test_every_page_opens(name):
    person = person_called(name)
    paths = ["/", "/about", "/changes", "/review", "/settings", "/teams", "/documents"]
    for team in person.caller.teams:
        paths += [f"/teams/{team.pk}", f"/teams/{team.pk}/suggestions"]
        if name == "noor":
            paths += [f"/teams/{team.pk}/audit", f"/teams/{team.pk}/moderation"]
    for route, reply in kept(f"replies/{name}.json").items():
        for listing, page in (("memories?", "memories"), ("documents?", "documents")):
            if route.startswith(listing):
                paths += [f"/{page}/{row['id']}" for row in reply["results"]]
        if route == "imports":
            paths += [f"/import/{job['id']}" for job in reply["results"]]

    statuses = {path: person.browser.get(path).status_code for path in paths}
    assert statuses == dict.fromkeys(paths, 200)


def test_the_model_is_briefed_from_every_layer():
    ines = person_called("ines")
    standing = ines.briefing("Hello")["pinned_context"]
    for text in ("metric units", "Ines Varga", "old maps", "sesame"):
        assert text in standing
    assert "Riga" in ines.briefing("What do I have on in March 2031?")["context"]
    assert "five working days" in ines.briefing("When are refunds paid?")["context"]
    assert "28 days" in ines.briefing("How much paid holiday do employees get?")["context"]
    assert "old shop" not in ines.briefing("When did the old shop close?")["context"]


def test_a_closed_team_can_be_opened_again():
    admin = Person(User.objects.get(username="admin"))
    gone = Team.objects.get(name="Gone")
    teams.reopen(admin.caller, gone, by_hand=True)
    admin.join(gone)
    assert "The old shop closed at six." in admin.recalled("When did the old shop close?")


def test_a_change_can_be_undone_and_the_panel_knows_what_an_answer_was_given():
    ines = person_called("ines")
    [moving] = changes.listed(ines, action="replaced")
    changes.undo(ines, moving)
    assert {"I live in Tartu.", "I live in Porto."} & set(ines.contents()) == {"I live in Tartu."}

    panel = ines.call("post", "openwebui/panel", {"answer_id": "a1", "source_id": "unknown"})
    assert "I keep my kayak in the garage." in json.dumps(panel)


def test_a_topic_is_still_not_learnt():
    ines = person_called("ines")
    ines.say("Remember that I owe the bank 40,000 euros on my mortgage.")
    assert not any("mortgage" in text for text in ines.contents())


def test_an_update_of_a_document_keeps_the_passage_that_was_edited_by_hand():
    noor = person_called("noor")
    documents.bring(noor, documents.FIRST)
    passages = documents.by_heading(noor)
    assert "25 days" in passages["Holidays"]["content"]
    assert "before nine" in passages["Sickness"]["content"]


def test_the_queued_turn_and_the_paused_import_finish():
    tomas = person_called("tomas")
    people.work()
    assert len(tomas.contents()) == 2
    tomas.call("post", f"imports/{import_called(tomas, 'chats.json')['id']}/start")
    importing.work()
    told = {"I keep bees.", "I play the oboe.", "I was born in Turku.", "I row on Sundays."}
    assert set(tomas.contents()) == told


def test_an_upload_that_waited_asks_for_its_file_again():
    """A backup leaves such files out."""
    importing.work()
    report = import_called(person_called("noor"), "later.txt")
    assert report["status"] == "failed"
    assert "restored from a backup" in report["error"]
