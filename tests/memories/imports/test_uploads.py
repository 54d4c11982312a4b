"""Files on their way in: read in batches, and waiting for the worker."""

import io
import json
import os
import random
import threading
import tracemalloc
import zipfile
from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from memories import limits, tasks
from memories.curate import forget, uniting
from memories.imports import intake, recognising
from memories.imports.documents.receiving import Choices
from memories.imports.entry import Hints
from memories.imports.uploads import filling, gaps, spool, waiting, worker
from memories.imports.uploads.pieces import PIECE_BYTES
from memories.imports.uploads.upload import Upload
from memories.models import Import, ImportRow, Namespace, Piece, WaitingFile, Withdrawal
from memoryhub.accounts import removal
from memoryhub.postgres import archive
from tests.support import documents, dump
from tests.support.backups import restore
from tests.support.importing import chat, read_files, send, undo, work, zipped

HOBBIES = "I play the oboe\nI keep bees\nI row on Sundays\nI grow chillies"
AMBIGUOUS = "content,date\nI keep bees,01/02/2024"


class Killed(BaseException):
    """Nothing in the worker catches it."""


def leave(person, content=HOBBIES, name="memories.txt", **options):
    job = send(person, content, name, background=True, **options)
    assert (job["status"], job["total"]) == ("reading", 0)
    return job


def nothing_waits():
    return not any(model.objects.exists() for model in (WaitingFile, Piece, Withdrawal))


def noise(size):
    return random.Random(size).randbytes(size)


@pytest.fixture
def halfway(monkeypatch):
    """`halfway(act)` has `act` happen once, when two rows of a file have been written."""
    monkeypatch.setattr(filling, "BATCH_ROWS", 1)
    acts = []
    read = recognising.read

    def interrupted(entries):
        for number, entry in enumerate(entries):
            if number == 2 and acts:
                acts.pop()()
            yield entry

    def read_interrupted(*arguments):
        reading = read(*arguments)
        return replace(reading, entries=interrupted(reading.entries))

    monkeypatch.setattr(recognising, "read", read_interrupted)
    return acts.append


def kill():
    raise Killed


def test_the_worker_reads_a_file_into_a_preview_with_its_hints(owner):
    job = leave(owner, AMBIGUOUS, "mine.csv", preview=True, date_order="day-first")
    assert "still being read" in str(owner.call("post", f"imports/{job['id']}/start", status=409))
    tasks.read_files(owner.namespace.pk)
    assert [owner.status(job)[name] for name in ("status", "format")] == ["preview", "csv"]
    [row] = owner.call("get", f"imports/{job['id']}/rows")["results"]
    assert row["waiting"]["at"].startswith("2024-02-01")
    assert nothing_waits()


def test_without_preview_the_worker_goes_on_to_import(owner):
    job = leave(owner)
    work()
    assert [owner.status(job)[name] for name in ("status", "stored")] == ["done", 4]


def test_the_sweep_finds_a_file_whose_message_was_lost(owner, monkeypatch):
    job = leave(owner, preview=True)
    monkeypatch.setattr(tasks.read_files, "delay", tasks.read_files)
    tasks.sweep()
    assert owner.status(job)["status"] == "preview"


def test_only_a_large_file_is_left_to_the_worker_unasked(owner, monkeypatch):
    monkeypatch.setattr(limits, "READ_AT_ONCE_BYTES", len(HOBBIES))
    at_once, later = send(owner, HOBBIES), send(owner, HOBBIES + "!")
    assert (at_once["status"], at_once["total"], later["status"]) == ("queued", 4, "reading")


def test_documents_wait_with_their_choices(moderator):
    files = [SimpleUploadedFile(name, f"This is {name}.".encode()) for name in ("a.md", "b.md")]
    form = {"file": files, "layer": "public", "folder": "hr", "background": True}
    job = moderator.api.post("/api/v1/imports", form, "multipart").json()
    assert (job["status"], job["name"]) == ("reading", "2 files")
    work()
    assert documents.listed(moderator).keys() == {"hr/a.md", "hr/b.md"}


