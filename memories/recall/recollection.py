"""The briefing: what the assistant should know for one message. Calls no LLM and writes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any

from django.utils import timezone

from memories import metrics
from memories.access import Caller
from memories.models import Memory, Namespace
from memories.recall import context, fallback, handbook, searching
from memories.recall.context import Block
from memories.recall.match import Match
from memories.recall.request import Request
from memories.recall.standing import Standing
from memories.search import spaces
from memories.search.finding import Reach
from memories.search.spaces import Space
from policies.models import Layer

MAX_CHARS = 2000
# Shares of the best match's score. Below the first a match is weak; below the second, left out.
WEAK_SHARE = 0.6
FAINT_SHARE = 0.2
WEAK_BUDGET = 0.65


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

    def add(self, layer: searching.Found) -> None:
        self.pinned += layer.pinned
        self.relevant += layer.relevant
        self.near_misses += layer.near_misses

    @property
    def room(self) -> int:
        """What matches are chosen for. A smaller block only prints fewer of them."""
        return max(self.max_chars, MAX_CHARS)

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
        standing = self.standing or Standing()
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
        reaches = searching.reaches_of(caller, layers, scopes, model, best)
        if standing:
            found.standing = searching.standing_in(reaches)
        _fill(found, reaches, request, k)
        return found

    return fallback.run(search)


def _fill(
    found: Recollection, reaches: list[tuple[Reach, Space]], request: Request, k: int | None
) -> None:
    for reach, space in reaches:
        if not reach.namespace.is_team:
            found.add(searching.in_namespace(reach, space, request, k))
    found.pinned.sort(key=lambda match: (match.memory.created_at, match.memory.pk))
    if of_teams := [(reach, space) for reach, space in reaches if reach.namespace.is_team]:
        found.add(searching.in_teams(of_teams, request, k, found.room))
    found.relevant.sort(key=lambda match: (match.timely, match.score), reverse=True)
    if k is None:
        _drop_the_weak(found)


def _drop_the_weak(found: Recollection) -> None:
    """They fill only part of the budget, or most messages would get all of it."""
    facts = [match for match in found.relevant if not match.memory.section]
    weak = handbook.spare(found.relevant, found.room)
    best = max((match.score for match in facts), default=0)
    room = WEAK_BUDGET * found.room
    counted = {memory.wording for memory in [*found.instructions, *found.profile]}
    for match in facts:
        if match.memory.wording not in counted:
            counted.add(match.memory.wording)
            room -= len(match.memory.content) + context.LINE_CHARS
        is_strong = match.timely or match.score >= WEAK_SHARE * best
        if not is_strong and (room < 0 or match.score < FAINT_SHARE * best):
            weak.append(match)
    dropped = {match.memory for match in weak}
    found.near_misses += weak
    found.relevant = [match for match in found.relevant if match.memory not in dropped]
