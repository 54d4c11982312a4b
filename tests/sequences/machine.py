"""Chooses the steps. Many stay with what the last few were about, which makes for depth."""

import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

import hypothesis
import time_machine
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.sequences import invariants
from tests.sequences.acts import ACTS, adding, chatting
from tests.sequences.model import Layer
from tests.sequences.scene import Scene

SEED = 1
BATCHES = 6
# Hypothesis goes on by varying the examples that it has, which repeats most of their steps.
RUNS_IN_A_BATCH = 3
STEPS = 36
# Far enough ahead that by Postgres's own clock no end date has come.
START = datetime(2100, 3, 1, 6, tzinfo=UTC)
OPENING = (adding.add, adding.add_a_rival, adding.add_a_rival, chatting.tell)


@dataclass
class Tally:
    """What has been done, up to the first failure: Hypothesis then plays that run again."""

    runs: int = 0
    steps: int = 0
    acts: Counter = field(default_factory=Counter)
    last_step: str = ""
    has_failed: bool = False

    def never_done(self):
        return [act.name for act in ACTS if not self.acts[act.name]]

    def count(self, name, *, is_first):
        if not self.has_failed:
            self.runs += is_first
            self.steps += 1
            self.acts[name] += 1
            self.last_step = name.replace("_", " ")


class People(RuleBasedStateMachine):
    def __init__(self, people, llm, tally, seed, done_before, is_extra):
        super().__init__()
        self.stack = ExitStack()
        self.stack.enter_context(transaction.atomic())
        clock = self.stack.enter_context(time_machine.travel(START))
        self.scene = Scene(people, llm, clock)
        self.shifts = random.Random(seed)
        self.done = Counter(done_before)
        self.is_extra = is_extra  # It is run only for the acts that have not come yet.
        self.steps = 0
        self.asked = set()
        self.tally = tally

    def teardown(self):
        transaction.set_rollback(True)
        self.stack.close()

    @initialize(data=st.data())
    def start_with_a_few(self, data):
        self.scene.draw = partial(self.draw, data)
        for do in OPENING:
            self.perform(do, self.scene.ann)

    def draw(self, data, below):
        """Hypothesis favours 0, and unshifted that would be the first act again and again."""
        drawn = data.draw(st.integers(0, below - 1))
        return (drawn + self.shifts.randrange(below)) % below

    @rule()
    def step(self):
        options = self.options()
        act = self.scene.pick(act for act in options for _ in range(self.weight(act)))
        self.perform(act.do, self.scene.pick(options[act]))
        self.done[act.name] += 1

    def options(self):
        """By act, what it could be done to."""
        scene = self.scene
        questions = [question for seen in scene.seen.values() for question in seen.questions]
        fresh = [question for question in questions if question.id not in self.asked]
        self.asked.update(question.id for question in fresh)
        # A conflict is the most common question, and the most telling when it is left open.
        fresh = [question for question in fresh if question.kind != "conflict"]
        if fresh and scene.one_in(2):
            return _options(scene, lambda thing: thing in fresh)
        near = _options(scene, self.is_near)
        if near and scene.one_in(2):
            return near
        return _options(scene, lambda thing: True)

    def is_near(self, thing):
        if isinstance(thing, invariants.Question):
            return thing.memory in self.scene.focus or thing.other in self.scene.focus
        return thing in self.scene.focus

    def weight(self, act):
        """An act that has seldom had its chance takes it."""
        if self.is_extra and not self.done[act.name]:
            return 200
        return act.weight * max(1, 10 - 3 * self.done[act.name])

    def perform(self, do, thing):
        scene = self.scene
        self.steps += 1
        self.tally.count(do.__name__, is_first=self.steps == 1)
        scene.tell(f"{self.steps}. {do.__name__.replace('_', ' ')}: {thing}")
        if isinstance(thing, Layer):
            scene.touched = {thing}
        else:
            scene.touched = {thing.layer}
            scene.attend(thing)
        try:
            do(scene, thing)
            if self.steps == len(OPENING) + STEPS:
                scene.look_at_everything()
            scene.check()
        except Exception as error:
            self.tally.has_failed = True
            error.add_note("\n".join(scene.story))
            raise


def _options(scene, is_wanted):
    options = {act: list(filter(is_wanted, act.on(scene))) for act in ACTS}
    return {act: things for act, things in options.items() if things}


def explore(people, llm, tally, seed=SEED, batches=BATCHES):
    settings = hypothesis.settings(
        max_examples=RUNS_IN_A_BATCH,
        stateful_step_count=STEPS,
        # Shrinking would take many minutes. A failure tells its own story.
        phases=[hypothesis.Phase.generate],
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
        suppress_health_check=[hypothesis.HealthCheck.too_slow],
    )
    for batch in range(2 * batches):
        # A change to the product shifts the sequences, and a rare act may then take longer to come.
        is_extra = batch >= batches
        if is_extra and not tally.never_done():
            return
        name = f"{seed}.{batch}"
        machine = partial(People, people, llm, tally, name, Counter(tally.acts), is_extra)
        run_state_machine_as_test(hypothesis.seed(name)(machine), settings=settings)
