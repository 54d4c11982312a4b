"""An old chat never overrules what was said or done after it."""

import json
from datetime import UTC, datetime

import pytest

from memories.imports import running
from memories.imports.entry import Entry
from memories.imports.exports.archive import Item
from memories.imports.rows import row_of
from memories.models import Change, Import, Memory, Review, Source
from memories.retain import quieting
from tests.support import importing, people
from tests.support.llm import fact, facts

pytestmark = pytest.mark.django_db

LEEDS = "I live in Leeds."
YORK = "I live in York."


def chat(year, *said):
    """The person's messages, with an answer between them. A year of None leaves them undated."""
    texts = [text for one in said for text in (one, "I see.")]
    start = datetime(year or 2000, 3, 8, 12, tzinfo=UTC).timestamp()
    made = importing.chat(*texts, chat_id=f"{year}: {said[0]}", start=start)
    if not year:
        for message in made["chat"]["history"]["messages"].values():
            del message["timestamp"]
    return made


def bring(person, *chats, **options):
    return importing.bring(person, list(chats), "chats.json", **options)


def state(memory_id):
    fields = ("content", "status", "kind", "version", "last_said_at", "expires_at", "tags")
    return Memory.objects.values(*fields).get(pk=memory_id)


def questions():
    return Review.objects.filter(closed_at=None)


def news():
    return Change.objects.filter(is_new=True, channel="import")


def moves_house(request):
    """Takes each message for a new address, in place of whatever it is shown."""
    [*_, said] = [text for text in (LEEDS, YORK) if text in request.turn["latest_message"]]
    content = said.replace("I live", "User lives")
    if "User lives" in json.dumps(request.turn):
        return facts(fact(content, said, action="replace", ids=["1"]))
    return facts(fact(content, said))


@pytest.fixture(params=["an LLM", "none"])
def reader(request):
    if request.param == "an LLM":
        request.getfixturevalue("llm").default = moves_house


def homes(person):
    return [content.split()[-1] for content in person.contents()]


@pytest.mark.parametrize("year", [2023, None, 2999])
@pytest.mark.parametrize("pinned", [False, True])
def test_an_old_address_becomes_history_and_nobody_is_asked(owner, reader, year, pinned):
    newer = owner.add("User lives in York.", pinned=pinned)["id"]
    before = state(newer)

    bring(owner, chat(year, LEEDS))

    assert state(newer) == before
    assert homes(owner) == ["York."]
    assert Memory.objects.get(content__contains="Leeds").status == "replaced"
    assert not questions()


@pytest.mark.parametrize("action", ["replace", "merge", "retire"])
def test_what_an_llm_proposes_leaves_a_newer_memory_as_it_is(owner, llm, action):
    newer = owner.add("User has a dog called Rex.")["id"]
    before = state(newer)
    said = "I have a cat called Tom."
    merged = "User has a cat called Tom and a dog called Rex."
    llm.say(facts(fact(merged, said, action=action, ids=["1"])))

    bring(owner, chat(2023, said))

    assert state(newer) == before
    assert merged not in owner.contents()
    assert (said in owner.contents()) == (action == "merge")
    assert not questions()


@pytest.mark.parametrize("year", [2023, None])
@pytest.mark.parametrize(
    "said",
    [
        "Forget that I keep bees.",
        "Forget everything about me.",
        "Never remember anything about bees.",
        "Remember that I am keeping bees.",
        "Remember for the support team that I keep bees.",
    ],
)
def test_an_old_request_does_nothing_to_a_newer_memory(member, said, year):
    newer = member.add("I keep bees.")["id"]
    before = state(newer)

    bring(member, chat(year, said))

    assert state(newer) == before
    assert member.namespace.never_remember == []
    assert not Memory.objects.exclude(namespace=member.namespace)
    assert not questions()
    assert not news()


def test_an_old_request_holds_for_what_is_older_still(owner):
    owner.add("I keep bees.", at="2020-01-01T12:00:00Z")

    bring(owner, chat(2023, "Forget that I keep bees.", "Never remember anything about my health."))

    assert owner.contents() == []
    assert len(owner.namespace.never_remember) == 1
    assert [change.action for change in news()] == ["removed"]


def test_what_was_restored_since_is_not_forgotten_again(owner):
    memory = owner.add("I keep bees.", at="2020-01-01T12:00:00Z")["id"]
    owner.call("delete", f"memories/{memory}")
    owner.call("post", f"memories/{memory}/restore")

    bring(owner, chat(2023, "Forget that I keep bees."))

    assert owner.contents() == ["I keep bees."]
    assert not questions()


@pytest.mark.parametrize("previewed", [False, True])
def test_an_old_instruction_gives_way_to_a_newer_one(owner, previewed):
    owner.add("Always answer in French.", kind="instruction")
    old = [chat(2023, "From now on, always answer in German.")]
    job = importing.send(owner, old, "chats.json", preview=previewed)
    owner.call("post", f"imports/{job['id']}/start")
    importing.work()

    assert owner.contents() == ["Always answer in French."]
    assert Memory.objects.get(content__contains="German").status == "replaced"
    assert not questions()


def test_an_old_instruction_does_not_promote_a_newer_memory(owner):
    said = "Always answer in metric units."
    newer = owner.add(said, kind="preference")["id"]

    bring(owner, chat(2023, said))

    assert state(newer)["kind"] == "preference"