def test_what_needs_no_reading_is_refused_at_once(owner, member, support):
    send(owner, HOBBIES, background=True, layer="public", status=403)
    send(owner, HOBBIES, background=True, folder="hr", status=400)
    Namespace.objects.filter(pk=support.pk).update(approval=True)
    options = {"layer": "team", "team": "support", "overwrite": True}
    send(member, "Be kind.", "a.md", background=True, status=403, **options)
    assert not Import.objects.exists()


def test_a_refusal_part_way_leaves_nothing(owner, monkeypatch):
    monkeypatch.setattr(filling, "BATCH_ROWS", 1)
    monkeypatch.setattr(limits, "IMPORT_ROWS", 3)
    send(owner, HOBBIES, status=413)
    assert not Import.objects.exists()
    job = leave(owner)
    read_files()
    assert [owner.status(job)[name] for name in ("status", "total")] == ["failed", 0]
    assert "up to 3" in owner.status(job)["error"]
    assert nothing_waits()
    assert "oboe" not in dump.everything()
    refusal = owner.call("post", f"imports/{job['id']}/start", status=409)["error"]["message"]
    assert "was refused" in refusal


def test_a_fault_in_a_reader_fails_the_import_and_quotes_nothing(owner, halfway):
    halfway(lambda: int("I keep bees"))
    job = leave(owner)
    read_files()
    assert "ValueError" in owner.status(job)["error"]
    assert "bees" not in dump.everything()


def test_a_waiting_file_is_encrypted(owner):
    leave(owner)
    leave(owner)
    first, second = (bytes(piece.encrypted) for piece in Piece.objects.all())
    assert b"bees" not in first
    assert first[:16] != second[:16]
    assert "bees" not in dump.everything()


@pytest.mark.parametrize("harm", ["another key", "swapped pieces", "a lost piece"])
def test_a_file_that_is_not_as_it_was_sent_fails_clearly(owner, settings, harm):
    job = leave(owner, json.dumps(["I keep bees"]) + " " * 3 * PIECE_BYTES, "a.json")
    if harm == "another key":
        settings.SECRET_KEY = "another"
    elif harm == "swapped pieces":
        Piece.objects.filter(number=1).update(encrypted=Piece.objects.get(number=2).encrypted)
    else:
        Piece.objects.filter(number=3).delete()
    read_files()
    assert owner.status(job)["error"] in (waiting.UNREADABLE, waiting.MISSING)
    assert nothing_waits()


