from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from memories import limits, tasks
from memories.curate import merge
from memories.imports import running
from memories.models import Import, Source
from memories.store import gate
from tests.support import dump
from tests.support.importing import bring, chat, exported, send, undo, work
from tests.support.llm import fact, facts

HOBBIES = "I play the oboe\nI keep bees\nMy sister lives in Ghent"


@pytest.fixture
def row_by_row(monkeypatch):
    """Makes a slice of work a single row."""
    monkeypatch.setattr(running, "BATCH", 1)
    monkeypatch.setattr(running, "SLICE_SECONDS", 0)


def test_rows_go_through_the_gate_with_their_dates_and_each_one_left_out_is_explained(owner):
    known = owner.add("I like otters")["id"]
    sheet = (
        "content,kind,tags,date\nI am a ferry pilot,job,work,2021-05-04\n"
        "Otters are an animal I like,,animals,\n"
        "My wifi password is hunter2222,,,\nI ski,,,someday\n"
    )
    report = bring(owner, sheet, "sheet.csv")
    assert (report["status"], report["total"], report["done"], report["stored"]) == (
        "done",
        4,
        4,
        1,
    )
    left_out = {row["place"]: row for row in report["left_out"]}
    assert (left_out["Line 3"]["outcome"], left_out["Line 3"]["id"]) == ("duplicate", known)
    assert "secret" in left_out["Line 4"]["reason"]
    assert "date" in left_out["Line 5"]["reason"]
    [pilot] = owner.recall("what's my job?", k=1)["memories"]
    assert (pilot["at"][:10], pilot["kind"], pilot["tags"]) == (
        "2021-05-04",
        "fact",
        ["work", "job"],
    )


def test_a_preview_writes_no_memory_and_holds_no_secret(owner):
    job = bring(owner, "My database is postgres://tova:not-a-real-pw@db.example/app", preview=True)
    [row] = owner.call("get", f"imports/{job['id']}/rows")["results"]
    assert (job["status"], owner.contents()) == ("preview", [])
    assert "not-a-real-pw" not in dump.everything()
    owner.call("post", f"imports/{job['id']}/start", status=202)
    work()
    assert owner.contents() == [row["waiting"]["content"]]


def test_an_abandoned_preview_is_dropped(owner):
    send(owner, HOBBIES, preview=True)
    Import.objects.update(created_at=timezone.now() - timedelta(days=2))
    tasks.keep_up()
    assert "oboe" not in dump.everything()


def test_a_repeat_adds_only_what_is_new_and_undoes_no_correction(owner):
    bring(owner, "My locker is 214\nI keep bees")
    locker = owner.recall("my locker")["memories"][0]["id"]
    owner.call("patch", f"memories/{locker}", {"content": "My locker is 241"})
    report = bring(owner, "My locker is 214\nI keep bees\nI play the oboe")
    assert (report["stored"], report["duplicates"]) == (1, 2)
    assert sorted(owner.contents()) == ["I keep bees", "I play the oboe", "My locker is 241"]


def test_undo_erases_only_what_the_import_alone_brought_and_the_file_can_come_again(owner):
    owner.add("I keep bees")
    job = bring(owner, f"{HOBBIES}\nMy locker is 214")
    owner.add("My sister lives in Ghent")
    owner.call(
        "patch",
        f"memories/{owner.recall('my locker')['memories'][0]['id']}",
        {"content": "My locker is 241"},
    )
    assert undo(owner, job)["status"] == "undone"
    assert sorted(owner.contents()) == [
        "I keep bees",
        "My locker is 241",
        "My sister lives in Ghent",
    ]
    assert "oboe" not in dump.everything()
    owner.call("post", f"imports/{job['id']}/start", status=409)
    assert bring(owner, HOBBIES)["stored"] == 1


def test_undo_spares_a_merged_memory_that_the_file_repeated(owner):
    whole = merge.merge(owner.caller, [owner.add(text)["id"] for text in ("I row.", "I ski.")])
    undo(owner, bring(owner, whole.content))
    assert owner.contents() == ["I row. I ski."]


