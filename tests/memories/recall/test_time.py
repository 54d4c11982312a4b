from datetime import UTC, datetime

import pytest
import time_machine

from memories.curate import upkeep
from memories.models import Memory, Revision, Status
from memories.recall.context import PAST
from memories.search import reembed, vector_index
from memories.store import gate
from memories.store.candidate import Candidate
from tests.benchmarks.scale import Filler
from tests.support import changes, curation, importing
from tests.support.changes import learn
from tests.support.people import Person

SAID = "2025-06-11T10:00:00+02:00"  # A Wednesday.
LATER = "2025-09-10T10:00:00+02:00"
LONG_AGO = datetime(2025, 6, 11, 8, tzinfo=UTC)
DENTIST = "I see the dentist on Friday."
BERLIN = "I live in Berlin."
BEFORE = "Where did I live before?"


def event(person, memory_id):
    memory = person.memory(memory_id)
    return memory["event_from"], memory["event_until"]


def day(text):
    return text, text


def edit(person, memory_id, **fields):
    person.call("patch", f"memories/{memory_id}", fields)


def move_house(person, **fields):
    old = learn(person, BERLIN, at=LONG_AGO, **fields)
    return old, learn(person, "I live in Lisbon.", replaces=[old.pk], scope=old.scope)


@pytest.mark.parametrize(
    "said",
    [
        "Remember that I have an exam next Friday.",
        "Merk dir, dass ich nächsten Freitag eine Prüfung habe.",
        "Recuerda que tengo un examen el próximo viernes.",
        "Souviens-toi que j'ai un examen vendredi prochain.",
        "Lembre-se que tenho uma prova na próxima sexta.",
        "Запомни, что у меня экзамен в пятницу.",
        "记住我这周五有考试。",
    ],
)
def test_what_is_said_in_a_chat_gets_its_date(owner, said):
    owner.say(said, at=SAID)
    assert event(owner, Memory.objects.get().pk) == day("2025-06-13")


def test_the_day_is_the_speakers(owner):
    added = owner.add("I fly to Oslo tomorrow.", at="2025-06-11T23:30:00-07:00")
    assert event(owner, added["id"]) == day("2025-06-12")
    owner.add(DENTIST, at=SAID)
    same_moment = ["2025-06-12T23:30:00-07:00", "2025-06-13T06:30:00Z"]
    firsts = [owner.recalled("anything today?", at=at)[0] for at in same_moment]
    assert firsts == ["I fly to Oslo tomorrow.", DENTIST]


def test_an_edit_moves_the_date_only_if_it_changes_the_words_for_it(owner):
    added = owner.add(DENTIST, at=SAID)["id"]
    edit(owner, added, content="I see the orthodontist on Friday.")
    edit(owner, added, title="Teeth")
    assert event(owner, added) == day("2025-06-13")
    # It is already 2 July where the speaker is.
    with time_machine.travel(datetime(2025, 7, 1, 22, 30, tzinfo=UTC)):
        edit(owner, added, content="I see the orthodontist tomorrow.")
    assert event(owner, added) == day("2025-07-03")
    edit(owner, added, content="I see an orthodontist.")
    assert event(owner, added) == (None, None)
    edit(owner, added, content=DENTIST)
    assert event(owner, added) == day("2025-06-13")
    edit(owner, added, at=LATER)
    assert event(owner, added) == day("2025-09-12")


@pytest.mark.parametrize("again", [DENTIST, "I am seeing the dentist on Friday."])
def test_saying_it_again_counts_from_then(owner, again):
    added = owner.add(DENTIST, at=SAID)["id"]
    assert owner.add(again, at=LATER)["id"] == added
    assert event(owner, added) == day("2025-09-12")


def test_undoing_a_rewording_puts_the_date_back(owner):
    added = owner.add(DENTIST, at=SAID)["id"]
    owner.add("I am seeing the dentist on Friday.", at=LATER)
    changes.undo(owner, changes.latest(owner))
    assert event(owner, added) == day("2025-06-13")


def test_a_merge_keeps_its_parts_date(owner):
    parts = [owner.add(DENTIST, at=SAID), owner.add("My molar aches.", at=LATER)]
    whole = curation.merged(owner, *(part["id"] for part in parts))
    assert event(owner, whole) == day("2025-06-13")


def test_the_date_is_exported_and_read_back(owner):
    edit(owner, owner.add(DENTIST, at=SAID)["id"], content="I see the vet on Friday.")
    other = Person.named("other")
    importing.bring(other, importing.exported(owner), "export.json")
    assert event(other, other.namespace.memories.get().pk) == day("2025-06-13")


def test_an_earlier_releases_memories_get_their_dates_in_the_background(owner):
    added = owner.add(DENTIST, at=SAID)["id"]
    edit(owner, added, content="I see the vet on Friday.")
    Memory.objects.update(event_from=None, event_until=None, recall_embedder="")
    reembed.catch_up()
    assert event(owner, added) == day("2025-06-13")


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (DENTIST, "13 Jun 2025"),
        ("I move next week.", "16 Jun 2025 to 22 Jun 2025"),
        ("I retire in May 2030.", "May 2030"),
        ("I gave up meat in 2019.", "2019"),
        ("Ana's birthday is on 2 August.", "2 Aug, every year"),
    ],
)
def test_its_page_shows_the_date(owner, content, shown):
    page = owner.browser.get(f"/memories/{owner.add(content, at=SAID)['id']}")
    assert f"<dt>When</dt><dd>{shown}</dd>" in page.text


