from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memories import limits
from memories.models import Memory, Status
from memories.recall import context, recollection, standing
from memories.search.finding import Reach
from tests.support.curation import erase, keep

NAME = "My name is Wanjiru Kamau."
TOWN = "I live in Gdańsk."
ALLERGY = "I am allergic to walnuts."
DEFINING = [
    NAME,
    TOWN,
    "I work as a bus mechanic.",
    "I live with my wife and our three boys.",
    ALLERGY,
    "I don't eat meat or fish.",
    "My laptop runs openSUSE.",
]
DARTS = "I play darts on Fridays."
FRIENDS = ["Ines", "Bruno", "Kofi", "Yuki", "Olga", "Dev", "Maren", "Tariq", "Lucy", "Pavel"]
TOWNS = ["Turin", "Ulm", "Leeds", "Lima", "Busan"]
ALLERGENS = ["sesame", "mustard", "celery", "lupin", "latex", "pollen", "soy", "wasps", "eggs"]


def profile(person, **reach):
    found = standing.of(Reach(person.namespace, **{"scopes": [], "local_only": False} | reach))
    return [memory.content for memory in found.profile]


def sent(person, message="Hello"):
    return recollection.recall(person.caller, message, standing=True).pinned_context


def change(person, memory, **fields):
    return person.call("patch", f"memories/{memory.pk}", fields)


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_old_defining_memories_are_chosen_among_hundreds(owner):
    keep(owner, *DEFINING, at=days_ago(2000))
    others = [
        "My friend {} lives in {}.",
        "My colleague {} is a nurse in {}.",
        "I had dinner with {} in {} last spring.",
        "{} recommended a bookshop in {}.",
    ]
    keep(owner, *(line.format(who, at) for line in others for who in FRIENDS for at in TOWNS))
    assert sorted(profile(owner)) == sorted(DEFINING)


def test_every_facet_has_its_best_before_any_has_a_second(owner):
    keep(owner, *DEFINING)
    keep(owner, *(f"I have a severe and lifelong allergy to {name}." for name in ALLERGENS))
    found = standing.of(Reach(owner.namespace)).profile
    assert {memory.facet for memory in found[:7]} == set(standing.PLACES)
    assert {memory.facet for memory in found[7:]} == {"health"}
    size = sum(len(memory.content) + context.LINE_CHARS for memory in found)
    assert limits.PROFILE_CHARS - 80 < size <= limits.PROFILE_CHARS


def test_it_stays_the_same_until_one_of_its_memories_changes(owner):
    [name, *_] = keep(owner, *DEFINING)
    before = sent(owner)
    [darts] = keep(owner, DARTS)
    owner.recall("What am I allergic to?")
    change(owner, darts, content="I play darts on Mondays.")
    assert NAME in before
    assert sent(owner, "Where do I live?") == before
    change(owner, name, content="My name is Wanjiru Otieno.")
    assert "Otieno" in sent(owner)


def test_an_edit_sorts_a_memory_anew(owner):
    [memory] = keep(owner, DARTS)
    change(owner, memory, content=TOWN)
    assert profile(owner) == [TOWN]
    change(owner, memory, content=DARTS)
    assert profile(owner) == []


@pytest.mark.parametrize("fields", [{}, {"in_profile": True}, {"kind": "instruction"}])
def test_pause_forget_expiry_scopes_and_local_only_hold(owner, outsider, fields):
    def everything(person, **reach):
        found = standing.of(Reach(person.namespace, **{"scopes": [], "local_only": False} | reach))
        return [*found.instructions, *found.profile]

    [memory] = keep(owner, ALLERGY)
    row = Memory.objects.filter(pk=memory.pk)
    row.update(**fields)
    assert everything(owner) == [memory]
    assert everything(outsider) == []
    change(owner, memory, status=Status.PAUSED)
    assert everything(owner) == []
    change(owner, memory, status=Status.ACTIVE, scope="clinic")
    assert everything(owner) == []
    assert everything(owner, scopes=["clinic"]) == [memory]
    change(owner, memory, scope="", local_only=True)
    assert everything(owner) == []
    assert everything(owner, local_only=True) == [memory]
    row.update(local_only=False, expires_at=days_ago(1))
    assert everything(owner) == []
    row.update(expires_at=None)
    erase(owner, memory.pk)
    assert everything(owner) == []


def test_what_is_put_in_comes_first_and_what_is_kept_out_never(owner):
    darts, town, _ = keep(owner, DARTS, TOWN, NAME)
    Memory.objects.filter(pk=darts.pk).update(in_profile=True)
    Memory.objects.filter(pk=town.pk).update(in_profile=False)
    assert profile(owner) == [DARTS, NAME]


def test_a_pinned_memory_or_an_instruction_is_not_repeated(owner):
    keep(owner, TOWN, pinned=True)
    [name] = keep(owner, NAME)
    Memory.objects.filter(pk=name.pk).update(kind="instruction", in_profile=True)
    assert profile(owner) == []
    assert sent(owner).count(TOWN) == sent(owner).count(NAME) == 1


def test_of_too_many_instructions_the_newest_are_sent(owner):
    days = range(limits.INSTRUCTIONS + 2)
    memories = [keep(owner, f"Number the steps from {day}.", at=days_ago(day))[0] for day in days]
    owner.namespace.memories.update(kind="instruction")
    assert standing.of(Reach(owner.namespace)).instructions == memories[: limits.INSTRUCTIONS]


def test_the_switch_stops_the_profile_and_not_the_instructions(owner):
    darts, metric, _ = keep(owner, DARTS, "Answer in metric.", TOWN)
    Memory.objects.filter(pk=darts.pk).update(in_profile=True)
    Memory.objects.filter(pk=metric.pk).update(kind="instruction")
    assert owner.call("patch", "settings", {"profile": False})["profile"] is False
    assert standing.of(Reach(owner.namespace)) == standing.Standing([metric], [])


def test_a_public_entry_has_no_facet(moderator):
    added = moderator.add(TOWN, layer="public")
    assert Memory.objects.get(pk=added["id"]).facet == ""


def test_one_statement_reads_only_the_top_of_its_indexes(owner):
    statements = []

    def note(execute, sql, parameters, *others):
        statements.append((sql, parameters))
        return execute(sql, parameters, *others)

    keep(owner, *DEFINING, DARTS)
    copied = [field.column for field in Memory._meta.concrete_fields]
    copied = ", ".join(f'"{name}"' for name in copied if name not in ("id", "fingerprint"))
    reach = Reach(owner.namespace, scopes=[], local_only=False)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO memories_memory (id, fingerprint, {copied}) "
            f"SELECT gen_random_uuid(), md5(content || copy), {copied} "
            "FROM memories_memory, generate_series(1, 500) copy"
        )
        cursor.execute("ANALYZE memories_memory")
        with connection.execute_wrapper(note):
            standing.of(reach)
        [(sql, parameters)] = statements
        cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", parameters)
        [[[explained]]] = cursor.fetchall()
    assert rows_read(explained["Plan"]) < 60


def rows_read(plan):
    read = sum(map(rows_read, plan.get("Plans", [])))
    if "Relation Name" in plan:
        read += (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return read