def test_an_import_yields_after_each_slice_and_the_sweep_takes_it_up(
    owner, row_by_row, monkeypatch
):
    job = send(owner, HOBBIES)
    assert running.run_slice(owner.namespace.pk)
    assert (owner.status(job)["status"], owner.status(job)["done"]) == ("running", 1)
    monkeypatch.setattr(tasks.run_imports, "delay", tasks.run_imports)
    tasks.sweep()
    assert (owner.status(job)["status"], len(owner.contents())) == ("done", 3)


@pytest.mark.parametrize("blow", [KeyboardInterrupt, ZeroDivisionError])
def test_a_batch_that_is_cut_short_is_stored_exactly_once(owner, monkeypatch, blow):
    job, admit = send(owner, HOBBIES), gate.admit

    def admit_then_break(*arguments, **options):
        admit(*arguments, **options)
        raise blow

    with monkeypatch.context() as patch:
        patch.setattr(gate, "admit", admit_then_break)
        for _ in range(running.MAX_ATTEMPTS + 1):
            with suppress(KeyboardInterrupt):
                work()
    assert (owner.status(job)["status"], owner.contents()) == ("failed", [])
    owner.call("post", f"imports/{job['id']}/start", status=202)
    work()
    assert (owner.status(job)["stored"], len(owner.contents())) == (3, 3)


@pytest.mark.parametrize("stop", ["wipe", "undo", "forget"])
def test_an_import_in_flight_is_stopped_and_its_text_erased(owner, row_by_row, stop):
    job = send(owner, HOBBIES)
    running.run_slice(owner.namespace.pk)
    route, body = {
        "wipe": ("wipe", {"layer": "personal", "confirm": True}),
        "undo": (f"imports/{job['id']}/undo", None),
        "forget": ("forget", {"source_ids": [f"import:{job['id']}"]}),
    }[stop]
    owner.call("post", route, body)
    work()
    assert not [word for word in ("oboe", "bees", "Ghent") if word in dump.everything()]


def test_a_forgotten_memory_does_not_come_back_from_a_waiting_file(owner):
    memory_id = owner.add("I keep bees")["id"]
    job = send(owner, HOBBIES)
    owner.call("post", "forget", {"memory_ids": [memory_id]})
    work()
    assert "bees" not in dump.everything()
    assert (owner.status(job)["stored"], owner.status(job)["left_out"][0]["place"]) == (2, "Line 2")


def test_an_import_is_its_owners_alone(owner, outsider):
    job = send(owner, HOBBIES, preview=True)
    for method, route in (("get", ""), ("get", "/rows"), ("post", "/start"), ("post", "/undo")):
        outsider.call(method, f"imports/{job['id']}{route}", status=404)
        assert getattr(outsider.browser, method)(f"/import/{job['id']}{route}").status_code == 404
    assert outsider.call("get", "imports")["results"] == []
    assert owner.call("get", "imports")["results"][0]["status"] == "preview"


def test_only_moderators_import_into_the_public_layer(owner, moderator):
    glossary = "content,kind\nA sprint here lasts two weeks,definition"
    send(owner, glossary, layer="public", status=403)
    send(moderator, [chat("I keep bees")], layer="public", status=400)
    job = bring(moderator, glossary, layer="public")
    assert owner.recalled("How long does a sprint last?") == ["A sprint here lasts two weeks"]
    undo(moderator, job)
    assert owner.contents(layer="public") == []


def test_an_import_stops_when_its_moderator_no_longer_is_one(moderator):
    job = send(moderator, HOBBIES, layer="public")
    moderator.user.groups.clear()
    work()
    assert (moderator.status(job)["status"], moderator.contents(layer="public")) == ("failed", [])


def test_a_personal_export_takes_nothing_private_into_the_public_layer(moderator, owner):
    memory_id = moderator.add("The office opens at nine, says my lover")["id"]
    moderator.call("patch", f"memories/{memory_id}", {"content": "The office opens at nine"})
    moderator.add("I have asthma", local_only=True)
    moderator.call("delete", f"memories/{moderator.add('I keep bees')['id']}")
    assert bring(moderator, exported(moderator), layer="public")["rejected"] == 2
    assert owner.contents(layer="public") == ["The office opens at nine"]
    assert b"lover" not in exported(moderator, layer="public")


