"""Shows that the state machine finds faults, by putting some of release 1's back one at a time.

    .venv/bin/pytest -qs tests/sequences/take_out_fixes.py

Each gets the very sequences of test_any_sequence.py, and fails here unless they break an
invariant. It takes some minutes, so `make test` leaves it out.
"""

import pytest

from memories.curate import editing, merge
from memories.imports import undo
from memories.language import messages
from memories.models import ForgottenChat, Status
from memories.retain import overruling
from memories.store import ancestry, conflicts, gate, history, returning, seconding
from tests.sequences import machine
from tests.sequences.invariants import BrokenError


def _do_nothing(*arguments, **options):
    return None


def erasing_a_part_erases_a_merged_memory_that_was_restored(patch):
    patch(ancestry, "stand_alone", _do_nothing)


def a_message_with_no_text_has_the_one_before_it_learnt_again(patch):
    patch(messages, "read_turn", messages.read)


def a_retry_stores_what_was_forgotten_meanwhile(patch):
    patch(overruling, "unsay", _do_nothing)


def adding_a_rewording_changes_the_memory_before_the_person_chooses(patch):
    reworded_by = gate.reworded_by

    def admit_first(caller, namespace, candidate):
        twin = reworded_by(caller, namespace, candidate)
        if twin:
            gate.admit(caller, namespace, [candidate])
        return twin

    patch(gate, "reworded_by", admit_first)


def a_conflict_is_not_passed_on_to_the_winner_or_the_merged_memory(patch):
    patch(conflicts, "inherit", _do_nothing)


def what_waited_comes_into_use_beside_what_it_contradicts(patch):
    patch(conflicts, "find_missed", _do_nothing)


def undoing_the_deletion_of_an_expired_memory_makes_it_active_for_good(patch):
    untrash = returning.untrash

    def untrash_and_revive(memory, actor):
        untrash(memory, actor)
        if memory.status == Status.EXPIRED:
            returning.revive(memory, actor)

    patch(returning, "untrash", untrash_and_revive)


def a_merge_brings_a_paused_memory_into_use(patch):
    def paused_only_if_all_are(parts):
        if all(part.status == Status.PAUSED for part in parts):
            return Status.PAUSED
        return Status.ACTIVE

    patch(merge, "status_of", paused_only_if_all_are)


def restoring_a_wording_drops_later_tags(patch):
    restore_revision = editing.restore_revision

    def with_its_tags(caller, memory_id, version):
        memory = restore_revision(caller, memory_id, version)
        tags = memory.revisions.get(version=version).tags
        return history.save(memory, "restored", caller.person, tags=tags)

    patch(editing, "restore_revision", with_its_tags)


def undoing_an_import_erases_what_a_later_one_also_held(patch):
    patch(undo, "_pass_on_memories", lambda job, made: set())


def cancelling_a_preview_erases_the_finished_import(patch):
    patch(undo, "cancel", undo.undo)


def withdrawing_a_suggestion_takes_a_second_persons_with_it(patch):
    patch(seconding, "pass_on", _do_nothing)


def a_clock_that_runs_ahead_gets_past_a_forgotten_chat(patch):
    patch(ForgottenChat, "covers", lambda tombstone, turn: turn.at <= tombstone.at)


FAULTS = [
    erasing_a_part_erases_a_merged_memory_that_was_restored,
    a_message_with_no_text_has_the_one_before_it_learnt_again,
    a_retry_stores_what_was_forgotten_meanwhile,
    adding_a_rewording_changes_the_memory_before_the_person_chooses,
    a_conflict_is_not_passed_on_to_the_winner_or_the_merged_memory,
    what_waited_comes_into_use_beside_what_it_contradicts,
    pytest.param(
        undoing_the_deletion_of_an_expired_memory_makes_it_active_for_good,
        marks=pytest.mark.xfail(strict=True, reason="This seed's sequences miss it."),
    ),
    a_merge_brings_a_paused_memory_into_use,
    restoring_a_wording_drops_later_tags,
    undoing_an_import_erases_what_a_later_one_also_held,
    cancelling_a_preview_erases_the_finished_import,
    withdrawing_a_suggestion_takes_a_second_persons_with_it,
    a_clock_that_runs_ahead_gets_past_a_forgotten_chat,
]


def test_with_every_fix_in_place_nothing_breaks(people, llm):
    """Or a fault would seem to be found when something else was."""
    tally = machine.Tally()
    machine.explore(people, llm, tally)
    assert tally.never_done() == []
    print(f"\nWith every fix in place: {tally.steps} steps in {tally.runs} runs break nothing.")


@pytest.mark.parametrize("put_back", FAULTS)
def test_the_machine_finds(people, llm, monkeypatch, put_back):
    put_back(monkeypatch.setattr)
    tally = machine.Tally()
    with pytest.raises(BrokenError) as broken:
        machine.explore(people, llm, tally)
    print(f"\n{put_back.__name__.replace('_', ' ').capitalize()}")
    print(f"  found after {tally.steps} steps, by “{tally.last_step}”")
    print(f"  {broken.value}")