@pytest.mark.parametrize(
    "asked",
    [
        "what's on next week?",
        "was steht nächste Woche an",
        "que tengo la semana que viene",
        "j'ai quoi la semaine prochaine",
        "o que tenho semana que vem",
        "что у меня на следующей неделе",
        "我下周有什么安排",
    ],
)
def test_the_ranges_memories_come_first_with_no_word_in_common(owner, asked):
    inside = {"The boiler is serviced on 17 June.", "Ana was born on 20 June 1990."}
    others = ["I plan my week on paper.", "My MOT is on 30 June.", "I hope to marry in 2025."]
    owner.add_all([{"content": content, "at": SAID} for content in [*others, *inside]])
    assert set(owner.recalled(asked, at=SAID, k=2)) == inside
    assert owner.recall(asked, at=SAID)["relevant_context"].count("2025-06-11.") == 1


@pytest.mark.django_db(transaction=True)
def test_a_large_namespaces_index_hides_neither_an_event_nor_the_past(owner):
    Filler(["I plan my week on paper", "I like living here"]).fill(owner.namespace, 3000)
    owner.add("The boiler is serviced on 17 June.", at=SAID)
    move_house(owner)
    vector_index.maintain()
    assert owner.recalled("what's on next week?", at=SAID)[0].startswith("The boiler")
    assert BERLIN in owner.recalled(BEFORE)


def test_a_birthday_is_found_across_the_new_year(owner):
    owner.add("Ana's birthday is on 2 January.", at=SAID)
    assert owner.recalled("anything next week?", at="2031-12-24T10:00:00Z")


@pytest.mark.parametrize("swept", [False, True])
def test_an_event_that_has_expired_is_found_by_its_date_alone(owner, swept):
    owner.add(DENTIST, at=SAID, pinned=True)
    Memory.objects.update(expires_at="2025-06-13T23:59:00+02:00")
    if swept:
        upkeep.run()
        assert Memory.objects.get().status == Status.EXPIRED
    assert owner.recalled("what did I do yesterday?", at="2025-06-14T10:00:00+02:00") == [DENTIST]
    assert owner.recalled("what happened in June?", at=LATER) == [DENTIST]
    assert owner.recalled("when do I see the dentist?") == []


def test_one_that_expired_while_paused_is_not(owner):
    edit(owner, owner.add(DENTIST, at=SAID)["id"], status="paused")
    Memory.objects.update(expires_at="2025-06-13T23:59:00+02:00")
    upkeep.run()
    assert owner.recalled("what happened in June?", at=LATER) == []


def test_a_plan_that_was_called_off_is_not_in_the_week_that_held_both_days(owner):
    owner.add(DENTIST, at=SAID)
    Memory.objects.update(expires_at="2025-06-11T12:00:00+02:00")
    assert owner.recalled("what's on this week?", at="2025-06-11T13:00:00+02:00") == []


@pytest.mark.parametrize("options", [{}, {"k": 3}])
def test_a_ranges_many_events_leave_room_for_what_is_asked_about(owner, options):
    peonies = "My mother's favourite flowers are peonies."
    events = [f"Ticket {4000 + day} for the depot is due on {day} July." for day in range(1, 32)]
    owner.add_all([{"content": content, "at": SAID} for content in [peonies, *events]])
    asked = "Which flowers should I buy for my mother in July?"
    assert peonies in owner.recall(asked, at=SAID, **options)["context"]
    assert owner.recalled(asked, at=SAID, **options)[0] in events


def test_a_follow_up_keeps_the_range_unless_it_names_its_own(owner):
    boiler = "The boiler is serviced on 17 June."
    owner.add_all([{"content": content, "at": SAID} for content in [boiler, DENTIST]])
    for follow_up, first in [("anything else?", boiler), ("and on Friday?", DENTIST)]:
        chat = [{"role": "user", "content": text} for text in ["what's on next week?", follow_up]]
        assert owner.briefing(chat, at=SAID)["memories"][0]["content"] == first


def test_what_was_said_then_comes_after_what_happened_then(owner):
    owner.add(DENTIST, at=SAID)
    owner.add("I have taken up the cello.", at="2025-06-13T23:00:00+02:00")
    owner.add("I keep bees.", at="2025-06-14T00:30:00+02:00")
    found = owner.recalled("what happened yesterday?", at="2025-06-14T10:00:00+02:00")
    assert found[:2] == [DENTIST, "I have taken up the cello."]


def test_a_day_named_in_passing_does_not_bring_all_that_was_said_on_it(owner):
    owner.add("I have taken up the cello.", at=SAID)
    asked = "why did the stock markets in Asia fall so sharply yesterday?"
    assert owner.recalled(asked, at="2025-06-12T10:00:00+02:00") == []


