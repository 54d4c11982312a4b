import csv
import io
import json
from pathlib import Path
from uuid import UUID

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memories.curate import editing, merge
from memories.models import Review
from tests.support import dump
from tests.support.importing import bring, comparable, exported, undo

# Written by version 1.0. Never regenerate it: every later version must read it.
VERSION_1 = Path(__file__).parent / "files" / "export-v1.json"


def lived_in(person):
    """Gives a layer one of everything."""

    def add(content, **fields):
        return UUID(person.add(content, **fields)["id"])

    person.say("I'm allergic to sesame.", chat_id="a")
    locker = add("My locker is 214", title="Locker", tags=["work"], at="2024-03-10T09:00:00Z")
    editing.edit(person.caller, locker, content="My locker is 241", pinned=True)
    merge.merge(person.caller, [add("I play the oboe"), add("I play in a wind quintet")])
    editing.trash(person.caller, add("I keep bees"))
    editing.link(person.caller, add("I keep bees"), locker)
    editing.edit(
        person.caller, add("我的狗叫团子", scope="folder:home", local_only=True), status="paused"
    )
    add("I live in Tartu", at="2020-01-01T00:00:00Z")
    add("I live in Ghent", expires_at="2099-01-01T00:00:00Z")


def test_json_reads_back_whole(owner, outsider):
    lived_in(owner)
    report = bring(outsider, export := exported(owner))
    assert (report["stored"], report["left_out"]) == (10, [])
    assert comparable(exported(outsider)) == comparable(export)
    assert outsider.namespace.reviews.filter(kind=Review.Kind.CONFLICT).count() == 1
    whole = outsider.namespace.memories.filter(parts__isnull=False).first()
    assert len(merge.unmerge(outsider.caller, whole.pk)) == 2


def test_an_export_of_version_1_imports_whole(owner):
    assert bring(owner, VERSION_1.read_bytes())["left_out"] == []
    for then, now in zip(
        comparable(VERSION_1.read_bytes()), comparable(exported(owner)), strict=True
    ):
        assert {name: now[name] for name in then} == then
    assert "I'm allergic to sesame." in owner.recalled("What am I allergic to?")


def test_importing_ones_own_export_changes_nothing(owner):
    lived_in(owner)
    job = bring(owner, export := exported(owner))
    assert (job["stored"], comparable(exported(owner))) == (0, comparable(export))
    undo(owner, job)
    assert comparable(exported(owner)) == comparable(export)


def test_an_export_comes_back_after_a_wipe_and_can_be_undone(owner):
    lived_in(owner)
    export = exported(owner)
    owner.call("post", "wipe", {"layer": "personal", "confirm": True})
    job = bring(owner, export)
    assert comparable(exported(owner)) == comparable(export)
    undo(owner, job)
    assert comparable(exported(owner)) == []


def test_a_doctored_export_reaches_no_one_elses_memory_and_stores_no_secret(owner, outsider):
    theirs = outsider.add("I keep bees")["id"]
    owner.add("I play the oboe")
    export = json.loads(exported(owner))
    [memory] = export["memories"]
    memory |= {
        "id": theirs,
        "merged_into": "nowhere",
        "content": "I sing",
        "created_at": "2024-01-01T00:00:00Z",
    }
    memory["links"] = [{"target": theirs, "kind": "related", "created_at": memory["at"]}]
    memory["revisions"][0]["content"] = "I sing, and my password is hunter2222\0"
    export["memories"].append(memory | {"revisions": memory["revisions"] * 2})
    report = bring(owner, export)
    assert (report["stored"], "same version" in report["left_out"][0]["reason"]) == (1, True)
    assert (outsider.contents(), owner.namespace.links.filter(target=theirs).count()) == (
        ["I keep bees"],
        0,
    )
    assert "hunter2222" not in dump.everything()


def test_an_export_holds_only_the_callers_own_layer(owner, outsider, moderator):
    outsider.add("I keep bees")
    moderator.add("A sprint lasts two weeks", layer="public")
    assert comparable(exported(owner)) == []
    owner.call("get", "export", {"layer": "public"}, status=403)
    assert owner.browser.get("/export?layer=public").status_code == 403
    assert [memory["content"] for memory in comparable(exported(moderator, layer="public"))] == [
        "A sprint lasts two weeks"
    ]


@pytest.mark.parametrize(
    "text", ["=1+1", "+49 30 1234 is my number", "-2+3", "@SUM(A1)", "＝1+1", "'=1+1"]
)
def test_a_formula_stays_text_in_a_spreadsheet_and_reads_back(owner, outsider, text):
    owner.add(text, title=text, tags=[text])
    [row] = csv.DictReader(
        io.StringIO((sheet := exported(owner, format="csv")).decode("utf-8-sig"))
    )
    assert (row["content"], row["title"], row["tags"]) == (
        f"'{text}",
        f"'{text}",
        f"'{text.casefold()}",
    )
    bring(outsider, sheet, "memories.csv")
    assert outsider.contents() == [text]


def test_a_tag_with_a_separator_in_it_reads_back_from_a_spreadsheet_as_one(owner, outsider):
    tags = {
        "I keep bees": ["蜂、蜜"],
        "I play the oboe": ["木管，双簧管"],
        "My office is on the third floor": ["room #b"],
        "I drive a van": ["car", "fuel; tax"],
    }
    for content, theirs in tags.items():
        owner.add(content, tags=theirs)
    bring(outsider, exported(owner, format="csv"), "memories.csv")
    assert dict(outsider.namespace.memories.values_list("content", "tags")) == tags


def test_the_number_of_queries_does_not_grow_with_the_memories(owner):
    counts = []
    for content in ("I keep bees", "I play the oboe"):
        owner.add(content)
        with CaptureQueriesContext(connection) as queries:
            exported(owner)
        counts.append(len(queries))
    assert counts[0] == counts[1]


text = st.text("abé团😀 ,;|'\"=-[]#\n\\", min_size=1, max_size=20).filter(str.strip)
items = st.fixed_dictionaries(
    {"content": text, "title": text, "tags": st.lists(text, max_size=3), "pinned": st.booleans()},
    optional={
        "at": st.just("2024-03-10T09:30:00.123456+02:00"),
        "local_only": st.booleans(),
        "scope": st.just("a"),
    },
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(item=items)
def test_any_memory_survives_both_formats(owner, outsider, guest, item):
    with transaction.atomic():
        assert owner.add(**item)["outcome"] == "stored"
        bring(outsider, exported(owner))
        bring(guest, exported(owner, format="csv"), "memories.csv")
        assert comparable(exported(outsider)) == comparable(exported(owner))
        assert exported(guest, format="csv") == exported(owner, format="csv")
        transaction.set_rollback(True)
