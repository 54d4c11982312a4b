"""Release 1's data, restored and migrated by today's code. v1/README.md says what it holds."""

import base64
import json
from pathlib import Path

import pytest
from django.conf import global_settings
from django.test import Client
from kombu import serialization

from memories.imports import running
from memories.models import Endpoint, Memory
from memoryhub.accounts.models import User
from memoryhub.celery import app
from tests.releases.kept import (
    import_called,
    on_any_processor,
    restored_for_a_module,
    without_new_fields,
)
from tests.support import importing
from tests.support.curation import keep
from tests.support.dump import everything
from tests.support.people import Person

pytestmark = pytest.mark.django_db

V1 = Path(__file__).parent / "v1"
NAMES = ["mira", "jonas", "noor"]
KEYS = {"mira": "mh_mira-example", "jonas": "mh_chat-example", "noor": "mh_noor-example"}

SHOES = {"My shoe size is 38.", "My shoe size is 39."}
# Release 1 recalled both sides of these, and had dropped the question between them.
DESKS = {"My desk is on floor 2.", "My desk is on floor 5."}
DENTISTS = {"My dentist is Dr Aho.", "My dentist is Dr Costa."}


@pytest.fixture(scope="module", autouse=True)
def restored(django_db_setup, django_db_blocker):
    """Once for all tests here, each of which rolls back to this point."""
    with restored_for_a_module(V1 / "backup.zip", django_db_blocker):
        yield


def person_called(name):
    """With the key that release 1 gave them, or their service."""
    user = User.objects.filter(external_id=name).first() or User.objects.get(username=name)
    return Person(user, KEYS[name])


@pytest.fixture
def mira():
    return person_called("mira")


def kept(path, object_hook=None):
    return json.loads((V1 / path).read_text(), object_hook=object_hook)


def id_of(content):
    return str(Memory.objects.get(content=content, namespace__layer="personal").pk)


def pair_of(question):
    return {side["content"] for side in (question["memory"], question["other"]) if side}


def conflicts(person):
    questions = person.call("get", "reviews")["results"]
    return [pair_of(question) for question in questions if question["kind"] == "conflict"]


def is_reopened(row):
    """Whether a listed row is a question that release 1 had lost, or the link that goes with it."""
    if row.get("kind") == "conflict":
        return pair_of(row) in (DESKS, DENTISTS)
    if row.get("kind") == "conflicts":
        return {row["origin"], row["target"]} == set(map(id_of, DENTISTS))
    return False


def without_reopened(reply):
    if "count" not in reply:
        return reply
    rows = [row for row in reply["results"] if not is_reopened(row)]
    dropped = len(reply["results"]) - len(rows)
    return reply | {"results": rows, "count": reply["count"] - dropped}


def comparable(export):
    """An export promises no order among a memory's links."""
    del export["exported_at"]
    for memory in export["memories"]:
        links = [link | {"origin": memory["id"]} for link in memory["links"]]
        links.sort(key=lambda link: (link["target"], link["kind"]))
        memory["links"] = [link for link in links if not is_reopened(link)]
    return export


@pytest.mark.parametrize("name", NAMES)
def test_the_api_gives_every_value_as_before(name):
    person = person_called(name)
    for route, before in kept(f"replies/{name}.json", on_any_processor).items():
        now = without_reopened(person.call("get", route))
        assert without_new_fields(now, before) == before, route


@pytest.mark.parametrize(
    ("name", "layer", "file"),
    [*((name, "personal", name) for name in NAMES), ("noor", "public", "public")],
)
def test_an_export_gives_every_value_as_before(name, layer, file):
    before = comparable(kept(f"exports/{file}.json"))
    now = comparable(json.loads(importing.exported(person_called(name), layer=layer)))
    assert without_new_fields(now, before) == before


def test_the_spreadsheet_is_as_before(mira):
    assert importing.exported(mira, format="csv") == (V1 / "exports/mira.csv").read_bytes()


def test_a_lost_conflict_question_is_open_again(mira):
    assert sorted(map(sorted, conflicts(mira))) == sorted(map(sorted, [SHOES, DESKS, DENTISTS]))


