"""The briefing: what the assistant should know for one message. Calls no LLM and writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any

from django.utils import timezone

from memories import metrics
from memories.access import Caller
from memories.models import Memory, Namespace, Status
from memories.recall import context, fallback, handbook, ranking, teams, timing
from memories.recall import standing as standing_part
from memories.recall.context import Block
from memories.recall.ranking import Match
from memories.recall.request import Request
from memories.recall.standing import Standing
from memories.search import spaces, survey
from memories.search.finding import Reach
from memories.search.spaces import Space
from policies.models import Layer

MAX_CHARS = 2000
NEAR_MISSES = 5
# Shares of the best match's score. Below the first a match is weak; below the second, left out.
WEAK_SHARE = 0.6
FAINT_SHARE = 0.2
WEAK_BUDGET = 0.65
TEAM_PINS_BUDGET = 0.4  # Of a block, for all that the person's teams have pinned.


@dataclass
class Recollection:
    max_chars: int
    # In a stable order, which spares prompt caches.
    pinned: list[Match] = field(default_factory=list)
    relevant: list[Match] = field(default_factory=list)
    near_misses: list[Match] = field(default_factory=list)
    standing: Standing | None = None  # Unless it was not asked for.
    today: date | None = None
    teams: Sequence[Namespace] = ()  # All of the person's, whose names the block tells apart.
    keywords_only: bool = False  # The embeddings endpoint was away.

    @property
    def matches(self) -> list[Match]:
        return self.pinned + self.relevant

    @property
    def instructions(self) -> list[Memory]:
        """Those that there was room for, as with the profile."""
        return self._stable.instructions

    @property
    def profile(self) -> list[Memory]:
        return [memory for memory in self._stable.notes if not memory.pinned]

    @property
    def notes(self) -> list[Memory]:
        """All that the two blocks hold, but for the instructions."""
        return self._changing.notes + self._stable.notes

    @property
    def no_room(self) -> list[Match]:
        return [match for match in self.matches if not self._changing.holds(match.memory)]

    @property
    def context(self) -> str:
        if self.standing is None:
            memories = _in_own_words([*self.pinned, *self._in_turn])
            return context.block(memories, self.max_chars, self.teams)
        return f"{self.pinned_context}\n{self.relevant_context}".strip()

    @property
    def pinned_context(self) -> str:
        return str(self._stable)

    @property
    def relevant_context(self) -> str:
        return str(self._changing)

    @property
    def _in_turn(self) -> list[Match]:
        return handbook.in_turn(self.relevant, self.max_chars)

    @cached_property
    def _stable(self) -> Block:
        standing = self.standing or Standing([], [])
        block = Block(self.max_chars, teams=self.teams)
        for instruction in standing.instructions:
            block.add_instruction(instruction)
        pinned = [match.memory for match in self.pinned]
        of_teams = [memory for memory in pinned if memory.namespace.is_team]
        others = [memory for memory in pinned if not memory.namespace.is_team]
        for memory in [*others, *standing.profile, *of_teams]:
            if memory not in standing.instructions:
                block.add(memory)
        return block

    @cached_property
    def _changing(self) -> Block:
        printed = [*self._stable.instructions, *self._stable.notes]
        block = Block(self.max_chars, self.today, self.teams, after=printed)
        # A team's pin that gave way to the profile is still owed to a message that needs it.
        of_teams = [match for match in self.pinned if match.memory.namespace.is_team]
        needed = [match for match in of_teams if match.is_relevant]
        for memory in _in_own_words([*needed, *self._in_turn]):
            block.add(memory)
        return block


def _in_own_words(matches: Sequence[Match]) -> list[Memory]:
    """What the person shared is printed as theirs, or its "I" would pass for a colleague."""
    memories = [match.memory for match in matches]
    own = {memory.wording: memory for memory in memories if memory.namespace.is_personal}
    return [own.get(memory.wording, memory) for memory in memories]


@metrics.RECALL_SECONDS.time()
def recall(
    caller: Caller,
    chat: str | Sequence[Mapping[str, Any]],
    *,
    layers: Collection[str] = tuple(Layer.values),
    k: int | None = None,
    scopes: Collection[str] = (),
    model: str = "",
    max_chars: int = MAX_CHARS,
    standing: bool = False,
    at: datetime | None = None,
) -> Recollection:
    """`chat` is a message, or a conversation. `model` is the one that will read the result.

    `at` is when the message is sent, in the speaker's zone.
    """
    at = at or timezone.localtime()
    blank = partial(Recollection, max_chars, today=at.date(), teams=caller.teams)
    own = caller.namespaces.get(Layer.PERSONAL)
    if own and not own.recall:
        return blank()
    request = Request(chat, at)

    def search(best: Space) -> Recollection:
        found = blank(keywords_only=best is spaces.KEYWORDS)
        _fill(found, _reaches(caller, layers, scopes, model, best), request, k, standing)
        return found

    return fallback.run(search)


def _fill(
    found: Recollection,
    reaches: list[tuple[Reach, Space]],
    request: Request,
    k: int | None,
    standing: bool,
) -> None:
    if standing:
        found.standing = Standing([], [])
        for reach, _ in reaches:
            if reach.namespace.is_personal:
                found.standing = standing_part.of(reach)
    of_teams = [(reach, space) for reach, space in reaches if reach.namespace.is_team]
    for reach, space in reaches:
        if reach.namespace.is_team:
            continue
        wanted = k
        if wanted is None:
            wanted = reach.namespace.policy.in_force.recall_k
        _search(found, reach, request, space, wanted)
    found.pinned.sort(key=lambda match: (match.memory.created_at, match.memory.pk))
    if of_teams:
        _search_teams(found, of_teams, request, k)
    found.relevant.sort(key=lambda match: (match.timely, match.score), reverse=True)
    if k is None:
        _drop_the_weak(found)


def _reaches(
    caller: Caller, layers: Collection[str], scopes: Collection[str], model: str, best: Space
) -> list[tuple[Reach, Space]]:
    """For each wanted namespace that holds anything. Small teams share one."""
    wanted = [namespace for namespace in caller.namespaces.values() if namespace.layer in layers]
    surveys = survey.of(wanted, best)
    groups: dict[object, list[Namespace]] = defaultdict(list)
    for namespace in wanted:
        surveyed = surveys.get(namespace.pk)
        if surveyed and surveyed.is_small and namespace.is_team:
            groups[surveyed.space].append(namespace)
        elif surveyed:
            groups[namespace].append(namespace)
    reaches = []
    for first, *others in groups.values():
        surveyed = surveys[first.pk]
        reach = Reach(
            first,
            beside=others,
            scopes=scopes,
            local_only=False,
            model=model,
            is_small=surveyed.is_small,
        )
        reaches.append((reach, surveyed.space))
    return reaches


def _search(found: Recollection, reach: Reach, request: Request, space: Space, wanted: int) -> None:
    query = request.query_in(space)
    matches = ranking.rank(reach, query, wanted)
    found.pinned += [match for match in matches if match.memory.pinned]
    if not request.text:
        return
    timely = timing.matches(reach, query, request, wanted)
    others = [match for match in matches if not match.memory.pinned]
    relevant = _merged(timely, [match for match in others if match.is_relevant])[:wanted]
    found.relevant += relevant
    taken = {match.memory for match in relevant}
    found.near_misses += [match for match in others if match.memory not in taken][:NEAR_MISSES]


def _search_teams(
    found: Recollection, reaches: list[tuple[Reach, Space]], request: Request, k: int | None
) -> None:
    wanted = teams.wanted_of([team for reach, _ in reaches for team in reach.namespaces], k)
    matches = []
    timely = []
    for reach, space in reaches:
        bounded = replace(reach, by_policy=k is None)
        query = request.query_in(space)
        matches += ranking.rank(bounded, query, wanted)
        timely += timing.matches(bounded, query, request, wanted)
    pins = teams.pins(matches, TEAM_PINS_BUDGET * max(found.max_chars, MAX_CHARS))
    found.pinned += pins
    if not request.text:
        return
    # A pin that there was no room for counts as any other memory.
    sent = {match.memory.wording for match in pins}
    others = [match for match in matches if match.memory.wording not in sent]
    others.sort(key=lambda match: match.score, reverse=True)
    fitting = [match for match in timely if match.memory.wording not in sent]
    fitting += [match for match in others if match.is_relevant]
    fitting.sort(key=lambda match: (match.timely, match.is_relevant, match.score), reverse=True)
    relevant = teams.chosen(fitting, k)[:wanted]
    found.relevant += relevant
    taken = {match.memory.wording for match in relevant}
    missed = [match for match in others if match.memory.wording not in taken]
    found.near_misses += missed[:NEAR_MISSES]


def _drop_the_weak(found: Recollection) -> None:
    """They fill only part of the budget, or most messages would get all of it."""
    facts = [match for match in found.relevant if not match.memory.section]
    weak = handbook.spare(found.relevant, max(found.max_chars, MAX_CHARS))
    best = max((match.score for match in facts), default=0)
    room = WEAK_BUDGET * max(found.max_chars, MAX_CHARS)
    counted = {memory.wording for memory in [*found.instructions, *found.profile]}
    for match in facts:
        if match.memory.wording not in counted:
            counted.add(match.memory.wording)
            room -= len(match.memory.content) + standing_part.LINE_CHARS
        is_strong = match.timely or match.score >= WEAK_SHARE * best
        if not is_strong and (room < 0 or match.score < FAINT_SHARE * best):
            weak.append(match)
    dropped = {match.memory for match in weak}
    found.near_misses += weak
    found.relevant = [match for match in found.relevant if match.memory not in dropped]


def _merged(timely: list[Match], relevant: list[Match]) -> list[Match]:
    """Each memory once, and the timely ones first."""
    merged: dict[Memory, Match] = {}
    for match in sorted(relevant + timely, key=lambda one: (-one.timely, not one.is_relevant)):
        is_in_use = match.memory.status == Status.ACTIVE and not match.memory.has_ended
        is_already_sent = match.memory.pinned and is_in_use
        if not is_already_sent:
            merged.setdefault(match.memory, match)
    return list(merged.values())
