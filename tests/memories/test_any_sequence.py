"""Whatever several people do, in whatever order, promises 1, 2, 4 and 5 hold.

Each statement carries a mark of its own, so its text can be traced through every reply and every
table.
"""

import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run

from memories.curate import editing, forget, merge, moderation
from memories.errors import ConflictError, ForbiddenError, NotFoundError
from memories.models import Revision
from memories.store import sharing
from tests.support import dump
from tests.support.people import work

TOPICS = st.sampled_from(["locker", "desk", "parking space"])
PICK = st.integers(0, 999)


def marks(text):
    return set(re.findall(r"qx\d+z", str(text).lower()))


@dataclass(eq=False)
class Entry:
    """What we expect of one memory."""

    id: str
    author: object
    marks: set
    public: bool = False
    approved: bool = False
    parts: list = field(default_factory=list)
    made_from: list = field(
        default_factory=list
    )  # Its parts, even after an undo, or what it was suggested from.


class People(RuleBasedStateMachine):
    def __init__(self, *people):
        super().__init__()
        self.people, self.moderator = people, people[-1]
        self.entries, self.turns, self.erased, self.count = [], [], set(), 0
        self.stack = ExitStack()
        self.stack.enter_context(transaction.atomic())

    def teardown(self):
        transaction.set_rollback(True)
        self.stack.close()

    def statement(self, topic):
        self.count += 1
        return f"The {topic} is QX{self.count}Z"

    def pick(self, number, wanted=lambda entry: not entry.public):
        found = [entry for entry in self.entries if wanted(entry)]
        return found[number % len(found)] if found else None

    def someone(self, number):
        return self.people[number % len(self.people)]

    def expect_erased(self, doomed):
        """What is made from an erased memory goes with it, unless it has been approved."""
        while (
            more := {e for e in self.entries if doomed & set(e.made_from) and not e.approved}
            - doomed
        ):
            doomed = doomed | more
        self.entries = [entry for entry in self.entries if entry not in doomed]
        self.erased.update(*(entry.marks for entry in doomed))

    @initialize()
    def start_with_a_few(self):
        for number in (0, 0, 0, 1, 1):
            self.write(number, "locker")

    @rule(who=PICK, topic=TOPICS)
    def write(self, who, topic):
        person, text = self.someone(who), self.statement(topic)
        result = person.add(text)
        assert result["outcome"] == "stored"
        self.entries.append(Entry(result["id"], person, marks(text)))

    @rule(who=PICK, topic=TOPICS)
    def say(self, who, topic):
        person, text = self.someone(who), self.statement(topic)
        turn = (person, f"Remember that {text}", f"turn {self.count}")
        [result] = person.say(turn[1], id=turn[2])["results"]
        self.turns.append(turn)
        self.entries.append(Entry(result["id"], person, marks(text)))

    @precondition(lambda self: self.turns)
    @rule()
    def replay_every_turn(self):
        for person, text, turn_id in self.turns:
            person.retain(text, id=turn_id)
        work()

    @rule(which=PICK, topic=TOPICS)
    def edit(self, which, topic):
        if entry := self.pick(which):
            text = self.statement(topic)
            editing.edit(entry.author.caller, entry.id, content=text)
            entry.marks |= marks(text)

    @rule(which=PICK, action=st.sampled_from([editing.trash, editing.restore]))
    def trash_or_restore(self, which, action):
        if entry := self.pick(which):
            with suppress(ConflictError):
                action(entry.author.caller, entry.id)

    @rule(first=PICK, second=PICK)
    def merge(self, first, second):
        one = self.pick(first)
        if other := one and self.pick(
            second, lambda e: e is not one and e.author is one.author and not e.public
        ):
            with suppress(ConflictError):
                whole = merge.merge(one.author.caller, [one.id, other.id])
                self.entries.append(
                    Entry(whole.pk, one.author, set(), parts=[one, other], made_from=[one, other])
                )

    @rule(which=PICK)
    def undo_a_merge(self, which):
        if whole := self.pick(which, lambda entry: entry.parts):
            with suppress(ConflictError):
                parts = merge.unmerge(whole.author.caller, whole.id)
                assert {str(part.pk) for part in parts} == {str(part.id) for part in whole.parts}
                whole.parts = []

    @rule(which=PICK, topic=TOPICS)
    def suggest(self, which, topic):
        if entry := self.pick(which):
            text = self.statement(f"team's {topic}")
            result = sharing.suggest(entry.author.caller, entry.id, content=text)
            assert result.outcome == "pending"
            self.entries.append(
                Entry(result.id, entry.author, marks(text), public=True, made_from=[entry])
            )

    @rule(which=PICK)
    def approve(self, which):
        if entry := self.pick(which, lambda entry: entry.public and not entry.approved):
            with pytest.raises(ForbiddenError):
                moderation.approve(self.people[0].caller, entry.id)
            moderation.approve(self.moderator.caller, entry.id)
            entry.approved = True

    @rule(which=PICK)
    def forget(self, which):
        if entry := self.pick(which, lambda entry: True):
            forget.forget(
                (self.moderator if entry.approved else entry.author).caller, memory_ids=[entry.id]
            )
            doomed = {entry}
            while parts := {part for whole in doomed for part in whole.parts} - doomed:
                doomed |= parts
            self.expect_erased(doomed)

    @rule(who=PICK)
    def wipe(self, who):
        person = self.someone(who)
        person.call("post", "wipe", {"layer": "personal", "confirm": True})
        self.expect_erased(
            {entry for entry in self.entries if entry.author is person and not entry.approved}
        )

    @rule(which=PICK, who=PICK)
    def meddle(self, which, who):
        person = self.someone(who)
        if entry := self.pick(which, lambda entry: entry.author is not person and not entry.public):
            for action in (
                editing.edit,
                editing.trash,
                editing.restore,
                merge.unmerge,
                sharing.suggest,
            ):
                with pytest.raises(NotFoundError):
                    action(person.caller, entry.id)
            forget.forget(person.caller, memory_ids=[entry.id])

    @invariant()
    def people_see_only_their_own_and_what_was_made_public(self):
        for person in self.people:
            moderates = person is self.moderator
            visible = (
                e
                for e in self.entries
                if e.author is person or e.approved or (e.public and moderates)
            )
            seen = marks(
                list(person.caller.memories().values_list("content", "revisions__content"))
            )
            assert seen <= set().union(*(entry.marks for entry in visible))

    @invariant()
    def recall_gives_only_ones_own_and_the_approved(self):
        person = self.someone(self.count)
        allowed = (e for e in self.entries if e.approved or (e.author is person and not e.public))
        seen = marks(
            person.recall("What is my locker, desk or parking space?", k=100, explain=True)
        )
        assert seen <= set().union(*(entry.marks for entry in allowed))

    @invariant()
    def every_wording_stays_in_history_until_it_is_forgotten(self):
        history = list(Revision.objects.values_list("memory", "content"))
        for entry in self.entries:
            wordings = [
                content for memory_id, content in history if str(memory_id) == str(entry.id)
            ]
            assert wordings
            assert entry.marks <= marks(wordings)

    @invariant()
    def what_is_forgotten_is_in_no_table(self):
        assert not (self.erased and self.erased & marks(dump.everything()))


def test_the_promises_hold_over_any_sequence_of_actions(owner, outsider, moderator):
    run(
        lambda: People(owner, outsider, moderator),
        settings=settings(max_examples=15, stateful_step_count=25),
    )