def test_passwords_and_keys_still_hold(settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    settings.SECRET_KEY = "not-a-secret"
    signed_in = Client().post("/signin", {"username": "mira", "password": "correct horse"})
    assert signed_in.status_code == 302
    Person(User.objects.get(username="mira"), "mh_revoked-example").call("get", "keys", status=401)
    assert Endpoint.objects.get(namespace=person_called("jonas").namespace).key == "example-llm-key"


@pytest.mark.parametrize("name", NAMES)
def test_every_page_opens(name):
    person = person_called(name)
    paths = ["/", "/review", "/review/skipped", "/settings", "/import", "/public/suggestions"]
    paths += ["/public", "/policies", "/preview"]
    if name == "noor":
        paths += ["/moderation", "/moderation/reports", "/moderation/audit"]
    for route, reply in kept(f"replies/{name}.json").items():
        if route.startswith("memories?layer=personal"):
            paths.append(route.replace("memories?", "/?"))
        if route.startswith("memories?"):
            paths += [f"/memories/{memory['id']}" for memory in reply["results"]]
        if route == "imports":
            paths += [f"/import/{job['id']}" for job in reply["results"]]
        if route == "moderation/candidates":
            paths += [f"/moderation/{memory['id']}" for memory in reply["results"]]
    for memory in kept(f"exports/{name}.json")["memories"]:
        paths += [f"/memories/{memory['id']}/{page}" for page in ("edit", "links", "suggest")]

    statuses = {path: person.browser.get(path, follow=True).status_code for path in paths}
    assert statuses == dict.fromkeys(paths, 200)


def test_recall_finds_what_holds_and_nothing_else(mira):
    home = mira.recalled("Do I live in Tartu, Porto or Ghent?", k=10)
    assert "User lives in Ghent." in home
    assert not {"User lives in Tartu.", "User lives in Porto."} & set(home)
    assert "I lead the design team at Heron Cycles." in home  # It is pinned.
    assert "The canteen closes at three on Fridays." in mira.recalled(
        "When does the canteen close?", layers=["public"]
    )

    tablets, question = "I take tablets for my thyroid.", "Which tablets do I take?"
    assert tablets not in mira.recalled(question)
    assert tablets in mira.recalled(question, model="local-llama")

    jonas = person_called("jonas")
    thesis, question = "User's thesis is about peat bogs.", "What is my thesis about?"
    assert thesis not in jonas.recalled(question)
    assert thesis in jonas.recalled(question, scopes=["folder:thesis"])


def test_a_forgotten_chat_stays_forgotten(mira):
    turn = mira.say("Remember that I own a red canoe.", id="turn-13", chat_id="forgotten-chat")
    assert turn["status"] == "forgotten"
    assert not Memory.objects.filter(content__contains="canoe").exists()


def deliver(message):
    """Reads a message as a worker does, and runs its task here."""
    app.loader.import_default_modules()
    body = base64.b64decode(message["body"])
    args, kwargs, _ = serialization.loads(
        body, message["content-type"], message["content-encoding"]
    )
    return app.tasks[message["headers"]["task"]].apply(args, kwargs, throw=True)


def test_queued_messages_finish_the_import_and_the_turn(mira, monkeypatch):
    monkeypatch.setattr(running, "SLICE_SECONDS", 3600)  # No worker would take up the rest.
    before = set(mira.contents())
    states = [deliver(message).state for message in kept("celery-messages.json")]
    assert states == ["SUCCESS"] * 7

    half = import_called(mira, "half.txt")
    assert (half["status"], half["stored"], half["rejected"]) == ("done", 5, 0)
    assert set(mira.contents()) - before == {
        "I vote by post.",
        "I knit socks in winter.",
        "My first car was a Saab.",
        "I row on Sundays.",
    }


def test_the_preview_can_be_started_and_the_failed_turn_retried(mira):
    preview = mira.call("post", f"imports/{import_called(mira, 'preview.txt')['id']}/start")
    [failed] = mira.call("get", "sources/failed")["results"]
    mira.call("post", failed["status_url"].partition("/api/v1/")[2] + "/retry")
    importing.work()
    assert mira.status(preview)["stored"] == 2
    assert mira.status(failed)["status"] == "done"
    assert {"I like crosswords.", "My mother's birthday is on 4 May."} <= set(mira.contents())


@pytest.mark.parametrize("name", NAMES)
def test_a_personal_export_imports_whole(name, owner):
    file = (V1 / f"exports/{name}.json").read_bytes()
    report = importing.bring(owner, file, "export.json")
    assert (report["status"], report["left_out"]) == ("done", [])
    before = importing.comparable(file)
    now = importing.comparable(importing.exported(owner))
    assert without_new_fields(now, before) == before


def test_the_public_export_and_the_spreadsheet_import_whole():
    admin = Person(User.objects.get(username="admin"))
    admin.call("post", "wipe", {"layer": "public", "confirm": True})
    for file, layer in (("public.json", "public"), ("mira.csv", "personal")):
        report = importing.bring(admin, (V1 / "exports" / file).read_bytes(), file, layer=layer)
        assert (report["status"], report["rejected"]) == ("done", 0)
    assert len(admin.contents(layer="public")) == 4
    assert "User lives in Ghent." in admin.contents()


def unmerge(person, content):
    """The parts that came back."""
    parts = person.call("post", f"memories/{id_of(content)}/unmerge")["parts"]
    assert content in person.contents(status="trashed")
    assert {part["status"] for part in parts} == {"active"}
    return {part["content"] for part in parts}


def test_merges_can_be_undone(mira):
    cello = "I play the cello in an orchestra that meets on Thursdays."
    assert unmerge(mira, cello) == {"User plays the cello.", "My orchestra meets on Thursdays."}
    assert unmerge(mira, "User's dog Pepper is a whippet.") == {"User has a dog called Pepper."}

    outer = "I drink black coffee from the Saturday market, and none after noon."
    parts = ["I drink my coffee black.", "I buy my beans at the Saturday market."]
    inner = " ".join(parts)
    assert unmerge(mira, outer) == {inner, "I take no caffeine after noon."}
    assert unmerge(mira, inner) == set(parts)

    imported = "I grow tomatoes on my allotment by the canal."
    parts = {"I grow tomatoes.", "My allotment is by the canal."}
    assert unmerge(person_called("noor"), imported) == parts


def test_erasing_a_former_part_takes_a_trashed_merge_but_not_a_restored_one(mira):
    former_parts = [id_of("My sister is called Liis."), id_of("User rides a green touring bike.")]
    mira.call("post", "forget", {"memory_ids": former_parts})
    export = importing.exported(mira).decode()
    assert "Liis" not in export
    assert "I ride a green touring bike" not in export
    assert {
        "User's niece studies geology.",
        "My commute takes twenty minutes.",
        "I commute for twenty minutes on a green touring bike.",
    } <= set(mira.contents())


def test_undoing_an_import_leaves_the_row_that_a_later_one_held_too(mira):
    before = set(mira.contents())
    only_in_the_first = {"I was born in Viljandi.", "My favourite author is Tove Jansson."}
    importing.undo(mira, import_called(mira, "notes.txt"))
    assert before - set(mira.contents()) == only_in_the_first

    importing.undo(mira, import_called(mira, "more-notes.txt"))
    in_the_second = {"I prefer window seats.", "I speak Estonian at home."}
    assert before - set(mira.contents()) == only_in_the_first | in_the_second


def test_imports_of_a_chat_of_an_export_and_half_of_a_file_can_be_undone(mira):
    before = set(mira.contents())
    for name in ("chats.json", "half.txt"):
        importing.undo(mira, import_called(mira, name))
    brought = {"User is afraid of heights.", "I bake rye bread.", "My flat has a balcony."}
    assert before - set(mira.contents()) == brought

    noor = person_called("noor")
    importing.undo(noor, import_called(noor, "my-export.json"))
    assert json.loads(importing.exported(noor))["memories"] == []


def test_erasing_words_that_release_1_took_for_a_repeat_reaches_that_source(mira):
    [reworded] = keep(mira, "I have a sesame allergy")
    mira.call("post", "forget", {"memory_ids": [reworded.pk]})
    assert "I have a sesame allergy" not in everything()


def test_a_merge_of_release_1_says_into_what():
    parts = Memory.objects.exclude(merged_into=None)
    assert parts
    for part in parts:
        assert part.revisions.filter(action="merged")[0].merged_into.memory == part.merged_into
