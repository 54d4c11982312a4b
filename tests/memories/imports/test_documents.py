"""Markdown files in a shared layer, from their first import to their removal."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from django.db import connection

from memories.imports import encoding
from memories.language import embedder
from memories.models import Document, Link, Memory, Namespace, Review
from memories.recall import usage
from tests.support import dump, importing
from tests.support.documents import (
    FIRST,
    HOLIDAYS,
    JURY,
    MORE_HOLIDAYS,
    PARENTS,
    SECOND,
    SICKNESS,
    bring,
    by_heading,
    counts,
    leave,
    listed,
    passages,
    send,
    start,
    texts,
)

OWN_WORDS = "Ask the office how long you may be away."


@pytest.fixture
def first(moderator):
    """The passages of the first version, by heading."""
    bring(moderator, FIRST)
    return by_heading(moderator)


def change(person, passage, **fields):
    return person.call("patch", f"memories/{passage['id']}", fields)


def test_a_file_becomes_passages_and_undo_leaves_nothing(moderator, owner):
    report = bring(moderator, FIRST)
    assert (report["status"], report["total"], report["stored"]) == ("done", 3, 3)
    [found, *_] = owner.recall("How many days of holiday do I get?")["memories"]
    assert (found["section"], "25 days" in found["content"]) == ("Leave › Holidays", True)
    document = listed(owner)["leave.md"]
    assert (document["id"], document["title"]) == (found["document_id"], "Leave")
    assert importing.undo(moderator, report)["status"] == "undone"
    assert not Memory.objects.exists()
    assert not Document.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_an_undo_is_not_upset_by_a_recall_being_noted(moderator):
    def note_elsewhere():
        usage.flush()
        connection.close()

    def between_two_deletes(execute, sql, *arguments):
        if sql.startswith('DELETE FROM "memories_memory"'):
            noted.append(pool.submit(note_elsewhere).result())
        return execute(sql, *arguments)

    report = bring(moderator, FIRST)
    usage.note(Memory.objects.all())
    noted = []
    with ThreadPoolExecutor() as pool, connection.execute_wrapper(between_two_deletes):
        importing.undo(moderator, report)
    assert (len(noted), Memory.objects.count()) == (1, 0)


def test_markdown_in_the_personal_layer_is_no_document(owner):
    report = importing.bring(owner, "- I keep bees", "notes.md")
    assert (report["format"], owner.contents()) == ("text", ["I keep bees"])


def test_the_same_file_again_changes_nothing(moderator, first):
    report = bring(moderator, FIRST.replace("\n", "\r\n"))
    assert (counts(report), report["stored"]) == ({"unchanged": 3}, 0)
    importing.undo(moderator, report)
    assert by_heading(moderator) == first


def test_a_changed_file_updates_its_document(moderator, owner, first):
    preview = send(moderator, SECOND, preview=True)
    foreseen = {"new": 1, "changed": 1, "gone": 1, "unchanged": 1}
    assert (counts(preview), by_heading(moderator)) == (foreseen, first)
    assert counts(start(moderator, preview)) == foreseen
    now = by_heading(moderator)
    assert list(now) == ["Jury duty", "Sickness", "Holidays"]
    assert now["Sickness"] == first["Sickness"]
    assert (now["Holidays"]["id"], now["Holidays"]["version"]) == (first["Holidays"]["id"], 2)
    assert "28 days" in now["Holidays"]["content"]
    assert "sixteen" not in owner.recall("How many weeks off do new parents take?")["context"]
    bring(moderator, FIRST)
    assert texts(moderator) == [(row["id"], row["content"]) for row in first.values()]


@pytest.mark.parametrize(
    "holidays",
    [
        HOLIDAYS.replace("Holidays", "Time off"),
        MORE_HOLIDAYS.replace("Holidays", "Time off"),
        HOLIDAYS.replace("paid", "PAID"),
        "## Holidays\nTake what you need.\n",
    ],
)
def test_a_passage_keeps_its_id_through(moderator, first, holidays):
    assert counts(bring(moderator, leave(holidays, SICKNESS, PARENTS))) == {
        "changed": 1,
        "unchanged": 2,
    }
    now = passages(moderator)[0]
    heading, body = holidays.removeprefix("## ").splitlines()
    assert (now["id"], now["section"]) == (first["Holidays"]["id"], f"Leave › {heading}")
    assert now["content"].endswith(body)


def test_each_document_has_its_own_passages_however_alike(moderator, first):
    for name, holidays in (("copy.md", HOLIDAYS), ("berlin.md", MORE_HOLIDAYS)):
        assert bring(moderator, leave(holidays, holidays), name)["stored"] == 2
    moderator.call("delete", f"documents/{listed(moderator)['leave.md']['id']}")
    assert list(listed(moderator)) == ["berlin.md", "copy.md"]
    assert all("25 days" in text for _, text in texts(moderator, "copy.md"))
    bring(moderator, FIRST)
    assert [pk for pk, _ in texts(moderator)] == [row["id"] for row in first.values()]
    assert not Link.objects.filter(kind=Link.Kind.CONFLICTS).exists()
    assert not Review.objects.exists()


BY_HAND = {
    "edited": lambda person, row: change(person, row, content=OWN_WORDS),
    "paused": lambda person, row: change(person, row, status="paused"),
    "deleted": lambda person, row: person.call("delete", f"memories/{row['id']}"),
    "erased": lambda person, row: person.call("post", "forget", {"memory_ids": [row["id"]]}),
}


@pytest.mark.parametrize("act", BY_HAND)
def test_what_was_done_by_hand_gives_way_only_when_asked(moderator, first, act):
    BY_HAND[act](moderator, first["Holidays"])
    as_left = passages(moderator)
    for _ in range(2):
        report = bring(moderator, FIRST)
        [kept] = report["kept"]
        assert (kept["path"], act in kept["reason"]) == ("leave.md", True)
        assert passages(moderator) == as_left
    report = start(moderator, send(moderator, FIRST, preview=True), overwrite=True)
    now = by_heading(moderator)["Holidays"]
    assert (now["content"], now["status"]) == (first["Holidays"]["content"], "active")
    assert report["kept"] == []
    importing.undo(moderator, report)
    shown = [(row["content"], row["status"]) for row in passages(moderator)]
    assert shown == [(row["content"], row["status"]) for row in as_left]
    assert counts(bring(moderator, FIRST)) == {"kept": 1, "unchanged": 2}


def test_an_edit_outlasts_its_passage_changing_or_going(moderator, first):
    for heading in ("Holidays", "Parents"):
        change(moderator, first[heading], content=f"{OWN_WORDS} ({heading})")
    for _ in range(2):
        assert counts(bring(moderator, SECOND))["kept"] == 2
        assert sum(OWN_WORDS in text for _, text in texts(moderator)) == 2
    report = bring(moderator, SECOND, overwrite=True)
    assert counts(report) == {"changed": 1, "gone": 1, "unchanged": 2}
    assert by_heading(moderator)["Holidays"]["id"] == first["Holidays"]["id"]


def test_an_edit_that_the_file_takes_over_is_the_files_again(moderator, first):
    change(moderator, first["Holidays"], content=first["Holidays"]["content"].replace("25", "28"))
    assert counts(bring(moderator, leave(MORE_HOLIDAYS, SICKNESS, PARENTS))) == {"unchanged": 3}
    assert counts(bring(moderator, leave(SICKNESS, PARENTS))) == {"gone": 1, "unchanged": 2}


def test_overwriting_spares_an_edit_that_the_preview_could_not_show(moderator, first):
    preview = send(moderator, SECOND, preview=True)
    change(moderator, first["Holidays"], content=OWN_WORDS)
    assert counts(start(moderator, preview, overwrite=True))["kept"] == 1
    assert by_heading(moderator)["Holidays"]["content"] == OWN_WORDS


def test_an_old_preview_does_not_take_a_document_back(moderator, admin, first):
    preview = send(moderator, leave(HOLIDAYS), preview=True)
    bring(admin, SECOND)
    current = passages(moderator)
    [skipped] = start(moderator, preview)["skipped"]
    assert ("Send it again" in skipped["reason"], passages(moderator)) == (True, current)


def test_erasing_words_from_one_document_does_not_take_them_from_another(moderator, first):
    bring(moderator, leave(HOLIDAYS), "copy.md")
    waiting = send(moderator, FIRST, preview=True)
    moderator.call("post", "forget", {"memory_ids": [texts(moderator, "copy.md")[0][0]]})
    start(moderator, waiting)
    assert by_heading(moderator) == first


def test_files_that_queue_up_are_applied_in_order(moderator):
    send(moderator, FIRST)
    assert counts(bring(moderator, SECOND))["changed"] == 1


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_after_any_undo_the_latest_import_that_is_left_holds(moderator, order):
    standing = {}
    for number, text in enumerate([FIRST, SECOND, leave(JURY, HOLIDAYS.replace("25", "30"))]):
        standing[number] = (bring(moderator, text), texts(moderator))
    for number in order:
        importing.undo(moderator, standing.pop(number)[0])
        if standing:
            assert texts(moderator) == standing[max(standing)][1]
    assert not Memory.objects.exists()
    assert not Document.objects.exists()


def test_an_undo_leaves_what_was_edited_since(moderator):
    report = bring(moderator, FIRST)
    change(moderator, by_heading(moderator)["Holidays"], content=OWN_WORDS)
    importing.undo(moderator, report)
    assert [text for _, text in texts(moderator)] == [OWN_WORDS]
    assert counts(bring(moderator, FIRST)) == {"new": 2, "kept": 1}


def test_secrets_are_masked_and_that_is_no_change(moderator):
    text = "# Wifi\n## The password is hunter2-Xy7q\nFor guests, the password is hunter2-Xy7q."
    send(moderator, text, preview=True)
    bring(moderator, text)
    assert counts(bring(moderator, text)) == {"unchanged": 1}
    assert "hunter2" not in dump.everything()


@pytest.mark.parametrize("by_wipe", [True, False])
def test_erasing_reaches_names_past_versions_and_waiting_rows(admin, moderator, by_wipe):
    text = "# Quokka plan\n## Quokka days\nFeed the quokka at nine."
    bring(moderator, text, "quokka.md")
    bring(moderator, text.replace("nine", "ten"), "quokka.md")
    send(moderator, text, "quokka.md", preview=True)
    if by_wipe:
        admin.call("post", "wipe", {"layer": "public", "confirm": True})
    else:
        admin.call("post", "forget", {"memory_ids": [pk for pk, _ in texts(admin, "quokka.md")]})
    assert "quokka" not in dump.everything().lower()


def test_documents_outlive_the_import_that_brought_them(moderator, admin, first):
    moderator.call("post", "wipe", {"layer": "personal", "confirm": True})
    importing.undo(admin, bring(admin, SECOND))
    assert texts(admin) == [(row["id"], row["content"]) for row in first.values()]


@pytest.mark.parametrize("to_a_team", [False, True])
def test_an_export_brings_back_documents_that_can_be_updated(admin, support, to_a_team):
    admin.join(support)
    team = support if to_a_team else None
    bring(admin, FIRST)
    bring(admin, SECOND)
    bring(admin, leave(SICKNESS), "copy.md")
    change(admin, by_heading(admin)["Holidays"], content=OWN_WORDS)
    before = [(row["section"], row["content"]) for row in passages(admin)]
    export = importing.exported(admin, layer="public")
    admin.call("post", "wipe", {"layer": "public", "confirm": True})
    bring(admin, export, "export.json", team)
    assert bring(admin, export, "export.json", team)["stored"] == 0
    assert list(listed(admin, team)) == ["copy.md", "leave.md"]
    assert [(row["section"], row["content"]) for row in passages(admin, team=team)] == before
    assert counts(bring(admin, SECOND, team=team)) == {"kept": 1, "unchanged": 2}


def test_an_export_does_not_mix_an_old_version_into_a_document(admin):
    bring(admin, FIRST)
    export = importing.exported(admin, layer="public")
    assert importing.bring(admin, export, "export.json")["stored"] == 3  # As personal memories.
    assert not admin.namespace.documents.exists()
    admin.call("post", "wipe", {"layer": "public", "confirm": True})
    bring(admin, SECOND)
    report = bring(admin, export, "export.json")
    assert (report["stored"], report["duplicates"], report["rejected"]) == (0, 1, 2)


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\r\r\n"])
def test_other_line_ends_keep_the_blank_lines(line_end):
    assert encoding.decode(FIRST.replace("\n", line_end).encode()) == FIRST


def test_new_text_is_embedded_once_and_before_the_locks(moderator, monkeypatch):
    bring(moderator, FIRST)
    send(moderator, SECOND)
    steps, embed, lock = [], embedder.Embedder.documents, Namespace.lock

    def noting_texts(model, texts):
        steps.extend(texts)
        return embed(model, texts)

    monkeypatch.setattr(embedder.Embedder, "documents", noting_texts)
    monkeypatch.setattr(Namespace, "lock", lambda layer: (steps.append("lock"), lock(layer)))
    importing.work()

    first_lock = steps.index("lock")
    assert len(set(steps[:first_lock])) == 2
    assert set(steps[first_lock:]) == {"lock"}
