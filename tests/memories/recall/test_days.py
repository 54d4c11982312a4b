from importlib import import_module

import pytest
from django.db import connection

from memories.curate import merge
from memories.models import Memory
from tests.support.changes import latest, undo

BEES = "Remember that I keep bees."
EVENING = "2026-03-02T19:30:00-07:00"


def dated_line(person):
    return person.recall("do I keep bees?")["context"].splitlines()[3]


@pytest.mark.parametrize("at", [EVENING, "2026-03-02T00:30:00+09:00", "2026-03-02T23:30:00Z"])
def test_the_block_gives_the_speakers_day_whatever_the_sites_zone(owner, settings, at):
    settings.TIME_ZONE = "Europe/Berlin"
    owner.say(BEES, at=at)
    assert dated_line(owner) == "1. [2026-03-02] I keep bees."


@pytest.mark.parametrize(("at", "day"), [(EVENING, "02"), ("2026-03-02T23:30:00Z", "03")])
def test_an_added_memory_has_its_own_offset_or_else_the_sites(owner, settings, at, day):
    settings.TIME_ZONE = "Europe/Berlin"
    owner.add("I keep bees.", at=at)
    assert dated_line(owner) == f"1. [2026-03-{day}] I keep bees."


def test_a_repeat_is_dated_where_it_was_said(owner):
    owner.say(BEES, at=EVENING)
    owner.say(BEES, at="2026-04-10T06:00:00+09:00")
    assert dated_line(owner) == "1. [2026-04-10] I keep bees."


def test_undoing_a_rewording_brings_back_the_earlier_day(owner):
    owner.say("Remember that I am allergic to sesame.", at=EVENING)
    owner.say("Remember that I have a sesame allergy.", at="2026-04-10T06:00:00+09:00")
    undo(owner, latest(owner))
    assert "[2026-03-02] I am allergic to sesame." in owner.recall("sesame allergy")["context"]


def test_a_merge_keeps_the_day_of_its_latest_part(owner):
    hives = owner.add("I have two hives.", at="2026-01-01T06:00:00+09:00")
    bees = owner.add("I keep bees.", at=EVENING)
    merge.merge(owner.caller, [hives["id"], bees["id"]])
    assert dated_line(owner).startswith("1. [2026-03-02]")


def test_an_upgrade_finds_the_offset_in_the_turn(owner):
    owner.say(BEES, at=EVENING)
    Memory.objects.update(utc_offset=None)
    assert dated_line(owner) == "1. [2026-03-03] I keep bees."
    migration = import_module("memories.migrations.0009_speakers_offset")
    with connection.cursor() as cursor:
        cursor.execute(migration.FROM_THE_LATEST_TURN)
    assert dated_line(owner) == "1. [2026-03-02] I keep bees."