@pytest.mark.parametrize("size", [0, 1, PIECE_BYTES, 2 * PIECE_BYTES + 5])
def test_a_spool_gives_back_any_part_of_what_was_written(size):
    data = noise(size)
    held = spool.Spool()
    for start in range(0, size, 100_000):
        held.write(data[start : start + 100_000])
    stream = held.open()
    assert (stream.read(), stream.seek(0, io.SEEK_END)) == (data, size)
    stream.seek(size // 3)
    assert stream.read(PIECE_BYTES) == data[size // 3 :][:PIECE_BYTES]
    held.close()


def test_an_arriving_file_is_on_disk_only_encrypted_and_without_a_name(owner, monkeypatch):
    seen = []
    close = spool.Spool.close

    def look(held):
        if not held._file.closed:
            descriptor = held._file.fileno()
            seen.append((os.fstat(descriptor).st_nlink, os.pread(descriptor, limits.MIB, 0)))
        close(held)

    monkeypatch.setattr(spool.Spool, "close", look)
    leave(owner, "I keep bees\n" * 50_000)
    [(names, on_disk)] = seen
    assert (names, len(on_disk) > PIECE_BYTES, b"I keep bees" in on_disk) == (0, True, False)


def test_a_large_file_is_never_whole_in_memory(owner, tmp_path):
    path = tmp_path / "chats.json"
    chats = (chat("Hello", chat_id=str(number), unread="x" * 100_000) for number in range(400))
    path.write_text(json.dumps(list(chats)))
    send(owner, [chat("Hello")], preview=True)  # What is loaded on first use is not counted.
    tracemalloc.start()
    try:
        with path.open("rb") as file:
            uploads = [Upload(path.name, file)]
            job = intake.accept(owner.caller, uploads, "personal", Choices(), Hints(), preview=True)
        read_files()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert job.rows.filter(outcome="").count() == 400
    assert peak < path.stat().st_size / 2


def test_the_connection_keeps_no_statement_of_djangos_and_still_prepares_recalls(owner):
    owner.add("I keep bees")
    owner.briefing("What do I keep?")
    text = "la " * 100_000
    tracemalloc.start()
    try:
        for number in range(20):
            Import.objects.filter(error=f"{number} {text}").exists()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 10 * len(text)
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_prepared_statements")
        assert cursor.fetchone()[0]


def test_rows_that_are_written_do_not_stay_in_memory(owner):
    job = intake.new(owner.caller, "long.json", "personal")
    text = "la " * 100_000
    rows = (ImportRow(job=job, data={"content": f"{number} {text}"}) for number in range(40))
    with filling.at_once(job):
        tracemalloc.start()
        try:
            filling.add(job, rows)
            kept, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert job.rows.count() == 40
    assert kept < 10 * len(text)


@pytest.fixture
def pictures(monkeypatch):
    monkeypatch.setattr(gaps, "LARGE_BYTES", limits.MIB)
    return {f"{name}.png": noise(2 * limits.MIB) for name in "ab"}


def test_the_pictures_of_a_zip_never_enter_the_database(moderator, pictures):
    files = {"a.png": pictures["a.png"], "leave.md": "Leave is 28 days.", **pictures}
    job = leave(moderator, zipped(files), "handbook.zip", layer="public")
    assert Piece.objects.count() <= 4
    work()
    assert moderator.contents(layer="public") == ["Leave is 28 days."]
    assert [file["path"] for file in moderator.status(job)["skipped"]] == ["a.png", "b.png"]


@pytest.mark.parametrize("before", [0, PIECE_BYTES - 100, 2 * PIECE_BYTES - 70, limits.MIB])
def test_an_export_is_read_wherever_its_chats_lie_among_the_pictures(
    owner, pictures, monkeypatch, before
):
    monkeypatch.setattr(limits, "ZIP_BYTES", limits.MIB)  # The handbook's, which is not for these.
    chats = [chat("I keep bees", unread=noise(PIECE_BYTES).hex())]
    files = {"0.png": noise(before), "chat-export-1.json": json.dumps(chats), **pictures}
    job = leave(owner, zipped(files, zipfile.ZIP_STORED), "export.zip", preview=True)
    assert Piece.objects.count() <= 7
    read_files()
    assert [owner.status(job)[name] for name in ("status", "total")] == ["preview", 1]


def test_the_limits_of_a_zip_count_what_is_not_stored(moderator, pictures, monkeypatch):
    whole = zipped({"leave.md": "Leave is 28 days.", **pictures})
    cut_off = send(moderator, whole[:-100], "a.zip", layer="public", background=True)
    monkeypatch.setattr(limits, "ZIP_FILES", 2)
    crowded = send(moderator, whole, "a.zip", layer="public", background=True)
    assert (cut_off["status"], "cut off" in cut_off["error"]) == ("failed", True)
    assert (crowded["status"], "up to 2 files" in crowded["error"]) == ("failed", True)
    assert nothing_waits()


def test_one_person_can_have_only_so_much_waiting(owner, outsider, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_IMPORTS", 2)
    monkeypatch.setattr(limits, "WAITING_BYTES", len(HOBBIES) + 20)
    leave(owner)
    send(owner, HOBBIES, background=True, status=413)
    leave(owner, "I ski")
    send(owner, "I sail", background=True, status=413)
    leave(outsider)
    read_files()
    leave(owner)


def test_reading_takes_two_threads_and_a_small_file_passes_a_large_one(
    owner, outsider, moderator, halfway, monkeypatch
):
    def meanwhile():
        for person, job in others.items():
            tasks.read_files(person.namespace.pk)
            seen.append(person.status(job)["status"])

    monkeypatch.setattr(worker, "SMALL_BYTES", 10)
    leave(owner)
    others = {outsider: leave(outsider, preview=True), moderator: leave(moderator, "I ski")}
    seen = []
    halfway(meanwhile)
    tasks.read_files(owner.namespace.pk)
    assert seen == ["reading", "queued"]
    assert outsider.status(others[outsider])["status"] == "preview"


def test_a_killed_worker_starts_again_without_doubling_rows(owner, halfway):
    job = leave(owner, preview=True)
    halfway(kill)
    with pytest.raises(Killed):
        read_files()
    assert [owner.status(job)[name] for name in ("status", "total")] == ["reading", 2]
    read_files()
    assert [owner.status(job)[name] for name in ("status", "total")] == ["preview", 4]


def test_a_file_that_always_kills_the_worker_is_given_up(owner, halfway):
    job = leave(owner)
    for _ in range(worker.MAX_ATTEMPTS):
        halfway(kill)
        with pytest.raises(Killed):
            read_files()
    read_files()
    assert owner.status(job)["error"] == worker.GIVEN_UP
    assert nothing_waits()
    assert not ImportRow.objects.exists()


@pytest.mark.parametrize("finder", [read_files, worker.drop_old_files])
def test_a_file_is_erased_after_a_day(owner, outsider, finder):
    old, new = leave(owner), leave(outsider)
    Import.objects.filter(pk=old["id"]).update(created_at=timezone.now() - timedelta(hours=25))
    finder()
    assert (owner.status(old)["error"], outsider.status(new)["error"]) == (worker.TOO_OLD, "")
    assert not WaitingFile.objects.filter(job=old["id"]).exists()


ENDINGS = {
    "cancel": lambda person, job: person.browser.post(f"/import/{job['id']}/cancel"),
    "undo": undo,
    "wipe": lambda person, job: forget.wipe(person.caller, person.namespace),
    "removal": lambda person, job: removal.delete_person(person.user),
    "team's wipe": lambda person, job: forget.wipe(person.caller, person.caller.team("support")),
}


@pytest.mark.parametrize("is_half_read", [False, True])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_file_is_erased_and_its_reading_stops(lead, halfway, ending, is_half_read):
    job = leave(lead, layer="team", team="support")
    if is_half_read:
        halfway(lambda: ENDINGS[ending](lead, job))
    else:
        ENDINGS[ending](lead, job)
        assert nothing_waits()
    read_files()
    assert nothing_waits()
    assert not ImportRow.objects.exists()
    assert not Import.objects.exclude(status="undone").exists()


def test_a_file_for_a_team_that_one_has_left_is_erased_unread(member):
    leave(member, layer="team", team="support")
    member.user.memberships.all().delete()
    read_files()
    assert (Import.objects.get().was_refused, nothing_waits()) == (True, True)


@pytest.mark.parametrize("is_read", [False, True])
@pytest.mark.parametrize(("here", "there"), list(permutations(["I keep bees", "User keeps bees."])))
def test_what_was_forgotten_does_not_come_back_in_another_person(owner, here, there, is_read):
    memory_id = owner.add(here)["id"]
    send(owner, f"{there}\nI row", background=not is_read)
    owner.call("post", "forget", {"memory_ids": [memory_id]})
    work()
    assert owner.contents() == ["I row"]
    assert "bees" not in dump.everything()


def test_what_went_to_the_trash_meanwhile_stays_there_until_the_file_is_sent_again(owner):
    memory_id = owner.add("I keep bees")["id"]
    job = leave(owner, "User keeps bees.")
    owner.api.delete(f"/api/v1/memories/{memory_id}")
    work()
    assert owner.contents() == []
    assert "deleted it after" in owner.status(job)["left_out"][0]["reason"]

    leave(owner, "User keeps bees.")
    work()
    assert owner.contents() == ["User keeps bees."]


@pytest.mark.parametrize("words", ["I keep bees", "I grow chillies"])
@pytest.mark.parametrize("moment", ["waiting", "half read", "in the request", "before a kill"])
def test_a_file_brings_back_no_memory_that_was_forgotten_meanwhile(owner, halfway, moment, words):
    memory_id = owner.add(words)["id"]

    def forget_it():
        owner.call("post", "forget", {"memory_ids": [memory_id]})
        assert words not in dump.everything()

    if moment in ("half read", "in the request"):
        halfway(forget_it)
    job = send(owner, HOBBIES, preview=True, background=moment != "in the request")
    if moment in ("waiting", "before a kill"):
        forget_it()
    if moment == "before a kill":
        halfway(kill)
        with pytest.raises(Killed):
            read_files()
    read_files()
    assert words not in dump.everything()
    assert [row["reason"] for row in owner.status(job)["left_out"]] == [
        "You forgot it after you sent the file."
    ]
    assert nothing_waits()


@pytest.mark.parametrize("what", ["chat", "memory", "source"])
def test_a_file_brings_back_no_chat_that_was_forgotten_meanwhile(owner, what):
    message_id = "0b9c6c0e-6f0c-4c57-9d0b-0d0a5f3c2b11"
    message = {"role": "user", "content": "I'm allergic to sesame.", "timestamp": 1710072000}
    history = {"currentId": message_id, "messages": {message_id: message}}
    owner.say(message["content"], id=f"openwebui:{message_id}", chat_id="live")
    [memory] = owner.call("get", "memories")["results"]
    leave(owner, [{"id": "live", "chat": {"history": history}}])
    asked = {
        "chat": {"chat_id": "live"},
        "memory": {"memory_ids": [memory["id"]]},
        "source": {"source_ids": [f"openwebui:{message_id}"]},
    }
    owner.call("post", "forget", asked[what])
    work()
    assert "sesame" not in dump.everything()


@pytest.mark.parametrize("is_read", [False, True])
@pytest.mark.parametrize("what", ["memory", "source"])
def test_a_preview_of_chats_holds_no_words_that_were_forgotten_meanwhile(owner, what, is_read):
    memory_id = owner.add("I'm allergic to sesame.")["id"]
    chats = [chat("I'm allergic to sesame.", "Noted.", "I keep bees.")]
    [row] = owner.call("get", f"imports/{send(owner, chats, preview=True)['id']}/rows")["results"]
    Import.objects.all().delete()
    leave(owner, chats, preview=True)
    if is_read:
        read_files()
    if what == "source":
        owner.call("post", "forget", {"source_ids": [row["waiting"]["messages"][0]["id"]]})
    else:
        owner.call("post", "forget", {"memory_ids": [memory_id]})
    read_files()
    kept = str(ImportRow.objects.get().data)
    assert ("sesame" in kept, "bees" in kept) == (False, True)


@pytest.mark.parametrize("name", ["rules.txt", "rules.md"])
def test_nobodys_file_brings_back_a_shared_memory_erased_meanwhile(member, lead, support, name):
    memory_id = lead.add("Refunds take nine days.", team=support)["id"]
    leave(member, "Refunds take nine days.", name, layer="team", team="support")
    lead.call("post", "forget", {"memory_ids": [memory_id]})
    work()
    assert "nine days" not in dump.everything()


def test_a_file_goes_with_an_account_that_is_united_with_another(owner, outsider, halfway):
    job = leave(outsider, preview=True)
    halfway(lambda: (uniting.unite(owner.user, outsider.user), outsider.user.delete()))
    read_files()
    assert [owner.status(job)[name] for name in ("status", "total")] == ["preview", 4]


def test_a_backup_leaves_it_out_and_the_restored_import_says_so(transactional_db, owner, tmp_path):
    job = leave(owner)
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as backup:
        archive.write(backup)
    with transaction.atomic():
        restore(tmp_path / "backup.zip", "--replace")
        assert nothing_waits()
        read_files()
        assert owner.status(job)["error"] == waiting.MISSING
        transaction.set_rollback(True)


def test_a_request_that_reads_holds_no_lock_and_keeps_the_worker_off(
    transactional_db, owner, halfway
):
    seen = []

    def from_another_connection():
        with transaction.atomic():
            seen.append(Namespace.objects.select_for_update(nowait=True).get(owner=owner.user))
        seen.append(worker.read_next(owner.namespace.pk))
        connection.close()

    thread = threading.Thread(target=from_another_connection)
    halfway(lambda: (thread.start(), thread.join()))
    assert send(owner, HOBBIES, preview=True)["total"] == 4
    assert seen == [owner.namespace, False]


def test_the_command_reads_a_pipe(owner):
    reading_end, writing_end = os.pipe()
    os.write(writing_end, HOBBIES.encode())
    os.close(writing_end)
    output = io.StringIO()
    path = f"/dev/fd/{reading_end}"
    call_command("importmemories", path, "--user", "owner", "--preview", stdout=output)
    os.close(reading_end)
    assert "chillies" in output.getvalue()


def on_the_page(browser, content=HOBBIES, name="mine.csv", **fields):
    return browser.post("/import", {"file": SimpleUploadedFile(name, content.encode()), **fields})


def test_the_page_says_why_a_file_was_refused_and_leads_back_with_what_was_chosen(moderator):
    report = on_the_page(moderator.browser, AMBIGUOUS, layer="public").url
    assert "waiting to be read" in moderator.browser.get(report).text
    read_files()
    page = moderator.browser.get(report).text
    back = f"/import?after={Import.objects.get().pk}"
    assert "day or the month first" in page
    assert (back in page, "Try again" in page) == (True, False)
    form = moderator.browser.get(back)
    assert "day or the month first" in form.text
    assert form.context["form"]["layer"].value() == "public"
    moderator.browser.post(f"{report}/cancel")
    assert not Import.objects.exists()


def test_pasted_text_that_is_refused_stays_in_the_form(owner):
    page = owner.browser.post("/import", {"text": AMBIGUOUS})
    assert "day or the month first" in page.text
    assert page.context["form"]["text"].value() == AMBIGUOUS


@pytest.fixture
def arrived(monkeypatch):
    """The sizes of all that is written to a spool."""
    sizes = []
    monkeypatch.setattr(spool.Spool, "write", lambda held, data: sizes.append(len(data)))
    return sizes


def test_nothing_is_taken_in_from_a_stranger(db, arrived):
    stranger = Client(enforce_csrf_checks=True)
    stranger.get("/signin")
    assert on_the_page(stranger).url.startswith("/signin")
    file = SimpleUploadedFile("a.txt", b"I keep bees")
    assert stranger.post("/api/v1/imports", {"file": file}).status_code == 401
    large = SimpleUploadedFile("a.txt", bytes(3 * limits.MIB))
    assert not stranger.post("/signin", {"file": large}).wsgi_request.FILES
    assert not arrived


def test_the_page_takes_no_file_without_its_token(owner):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner.user)
    token = browser.get("/import").context["csrf_token"]
    assert on_the_page(browser).status_code == 403
    assert not Import.objects.exists()
    assert on_the_page(browser, csrfmiddlewaretoken=token).status_code == 302


def test_an_upload_past_the_limit_is_refused_before_it_is_read(owner, monkeypatch, arrived):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    large = "x" * 2 * limits.MIB
    send(owner, large, background=True, status=413)
    on_the_page(owner.browser, large)
    assert "An upload holds up to" in owner.browser.get("/import").text
    assert not arrived


def test_an_upload_that_is_cut_off_is_refused(owner):
    part = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n{}\r\n'
    body = part.format("I keep bees") + part.format("I play the")
    reply = owner.api.post("/api/v1/imports", body, content_type="multipart/form-data; boundary=b")
    assert (reply.status_code, "cut off" in reply.text) == (400, True)
    assert not Import.objects.exists()