@pytest.mark.parametrize(
    ("content", "status"), [("", 400), ("\n\n", 400), ("[]", 400), ("I keep bees\n" * 10, 413)]
)
def test_an_empty_or_oversized_file_is_refused(owner, monkeypatch, content, status):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    assert send(owner, content, status=status)["error"]["message"]
    assert not Import.objects.exists()


def test_chats_are_mined_like_live_ones_with_their_dates_and_only_once(owner, llm):
    llm.say(facts(fact("I ran a marathon yesterday", "I ran a marathon yesterday")))
    chats = [chat("I ran a marathon yesterday", "Well done!", "Thanks")]
    job = send(owner, chats)
    running.run_slice(owner.namespace.pk)
    assert [owner.status(job)[name] for name in ("status", "done", "total")] == ["running", 0, 2]
    work()
    [memory] = owner.call("get", "memories")["results"]
    assert ("2024-03-09" in memory["content"], memory["at"][:10]) == (True, "2024-03-10")
    assert [owner.status(job)[name] for name in ("status", "stored")] == ["done", 1]
    assert "Well done" not in dump.everything()
    asked = len(llm.requests)
    assert (bring(owner, chats)["duplicates"], len(llm.requests)) == (1, asked)


def test_a_turn_that_the_filter_sent_or_that_was_forgotten_is_not_mined(owner):
    message_id = "0b9c6c0e-6f0c-4c57-9d0b-0d0a5f3c2b11"
    message = {"role": "user", "content": "I'm allergic to sesame.", "timestamp": 1710072000}
    sent = {
        "id": "live",
        "chat": {"history": {"currentId": message_id, "messages": {message_id: message}}},
    }
    owner.say("hello", id=f"openwebui:{message_id}", chat_id="live")
    owner.call("post", "forget", {"chat_id": "gone"})
    assert bring(owner, [sent, chat("I'm allergic to sesame.", chat_id="gone")])["duplicates"] == 2
    assert "sesame" not in dump.everything()


def test_forgetting_a_chat_takes_it_out_of_a_waiting_file(owner):
    send(owner, [chat("I'm allergic to sesame.")], preview=True)
    owner.call("post", "forget", {"chat_id": "chat-1"})
    assert "sesame" not in dump.everything()


def test_an_imported_chat_keeps_to_a_folder_that_is_kept_apart(owner):
    owner.namespace.scopes.create(name="folder:f1", apart=True)
    bring(owner, [chat("I'm allergic to sesame.", folder_id="f1")])
    assert owner.recalled("my allergies") == []
    assert owner.recalled("my allergies", scopes=["folder:f1"]) == ["I'm allergic to sesame."]


@pytest.mark.parametrize("action", ["replace", "merge"])
def test_undoing_chats_brings_back_what_they_displaced(owner, llm, action):
    owner.add("I live in Tartu", at="2020-01-01T00:00:00Z")
    llm.say(facts(fact("I live in Ghent", "I've moved to Ghent", action=action, ids=[1])))
    job = bring(owner, [chat("I've moved to Ghent")])
    assert owner.contents() == ["I live in Ghent"]
    undo(owner, job)
    assert (owner.contents(), Source.objects.count()) == (["I live in Tartu"], 0)


def run(*arguments):
    call_command(*map(str, arguments), stdout=(output := StringIO()))
    return output.getvalue()


def test_the_commands_preview_import_export_and_undo(guest, tmp_path):
    (file := tmp_path / "list.txt").write_text("Hobbies:\n- I keep bees")
    who = ("--user", "guest", "--service", "chat")
    assert '"content": "I keep bees"' in run("importmemories", file, "--preview", *who)
    assert "bees" not in dump.everything()
    assert "Line 1: left out. It looks like a heading." in run("importmemories", file, *who)
    assert '"I keep bees"' in run("exportmemories", "--format", "csv", *who)
    run("importmemories", "--undo", Import.objects.get().pk, *who)
    assert guest.contents() == []
    with pytest.raises(CommandError, match=r"missing\.txt: No such file"):
        run("importmemories", tmp_path / "missing.txt", *who)
    with pytest.raises(CommandError, match="Nobody goes by"):
        run("exportmemories", "--user", "guest")
