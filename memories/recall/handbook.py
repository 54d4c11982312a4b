"""How documents' passages are recalled: a floor on the best one, and then a share of the block.

A passage is long, and says much besides the answer, so it scores lower than a fact does.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import log

from memories.language import words
from memories.models import Memory, Namespace
from memories.recall.context import LINE_CHARS
from memories.recall.match import Match
from memories.recall.query import Query
from memories.search import finding, sections
from policies.models import DEFAULTS

FLOOR = 0.22  # Under a layer's default policy.
LONG_PENALTY = 0.1
# For holding all of a request's keywords. One word in ten, which most passages share, adds little.
KEYWORD_WEIGHT = 0.3
RAREST = finding.KEYWORD_WEIGHT * log(finding.COMMON)
# The answer is often not the best match. Once that passes the floor, others may miss it by this,
FILL_MARGIN = 0.08
# if they have this share of its score.
FILL_SHARE = 0.5
# Of the block, what other memories keep whatever the passages score.
OTHERS_BUDGET = 0.4
# And how many passages keep their place whatever the others score.
LEADING = 3


def floor(namespace: Namespace, query: Query) -> float:
    """It moves as far from its default as the policy's floor was moved."""
    default: float = DEFAULTS[namespace.layer]["recall_floor"]
    tuned_by = namespace.policy.in_force.recall_floor - default
    return max(FLOOR + tuned_by, 0) + LONG_PENALTY * query.is_long


def keywords(found: float, query: Query) -> float:
    """From what the search gave for them."""
    return KEYWORD_WEIGHT * found / (RAREST * max(len(query.keywords), 1))


def looked_up_by(passage: Memory) -> list[str]:
    """A lone word names a passage only in its headings: some passage holds almost any word."""
    numbers = [stem for stem in words.stems(passage.content) if stem.isdecimal()]
    return [*words.stems(passage.section), *numbers]


def filled(matches: list[Match]) -> list[Match]:
    if not any(_is_passage(match) and match.is_relevant for match in matches):
        return matches
    return [_eased(match) for match in matches]


def _eased(match: Match) -> Match:
    if _is_passage(match):
        return replace(match, floor=match.floor - FILL_MARGIN)
    return match


def spare(relevant: Sequence[Match], room: int) -> list[Match]:
    """The passages that are far below the best one, or that a block would have no room for."""
    room += room // 2  # A short one may fit where a better one didn't.
    passages = [match for match in relevant if _is_passage(match)]
    left = []
    for match in passages:
        size = _size(match.memory)
        if size <= room and match.score >= FILL_SHARE * passages[0].score:
            room -= size
        else:
            left.append(match)
    return left


def in_turn(relevant: Sequence[Match], room: int) -> list[Match]:
    """The order in which they get room, so that neither passages nor the others are crowded out."""
    passages = [match for match in relevant if _is_passage(match)]
    if not passages:
        return list(relevant)
    others = [match for match in relevant if not _is_passage(match)]
    first = []
    kept = OTHERS_BUDGET * room
    for match in others:
        if _size(match.memory) <= kept:
            kept -= _size(match.memory)
            first.append(match)
    turns = {match.memory: match for match in [*first, *passages[:LEADING], *relevant]}
    return list(turns.values())


def _is_passage(match: Match) -> bool:
    return bool(match.memory.section)


def _size(memory: Memory) -> int:
    return len(sections.body(memory.content, memory.section)) + LINE_CHARS
