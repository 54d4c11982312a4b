"""Orders what a search found, and decides what is relevant enough to recall."""

from datetime import date, datetime

from memories.language import occasions, precedents, words, workplace
from memories.language.embedder import Embedder
from memories.language.vectors import Vector, unit
from memories.models import Memory, Namespace
from memories.recall import handbook
from memories.recall.match import Match
from memories.recall.query import Query
from memories.search import by_keywords, finding, spaces, together

# What the floor rises by for a message that has nothing to do with the speaker.
IMPERSONAL_PENALTY = 0.35
PERSONAL_ENOUGH = 0.7
LONG_PENALTY = 0.6
# The same for a team's memories and for passages, if the message has nothing to do with work.
OFF_DUTY_PENALTY = 0.18
UNKNOWN_DUTY_PENALTY = 0.13  # With no vector to judge by.
WORK_ENOUGH = 0.7
HARDLY_ON_DUTY = 0.15  # Below this, a handbook's wording would weigh too little to look for.
SMALL_TALK_PENALTY = 2  # More than anything scores.
# Of the search's own weight for keywords. A long message shares some word with almost anything.
KEYWORD_SHARE = 0.75
LONG_KEYWORD_SHARE = 0.4
PRECEDENT_WEIGHT = 0.8
OCCASION_WEIGHT = 1.2
# Things said on one day tend to belong together, so a strong match lifts the others of its day.
SAME_DAY_WEIGHT = 0.4
# For a memory that awaits re-embedding, so that a rare keyword can still bring it up.
UNKNOWN_MEANING = 0.3
# For a ticket or order number in common, which the embedder makes nothing of.
CODE_BONUS = 0.35
CANDIDATES = 30
# Of teams that are searched together, only what comes this near to its floor is read at all,
NEAR_THE_FLOOR = 0.1
# and of each team only so many more than it may give.
SPARE_CANDIDATES = 5
# What a memory must score for someone who is searching on purpose.
SEARCH_FLOOR = 0.22


def rank(reach: finding.Reach, query: Query, limit: int) -> list[Match]:
    """The pinned memories and at least the `limit` best others, best first, relevant or not.

    Of several teams, those that are far from relevant are left out.
    """
    matches: list[Match] = []
    if query.space is spaces.KEYWORDS:
        matches += _keyword_matches(reach, query, limit)
    else:
        for vector in query.vectors:
            matches += _matches(reach, query, vector, limit)
    # In rising order, so that each memory ends up with its best match.
    matches.sort(key=lambda match: (match.is_relevant, match.score))
    best = {match.memory.pk: match for match in matches}
    return _in_order(handbook.filled(list(best.values())))


def _floor(namespace: Namespace, query: Query, off_duty: float) -> float:
    floor = namespace.policy.in_force.recall_floor
    if namespace.is_team:
        return floor + off_duty
    if not namespace.is_personal:
        return floor
    if query.is_long:
        # Among its many excerpts, one may sound personal by chance, and another match by chance.
        return floor + LONG_PENALTY * (1 - query.personal**2)
    return floor + IMPERSONAL_PENALTY * max(1 - query.personal / PERSONAL_ENOUGH, 0)


def _at_work(query: Query, request: Vector) -> tuple[Vector, float]:
    """What a shared layer is searched with, and what its floors rise by."""
    known = workplace.load(query.space.model)
    if not query.is_long and known.is_small_talk(query.vectors[0]):
        return request, SMALL_TALK_PENALTY
    on_duty = min(known.chance(request) / WORK_ENOUGH, 1)
    penalty = OFF_DUTY_PENALTY * (1 - on_duty)
    if on_duty < HARDLY_ON_DUTY:
        return request, penalty
    return unit(request + on_duty * known.direction(request)), penalty


def _in_order(matches: list[Match]) -> list[Match]:
    best_of_day: dict[date | None, float] = {}
    for match in matches:
        day = _day(match.memory)
        best_of_day[day] = max(match.score, best_of_day.get(day, -1))

    def merit(match: Match) -> tuple[float, datetime]:
        lift = SAME_DAY_WEIGHT * best_of_day[_day(match.memory)]
        return match.score + lift, match.memory.at

    return sorted(matches, key=merit, reverse=True)