@pytest.mark.parametrize("said", ["I have two cats.", "I own two cats.", "I've 2 cats."])
@pytest.mark.parametrize("act", ["edit", "trash"])
def test_what_was_corrected_or_deleted_since_does_not_come_back(owner, act, said):
    memory = owner.add("User has two cats.", at="2022-01-01T12:00:00Z")["id"]
    if act == "edit":
        owner.call("patch", f"memories/{memory}", {"content": "I have three cats.", "version": 1})
    else:
        owner.call("delete", f"memories/{memory}")
    before = owner.contents()

    bring(owner, chat(2023, f"Remember that {said}", "Remember that my cat Tom is deaf."))

    assert set(owner.contents()) == {*before, "My cat Tom is deaf."}
    assert not questions()


def test_what_was_replaced_since_is_not_stored_again(owner, llm):
    llm.default = moves_house
    owner.say(LEEDS, at="2022-01-01T12:00:00Z")
    owner.say(YORK)

    bring(owner, chat(2023, LEEDS))

    assert homes(owner) == ["York."]
    assert Memory.objects.count() == 2


def test_chats_are_read_from_the_oldest_on_however_the_file_lists_them(owner, reader, monkeypatch):
    monkeypatch.setattr(running, "BATCH", 1)
    monkeypatch.setattr(running, "SLICE_SECONDS", 0)
    importing.send(owner, [chat(2024, LEEDS), chat(2023, YORK), chat(2022, LEEDS)], "chats.json")

    while running.run_slice(owner.namespace.pk):
        people.work()
        assert not Source.objects.filter(status="done")
    people.work()

    assert homes(owner) == ["Leeds."]
    assert Memory.objects.get(status="active").last_said_at.year == 2024
    assert not questions()
    assert not news()


@pytest.mark.parametrize("order", [1, -1])
def test_two_imports_agree_in_either_order_and_undo_brings_the_older_back(owner, reader, order):
    files = [(2022, LEEDS), (2024, YORK)][::order]
    jobs = {year: bring(owner, chat(year, said)) for year, said in files}
    assert homes(owner) == ["York."]
    assert not questions()

    importing.undo(owner, jobs[2024])

    assert homes(owner) == ["Leeds."]


def test_what_is_said_again_after_it_was_forgotten_holds(owner):
    told = "Remember that I keep bees."

    bring(owner, chat(2024, told), chat(2023, "Forget that I keep bees."), chat(2022, told))

    assert owner.contents() == ["I keep bees."]


def test_in_an_undated_chat_forget_that_means_the_message_before_it(owner):
    said = ["Remember that I keep bees.", "Forget that.", "Remember that I play the oboe."]

    bring(owner, chat(None, *said))

    assert owner.contents() == ["I play the oboe."]


def test_an_exports_own_memories_prevail_over_its_chats(owner, reader):
    importing.send(owner, [chat(2023, LEEDS)], "chats.json")
    own = Entry("Memory 1", Item(content="User lives in York."))
    row_of(Import.objects.get(), own, whole=False).save()

    importing.work()

    assert homes(owner) == ["York."]
    assert not questions()
    page = owner.browser.get(f"/import/{Import.objects.get().pk}").text
    assert "from the file’s own and 1 message" in page


@pytest.mark.parametrize(("day", "text"), [("", LEEDS), ("## 2023-01-01", "User lives in Leeds.")])
def test_only_a_note_with_a_later_date_rewords_what_was_said_here(owner, day, text):
    owner.add(LEEDS, at="2022-01-01T00:00:00Z")

    job = importing.bring(owner, f"{day}\n- User lives in Leeds.", "MEMORY.md")

    assert (job["duplicates"], owner.contents()) == (1, [text])


def test_next_week_is_counted_from_the_day_it_was_said(owner):
    bring(owner, chat(2023, "Remember that I have my driving test next week."))

    memory = Memory.objects.get()
    assert memory.event_from.isoformat() == "2023-03-13"
    given = owner.briefing("What's on next week?")["context"]
    assert all("2023" in line for line in given.splitlines() if "driving test" in line)
    assert "driving test" not in owner.briefing("Write a haiku about rain.")["context"]


def test_what_was_to_last_until_a_day_now_past_is_not_recalled(owner, llm):
    said = "I am staying in Porto until next week."
    llm.say(facts(fact("User is staying in Porto.", said, expires="2023-03-19")))

    bring(owner, chat(2023, said))

    assert Memory.objects.get().has_ended
    assert owner.recalled("Where am I staying?") == []


def test_review_and_recent_changes_keep_only_the_latest_of_an_import(owner, llm, monkeypatch):
    monkeypatch.setattr(quieting, "MOST_QUESTIONS", 1)
    monkeypatch.setattr(quieting, "MOST_CHANGES", 1)
    known = ["Basalt is a volcanic rock.", "Otters sleep holding paws."]
    rules = ["From now on, never use emoji.", "From now on, always answer in German."]
    told = ["Remember that I keep bees.", "Remember that I play the oboe."]
    llm.say(*(facts(fact(text, text, layer="public", kind="claim")) for text in known))
    chats = [chat(2015 + age, text) for age, text in enumerate([*known, *rules, *told])]
    job = importing.send(owner, chats, "chats.json", preview=True)
    owner.call("post", f"imports/{job['id']}/start")
    importing.work()

    drafted, instructed = sorted(question.memory.content for question in questions())[::-1]
    assert (drafted, "German" in instructed) == (known[1], True)
    assert len(owner.contents(status="trashed")) == 2
    assert [change.memory.content for change in Change.objects.all()] == ["I play the oboe."]
    assert len(owner.contents()) == 2
