"""Whatever door changes a status, the questions, conflicts and replacements are settled."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.curate import upkeep
from memories.errors import ConflictError
from memories.models import Memory, Review, Status
from memories.store import conflicts, history, lifecycle, moves
from tests.support.curation import answer, erase, fresh, keep, merged, questions
from tests.support.importing import bring, exported
from tests.support.llm import fact, facts

AHO, BERG, COSTA = (f"My dentist is Dr {name}." for name in ("Aho", "Berg", "Costa"))
SIEMENS, BOSCH = "I work at Siemens.", "I work at Bosch now."


def add(person, *contents, **fields):
    return [person.add(content, **fields)["id"] for content in contents]


def pairs(person, route="reviews"):
    return [set(texts) for kind, *texts in questions(person, route) if kind == "conflict"]


def bulk(person, action, memory_id):
    person.call("post", "memories/bulk", {"action": action, "ids": [memory_id]})


def switch(person, memory_id, status):
    person.call("patch", f"memories/{memory_id}", {"status": status})


def expire(person, memory_id):
    person.call("patch", f"memories/{memory_id}", {"expires_at": timezone.now()})
    upkeep.run()


def restore(person, memory_id):
    return person.call("post", f"memories/{memory_id}/restore")


def trash(person, memory_id):
    person.call("delete", f"memories/{memory_id}")


# Each way in which a memory stops being active, with the way back.
ABSENCES = {
    "paused": (lambda p, m: switch(p, m, "paused"), lambda p, m: switch(p, m, "active")),
    "paused in bulk": (lambda p, m: bulk(p, "pause", m), lambda p, m: bulk(p, "resume", m)),
    "deleted": (trash, restore),
    "deleted in bulk": (lambda p, m: bulk(p, "trash", m), lambda p, m: bulk(p, "restore", m)),
    "expired": (expire, restore),
    "merged": (
        lambda p, m: trash(p, merged(p, m, p.add("I ski.")["id"], content="Odds and ends.")),
        lambda p, m: p.call("post", f"memories/{Memory.objects.get(pk=m).merged_into_id}/unmerge"),
    ),
}
absences = pytest.mark.parametrize(("leave", "come_back"), ABSENCES.values(), ids=ABSENCES)


def test_a_move_that_the_table_lacks_is_refused(owner):
    [memory] = keep(owner, "I ski.", status=Status.PENDING)
    with pytest.raises(ConflictError, match="pending can't be resumed"):
        lifecycle.move([memory], moves.RESUME, None)
    with pytest.raises(TypeError):
        history.save(memory, "kept", None, status=Status.ACTIVE)
    assert fresh(memory).status == "pending"


@absences
@pytest.mark.parametrize("side", [0, 1])
def test_a_question_is_open_again_when_its_memory_comes_back(owner, leave, come_back, side):
    ids = add(owner, AHO, BERG)
    leave(owner, ids[side])
    come_back(owner, ids[side])
    assert questions(owner) == [("conflict", BERG, AHO)]


@absences
def test_a_memory_that_comes_back_meets_what_was_said_meanwhile(owner, leave, come_back):
    [old] = add(owner, AHO)
    leave(owner, old)
    add(owner, BERG)
    assert pairs(owner) == []
    come_back(owner, old)
    assert questions(owner) == [("conflict", BERG, AHO)]


@absences
def test_a_pair_that_is_both_true_is_not_asked_about_again(owner, leave, come_back):
    old, new = add(owner, AHO, BERG)
    answer(owner, "both", [AHO, BERG])
    leave(owner, old)
    owner.call("patch", f"memories/{new}", {"tags": ["teeth"]})
    come_back(owner, old)
    assert questions(owner) == []


@pytest.mark.parametrize("choice", ["new", "old"])
@pytest.mark.parametrize("first", [0, 1])
def test_of_three_the_last_two_are_still_asked_about(owner, first, choice):
    add(owner, AHO, BERG, COSTA)
    answer(owner, choice, pairs(owner)[first])
    assert pairs(owner) == [set(owner.contents())]


@pytest.mark.parametrize("remove", [trash, erase, expire])
@pytest.mark.parametrize("gone", [0, 1, 2])
def test_of_three_the_two_that_are_left_are_asked_about(owner, remove, gone):
    remove(owner, add(owner, AHO, BERG, COSTA)[gone])
    assert pairs(owner) == [set(owner.contents())]


def test_a_merged_memory_takes_over_its_parts_questions_and_gives_them_back(owner):
    _, berg, ski = add(owner, AHO, BERG, "I ski.")
    owner.namespace.reviews.create(kind=Review.Kind.RETIRE, memory_id=ski)
    before = questions(owner)
    whole = merged(owner, berg, ski, content="Berg; skiing.")
    assert set(questions(owner)) == {
        ("conflict", "Berg; skiing.", AHO),
        ("retire", "Berg; skiing.", None),
    }
    owner.call("post", f"memories/{whole}/unmerge")
    assert set(questions(owner)) == set(before)


@absences
def test_a_merged_memory_takes_over_a_conflict_with_one_that_is_away(owner, leave, come_back):
    aho, berg, oboe = add(owner, AHO, BERG, "I play the oboe.")
    leave(owner, aho)
    merged(owner, berg, oboe, content="Two things about me.")
    come_back(owner, aho)
    assert {AHO, "Two things about me."} in pairs(owner)


def test_a_conflict_made_by_hand_is_a_question_until_it_is_unlinked(owner):
    origin, target = add(owner, "I ski.", "I hate snow.")
    link = owner.call("post", "links", {"origin": origin, "target": target, "kind": "conflicts"})
    assert pairs(owner) == [{"I ski.", "I hate snow."}]
    owner.call("delete", f"links/{link['id']}")
    assert pairs(owner) == []


@pytest.mark.parametrize(
    "accept",
    [lambda person: answer(person, "keep", [BOSCH]), lambda person: person.add(BOSCH)],
    ids=["kept", "said again"],
)
def test_what_waited_is_compared_when_it_is_accepted(owner, accept):
    add(owner, SIEMENS)
    keep(owner, BOSCH, status=Status.PENDING)
    accept(owner)
    assert questions(owner) == [("conflict", BOSCH, SIEMENS)]


@pytest.mark.parametrize(
    ("choice", "about", "left"),
    [
        ("keep", [BOSCH], {BOSCH}),
        ("discard", [BOSCH], {SIEMENS}),
        ("new", [BOSCH, SIEMENS], {BOSCH}),
        ("old", [BOSCH, SIEMENS], {SIEMENS}),
        ("both", [BOSCH, SIEMENS], {BOSCH, SIEMENS}),
    ],
)
def test_a_replacement_that_waited_is_made_when_it_is_kept(owner, llm, choice, about, left):
    add(owner, SIEMENS)
    owner.call("patch", "settings", {"ask_first": True})
    llm.say(facts(fact(BOSCH, BOSCH, action="replace", ids=[1])))
    owner.say(BOSCH)
    assert owner.contents() == [SIEMENS]
    answer(owner, choice, about)
    assert (set(owner.contents()), questions(owner)) == (left, [])


def test_an_approval_succeeds_and_puts_the_pair_before_the_moderators(owner, moderator):
    old, new = "The IT hotline is 4411.", "The IT hotline is 5522."
    add(moderator, old, layer="public")
    [candidate] = add(owner, new, layer="public")
    assert questions(moderator, "moderation/reports") == []
    moderator.call("post", f"moderation/candidates/{candidate}/approve")
    assert questions(moderator, "moderation/reports") == [("conflict", new, old)]


def test_a_report_outlasts_a_pause_and_a_spell_in_the_trash(owner, moderator):
    [entry] = add(moderator, "The IT hotline is 4411.", layer="public")
    owner.call("post", f"memories/{entry}/report", {"reason": "Wrong."})
    for leave, come_back in (ABSENCES["paused"], ABSENCES["deleted"]):
        leave(moderator, entry)
        come_back(moderator, entry)
        assert len(questions(moderator, "moderation/reports")) == 1


def test_a_revived_memory_faces_the_latest_of_what_replaced_it(owner):
    [first] = keep(owner, "I live in Tartu.")
    [second] = keep(owner, "Home is Porto.", replaces=[first.pk])
    keep(owner, "Ghent, these days.", replaces=[second.pk])
    assert fresh(first).held_until == second.last_said_at
    assert restore(owner, first.pk)["held_until"] is None
    assert questions(owner) == [("conflict", "Ghent, these days.", "I live in Tartu.")]


@pytest.mark.parametrize("absence", ["deleted", "deleted in bulk"])
@pytest.mark.parametrize("swept", [True, False])
def test_undoing_the_deletion_of_what_has_ended_leaves_it_expired(owner, absence, swept):
    end = timezone.now() - timedelta(days=1)
    [memory] = keep(owner, "I am in Rome.", expires_at=end)
    if swept:
        upkeep.run()
    for step in ABSENCES[absence]:
        step(owner, memory.pk)
    memory = fresh(memory)
    assert (memory.status, memory.expires_at, memory.held_until) == ("expired", end, end)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I work at Nokia.", "I work at Volvo now."),
        ("I live in Perth.", "I moved to Boston."),
        ("My manager is Priya.", "My manager is Tom now."),
    ],
)
def test_two_values_of_one_thing_conflict_however_unlike_the_names(owner, old, new):
    add(owner, old)
    keep(owner, new, status=Status.PENDING)
    answer(owner, "keep", [new])
    assert questions(owner) == [("conflict", new, old)]


def edited(person, other):
    person.call("patch", f"memories/{person.add('I ski.')['id']}", {"content": BOSCH})


def merged_while_waiting(person, other):
    parts = [*keep(person, BOSCH, status=Status.PENDING), *keep(person, "I ski.")]
    merged(person, *(part.pk for part in parts), content=BOSCH)


def from_an_export(person, other):
    add(other, BOSCH)
    bring(person, exported(other))


@pytest.mark.parametrize("door", [edited, merged_while_waiting, from_an_export])
def test_words_that_the_gate_did_not_compare_are_compared(owner, outsider, door):
    add(owner, SIEMENS)
    door(owner, outsider)
    assert pairs(owner) == [{SIEMENS, BOSCH}]


def test_a_memory_with_many_rivals_leaves_fewer_questions_than_it_had(owner):
    hub, *rivals = keep(owner, *(f"My locker number is {number}." for number in range(7)))
    for rival in rivals:
        conflicts.flag(rival, hub)
    trash(owner, hub.pk)
    assert len(pairs(owner)) == len(rivals) - 1
    assert set().union(*pairs(owner)) == set(owner.contents())


def test_keeping_a_replacement_never_discards_it(owner, llm):
    add(owner, SIEMENS)
    owner.call("patch", "settings", {"ask_first": True})
    llm.say(facts(fact(BOSCH, BOSCH, action="replace", ids=[1])))
    owner.say(BOSCH)
    add(owner, SIEMENS)
    answer(owner, "keep", [BOSCH])
    assert questions(owner) == [("conflict", SIEMENS, BOSCH)]