@pytest.mark.parametrize("fence", [{"scope": "work"}, {"local_only": True}])
def test_scopes_and_local_only_hold(owner, fence):
    owner.add(DENTIST, at=SAID, **fence)
    move_house(owner, **fence)
    for asked in (BEFORE, "what's on this week?", "what did I say today?"):
        assert owner.recalled(asked, at=SAID, model="cloud") == []


@pytest.mark.parametrize(
    "asked",
    [
        BEFORE,
        "wo habe ich früher gewohnt",
        "donde vivia antes",
        "где я жил раньше",
        "我以前住在哪里",
    ],
)
def test_a_question_about_the_past_finds_what_was_replaced(owner, asked):
    move_house(owner)
    assert f"{PAST} {BERLIN}" in owner.recall(asked)["context"]
    assert owner.recalled(asked)[0] == BERLIN


@pytest.mark.parametrize("asked", ["Where do I live?", "Is Berlin nice?", "what happened in June?"])
def test_an_ordinary_request_does_not(owner, asked):
    move_house(owner)
    assert BERLIN not in owner.recalled(asked, at=LATER, standing=True)


def trashed(person):
    person.call("delete", f"memories/{move_house(person)[0].pk}")


def forgotten(person):
    curation.erase(person, move_house(person)[0].pk)


def forgotten_in_a_chat(person):
    move_house(person)
    person.say("Forget everything about Berlin.")


def said_again_and_trashed(person):
    move_house(person)
    person.call("delete", f"memories/{learn(person, BERLIN).pk}")


def paused_and_replaced(person):
    old = learn(person, BERLIN, at=LONG_AGO)
    edit(person, old.pk, status="paused")
    learn(person, "I live in Lisbon.", replaces=[old.pk])
    assert curation.fresh(old).status == Status.REPLACED


def never_accepted(person):
    old = learn(person, BERLIN, at=LONG_AGO, status=Status.PENDING)
    learn(person, "I live in Lisbon.", replaces=[old.pk])
    assert curation.fresh(old).status == Status.REPLACED


def merged_away(person):
    parts = curation.keep(person, BERLIN, "I rent.")
    curation.merged(person, *(part.pk for part in parts), content="I rent a flat.")


def undone(person):
    old = learn(person, "I live in Lisbon.", at=LONG_AGO)
    learn(person, BERLIN, replaces=[old.pk])
    changes.undo(person, changes.latest(person))


def replacement_undone_after_it_was_replaced(person):
    old = learn(person, "I live in Lisbon.", at=LONG_AGO)
    berlin = learn(person, BERLIN, replaces=[old.pk])
    learn(person, "I live in Oslo.", replaces=[berlin.pk])
    for change in changes.listed(person)[:2]:
        changes.undo(person, change)
    learn(person, "I live in Rome.", replaces=[old.pk])


def turned_down(person):
    curation.conflict(person, "I live in Lisbon.", BERLIN)
    curation.answer(person, "old", ["I live in Lisbon.", BERLIN])


def turned_down_and_the_other_said_again(person):
    turned_down(person)
    learn(person, "I live in Lisbon.")


def turned_down_in_an_earlier_release(person):
    turned_down(person)
    assert Revision.objects.filter(action="turned down").update(action="replaced")


def import_undone(person):
    job = importing.bring(person, BERLIN)
    learn(person, "I live in Lisbon.", replaces=[person.namespace.memories.get().pk])
    importing.undo(person, job)


def replaced_in_public(person):
    admin = Person.named("admin", is_superuser=True)
    admin.add(BERLIN, layer="public")
    [new] = gate.admit(
        admin.caller,
        admin.caller.public,
        [Candidate("I live in Lisbon.", replaces=[Memory.objects.get().pk])],
    )
    assert Memory.objects.exclude(pk=new.id).get().status == Status.REPLACED


@pytest.mark.parametrize(
    "history",
    [
        trashed,
        forgotten,
        forgotten_in_a_chat,
        said_again_and_trashed,
        paused_and_replaced,
        never_accepted,
        merged_away,
        undone,
        replacement_undone_after_it_was_replaced,
        turned_down,
        turned_down_and_the_other_said_again,
        turned_down_in_an_earlier_release,
        import_undone,
        replaced_in_public,
    ],
)
def test_what_was_taken_away_is_never_given_as_past(owner, history):
    history(owner)
    assert BERLIN not in owner.recalled("Where did I live before, was it Berlin?")


def test_what_gave_way_to_a_newer_one_by_an_answer_is_past(owner):
    curation.conflict(owner, BERLIN, "I live in Lisbon.")
    curation.answer(owner, "new", [BERLIN, "I live in Lisbon."])
    assert BERLIN in owner.recalled(BEFORE)


def test_forgetting_in_the_past_tense_finds_what_was_replaced(owner):
    old, new = move_house(owner)
    owner.say("Forget that I lived in Berlin.")
    assert [curation.fresh(one).status for one in (old, new)] == [Status.TRASHED, Status.ACTIVE]
    assert curation.questions(owner) == []
