"""Recall for an agent or a tool.

Its question need not be about the speaker for its own memories to matter.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from memories.access import Caller
from memories.recall import recollection
from memories.recall.match import Match
from memories.recall.ranking import SEARCH_FLOOR


def look_up(
    caller: Caller, chat: str | Sequence[Mapping[str, Any]], most: int, at: datetime | None = None
) -> list[Match]:
    return best_first(recollection.recall(caller, chat, k=most, at=at))[:most]


def best_first(found: recollection.Recollection) -> list[Match]:
    """Those of the time that was asked about lead, and pinned ones that don't match come last."""
    near = [match for match in found.near_misses if match.memory.namespace.is_personal]
    good_enough = [match for match in near + found.pinned if match.score >= SEARCH_FLOOR]
    matches = found.relevant + good_enough
    matches.sort(key=lambda match: (match.timely, match.score), reverse=True)
    return matches + [match for match in found.pinned if match not in matches]
