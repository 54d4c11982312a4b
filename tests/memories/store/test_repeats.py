"""What saying a thing again, or editing it, does to its date and its settings."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Memory
from tests.support.curation import erase, questions
from tests.support.dump import everything
from tests.support.importing import bring, exported

OSLO, GHENT = "I live in Oslo.", "I live in Ghent."
JANUARY, MARCH, JUNE = (f"2026-{month}-10T12:00:00Z" for month in ("01", "03", "06"))
OBOE, REWORDED = "I play the oboe.", "User plays the oboe"


def block(person):
    return person.recall("Where do I live?")["context"]


@pytest.mark.parametrize(
    "say_again",
    [
        lambda person: person.add(OSLO, at=JUNE),
        lambda person: person.add("User lives in Oslo", at=JUNE),
        lambda person: person.say(OSLO, at=JUNE),
        lambda person: bring(person, [{"content": OSLO, "created_at": JUNE}], "a.json"),
    ],
)
def test_a_memory_is_dated_when_it_was_last_said(owner, say_again):
    oslo = owner.add(OSLO, at=JANUARY)["id"]
    owner.add(GHENT, at=MARCH)
    say_again(owner)
    text = owner.memory(oslo)["content"]
    assert f"[2026-06-10] {text}" in block(owner)
    assert [owner.memory(oslo)[name] for name in ("at", "last_said_at")] == [JANUARY, JUNE]
    assert questions(owner) == [("conflict", text, GHENT)]


def test_an_older_repeat_does_not_move_the_date_back(owner):
    owner.add(OSLO, at=JUNE)
    owner.add(OSLO, at=JANUARY)
    assert f"[2026-06-10] {OSLO}" in block(owner)


def test_new_words_date_it_today_and_new_tags_do_not(owner):
    oslo = owner.add(OSLO, at=JANUARY)["id"]
    owner.call("patch", f"memories/{oslo}", {"tags": ["home"]})
    assert "[2026-01-10]" in block(owner)
    owner.call("patch", f"memories/{oslo}", {"content": "I live in Oslo, by the fjord."})
    assert f"[{timezone.localdate()}]" in block(owner)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ([{"content": OSLO, "created_at": JANUARY, "updated_at": JUNE}], "a.json"),
        ([{"content": OSLO, "created_at": 1768046400, "updated_at": 1781092800}], "a.json"),
        (f"Memory;Created;Updated at\n{OSLO};10.01.2026;10.06.2026", "a.csv"),
    ],
)
def test_an_import_heeds_when_a_row_was_updated(owner, file, name):
    bring(owner, file, name)
    assert f"[2026-06-10] {OSLO}" in block(owner)
    assert owner.call("get", "memories")["results"][0]["at"] == JANUARY


def test_an_end_date_given_with_a_repeat_is_kept(owner):
    end = timezone.now() + timedelta(days=9)
    owner.add(OBOE)
    assert owner.add(REWORDED, expires_at=end)["outcome"] == "duplicate"
    assert Memory.objects.get().expires_at == end


def test_a_rewording_on_the_page_changes_nothing_until_the_person_chooses(owner):
    owner.add(OBOE)
    form = {"content": REWORDED, "kind": "fact", "tags": "music", "local_only": "on"}
    form["expires_at"] = "2100-01-01"
    assert owner.browser.get("/").status_code == 200
    before = everything()
    assert "Looks like the same thing" in owner.browser.post("/memories/new", form).text
    assert everything() == before

    owner.browser.post("/memories/new", form | {"same": ""})
    memory = Memory.objects.get()
    assert (memory.tags, memory.local_only, memory.expires_at.year) == (["music"], True, 2100)


@pytest.mark.parametrize(
    "first_time",
    [
        lambda person: person.browser.post("/memories/new", {"content": REWORDED, "kind": "fact"}),
        lambda person: person.add(REWORDED),
        lambda person: bring(person, REWORDED),
        lambda person: person.add(REWORDED, at=JANUARY),
    ],
    ids=["page", "API", "import", "older"],
)
def test_erased_words_do_not_stay_as_another_memorys_source(owner, first_time):
    owner.add(OBOE)
    first_time(owner)
    [text] = owner.contents()
    [other] = {OBOE, REWORDED} - {text}
    owner.browser.post("/memories/new", {"content": other, "kind": "fact", "both": ""})
    erase(owner, Memory.objects.get(content=other).pk)
    assert owner.contents() == [text]
    assert other not in everything() + exported(owner).decode()


def test_an_end_that_had_passed_before_it_was_last_said_is_not_taken(owner):
    owner.add(OSLO)
    bring(owner, [{"content": OSLO, "at": "2020-01-01", "expires_at": "2021-01-01"}], "a.json")
    assert Memory.objects.get().expires_at is None


@pytest.mark.parametrize(
    ("news", "field", "value"),
    [
        ({"updated_at": JUNE}, "last_said_at", JUNE),
        ({"local_only": True}, "local_only", True),
        ({"expires_at": "2100-01-01T00:00:00Z"}, "expires_at", "2100-01-01T00:00:00Z"),
    ],
)
def test_a_row_that_was_imported_before_can_bring_news(owner, news, field, value):
    row = {"content": OSLO, "created_at": JANUARY}
    bring(owner, [row], "a.json")
    bring(owner, [row | news], "a.json")
    assert owner.call("get", "memories")["results"][0][field] == value
