"""Recall for an agent or a tool.

Its question need not be about the speaker for its own memories to matter.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from memories.access import Caller
from memories.recall import recollection
from memories.recall.ranking import SEARCH_FLOOR, Match


def look_up(caller: Caller, chat: str | Sequence[Mapping[str, Any]], most: int) -> list[Match]:
    """The best first. Pinned memories fill the room that is left."""
    found = recollection.recall(caller, chat, k=most)
    near = [match for match in found.near_misses if match.memory.namespace.is_personal]
    good_enough = [match for match in near + found.pinned if match.score >= SEARCH_FLOOR]
    matches = sorted(found.relevant + good_enough, key=lambda match: match.score, reverse=True)
    other_pinned = [match for match in found.pinned if match not in matches]
    return (matches + other_pinned)[:most]