def _day(memory: Memory) -> date | None:
    if memory.section:  # When a passage was imported says nothing of it.
        return None
    return memory.at.date()


def _matches(reach: finding.Reach, query: Query, request: Vector, limit: int) -> list[Match]:
    off_duty = 0.0
    if reach.namespace.is_personal:  # The examples know only of facts about people.
        aim = _towards_what_matters(query.space.model, request)
    else:
        aim, off_duty = _at_work(query, request)
    matches = []
    for hit in _hits(reach, query, aim, limit, off_duty):
        meaning = _meaning(hit, query, aim)
        if hit.memory.namespace.is_public and not hit.memory.section:
            # Its floor doesn't ask whether the message is about work, so neither does its score.
            meaning = _meaning(hit, query, request)
        matches.append(_match(hit, query, meaning, off_duty))
    return matches


def _keyword_matches(reach: finding.Reach, query: Query, limit: int) -> list[Match]:
    matches = []
    for hit in by_keywords.find(reach, query.keywords, max(limit, CANDIDATES)):
        meaning = 0.0
        if hit.keywords:  # Or it was found only for its pin or its date.
            meaning = UNKNOWN_MEANING
        matches.append(_match(hit, query, meaning, UNKNOWN_DUTY_PENALTY))
    return matches


def _match(hit: finding.Hit, query: Query, meaning: float, off_duty: float) -> Match:
    floor = _floor(hit.memory.namespace, query, off_duty)
    if hit.memory.section:
        floor = handbook.floor(hit.memory.namespace, query) + off_duty
    return Match(hit.memory, meaning, _keywords(hit, query), floor)


def _meaning(hit: finding.Hit, query: Query, aim: Vector) -> float:
    if hit.vector is None:
        return UNKNOWN_MEANING
    return (float(hit.vector @ aim) - query.baseline) / (1 - query.baseline)


def _hits(
    reach: finding.Reach, query: Query, aim: Vector, limit: int, off_duty: float
) -> list[finding.Hit]:
    candidates = max(limit, CANDIDATES)
    if not reach.beside:
        return finding.hybrid(reach, aim, query.keywords, candidates, query.space)
    one_of_each = {team.policy_id: team for team in reach.namespaces}
    quotas = {
        policy_id: _quota(team, reach, query, limit, off_duty)
        for policy_id, team in one_of_each.items()
    }
    return together.hybrid(reach, quotas, aim, query.keywords, candidates, query.space)


def _quota(
    team: Namespace, reach: finding.Reach, query: Query, limit: int, off_duty: float
) -> together.Quota:
    """Its `least` must let through all that `_matches` could score as relevant."""
    most = limit
    if reach.by_policy:
        most = team.policy.in_force.recall_k
    if reach.is_narrow:  # What falls in the time that was asked about needs no score.
        return together.Quota(most + SPARE_CANDIDATES, least=-1)
    floor = min(_floor(team, query, off_duty), handbook.floor(team, query) + off_duty)
    score = floor - NEAR_THE_FLOOR
    if query.codes:
        score -= CODE_BONUS
    if len(query.keywords) == 1:  # It counts for more in a passage than the search reckons.
        score -= handbook.KEYWORD_WEIGHT
    least = query.baseline + score * (1 - query.baseline)
    return together.Quota(most + SPARE_CANDIDATES, least)


def _towards_what_matters(model: Embedder, request: Vector) -> Vector:
    by_precedent = precedents.load(model).direction(request)
    by_occasion = occasions.load(model).direction(request)
    return request + PRECEDENT_WEIGHT * by_precedent + OCCASION_WEIGHT * by_occasion


def _keywords(hit: finding.Hit, query: Query) -> float:
    score = KEYWORD_SHARE * hit.keywords
    if query.is_long:
        score = LONG_KEYWORD_SHARE * hit.keywords
    if hit.memory.section:
        score = handbook.keywords(hit.keywords, query)
    may_share_code = query.codes and hit.keywords
    if may_share_code and query.codes.intersection(_looked_up_by(hit.memory)):
        return score + CODE_BONUS
    return score


def _looked_up_by(memory: Memory) -> list[str]:
    if memory.section:
        return handbook.looked_up_by(memory)
    return words.stems(memory.content)
