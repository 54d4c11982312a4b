"""Searches each layer for a message, and sorts what it finds into pinned, relevant and near."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from memories.access import Caller
from memories.models import Memory, Namespace
from memories.recall import ranking, standing, teams, timing
from memories.recall.match import Match, is_a_pin_in_use
from memories.recall.request import Request
from memories.search import survey
from memories.search.finding import Reach
from memories.search.spaces import Space

NEAR_MISSES = 5


@dataclass(frozen=True)
class Found:
    """In one layer."""

    pinned: list[Match]
    relevant: list[Match] = field(default_factory=list)
    near_misses: list[Match] = field(default_factory=list)


def reaches_of(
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


def standing_in(reaches: list[tuple[Reach, Space]]) -> standing.Standing:
    for reach, _ in reaches:
        if reach.namespace.is_personal:
            return standing.of(reach)
    return standing.Standing()


def in_namespace(reach: Reach, space: Space, request: Request, k: int | None) -> Found:
    if k is None:
        k = reach.namespace.policy.in_force.recall_k
    query = request.query_in(space)
    matches = ranking.rank(reach, query, k)
    pinned = [match for match in matches if match.memory.pinned]
    if not request.text:
        return Found(pinned)
    timely = timing.matches(reach, query, request, k)
    others = [match for match in matches if not match.memory.pinned]
    relevant = _merged(timely, [match for match in others if match.is_relevant])[:k]
    taken = {match.memory for match in relevant}
    missed = [match for match in others if match.memory not in taken]
    return Found(pinned, relevant, missed[:NEAR_MISSES])


def in_teams(
    reaches: list[tuple[Reach, Space]], request: Request, k: int | None, room: int
) -> Found:
    """`room` is a block's, in characters."""
    wanted = teams.wanted_of([team for reach, _ in reaches for team in reach.namespaces], k)
    matches = []
    timely = []
    for reach, space in reaches:
        bounded = replace(reach, by_policy=k is None)
        query = request.query_in(space)
        matches += ranking.rank(bounded, query, wanted)
        timely += timing.matches(bounded, query, request, wanted)
    pins = teams.pins(matches, room)
    if not request.text:
        return Found(pins)
    # A pin that there was no room for counts as any other memory.
    sent = {match.memory.wording for match in pins}
    others = [match for match in matches if match.memory.wording not in sent]
    others.sort(key=lambda match: match.score, reverse=True)
    fitting = [match for match in timely if match.memory.wording not in sent]
    fitting += [match for match in others if match.is_relevant]
    fitting.sort(key=lambda match: (match.timely, match.is_relevant, match.score), reverse=True)
    relevant = teams.chosen(fitting, k)[:wanted]
    taken = {match.memory.wording for match in relevant}
    missed = [match for match in others if match.memory.wording not in taken]
    return Found(pins, relevant, missed[:NEAR_MISSES])


def _merged(timely: list[Match], relevant: list[Match]) -> list[Match]:
    """Each memory once, and the timely ones first."""
    merged: dict[Memory, Match] = {}
    for match in sorted(relevant + timely, key=lambda one: (-one.timely, not one.is_relevant)):
        if not is_a_pin_in_use(match.memory):
            merged.setdefault(match.memory, match)
    return list(merged.values())
