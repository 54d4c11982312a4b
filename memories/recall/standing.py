"""What a model is told with every message: the person's instructions, and their profile.

Each memory was given its facet and rank when it was indexed, so this only reads the top of three
small indexes. Nothing is cached, and so nothing can outlive a pause or an erasure.
"""

from dataclasses import dataclass, field

from memories import limits
from memories.models import Memory, Status, rows
from memories.recall.context import LINE_CHARS
from memories.search import finding
from policies.models import INSTRUCTION

# For each facet, the most places that it gets, and what each further one takes off a rank.
# Missing a second allergy does more harm than missing a second laptop.
PLACES = {
    "name": (2, 0.15),
    "home": (2, 0.15),
    "work": (2, 0.15),
    "household": (4, 0.06),
    "health": (8, 0.04),
    "diet": (3, 0.05),
    "tools": (3, 0.12),
}

_FACETS = ", ".join(f"('{name}', {most}, {step})" for name, (most, step) in PLACES.items())
# The conditions are spelt as the indexes spell them.
_IN_USE = f"FROM memories_memory WHERE {{visible}} AND status = '{Status.ACTIVE}'"
_NOTES = f"{_IN_USE} AND NOT pinned AND kind <> '{INSTRUCTION}'"
_NEWEST = "last_said_at DESC, id"

_INSTRUCTIONS = f"""
    SELECT id, 0 AS filled {_IN_USE} AND kind = '{INSTRUCTION}'
    ORDER BY {_NEWEST} LIMIT {limits.INSTRUCTIONS}
"""
_PUT_IN = f"SELECT id, 0 {_NOTES} AND in_profile ORDER BY {_NEWEST} LIMIT {limits.PROFILE_PICKS}"
_BEST_OF_A_FACET = f"""
    SELECT id, facet_rank, last_said_at, length(content) + {LINE_CHARS} AS size,
        row_number() OVER (ORDER BY facet_rank DESC, {_NEWEST}) AS place
    {_NOTES} AND in_profile IS NULL AND facet > '' AND facet = part.name
    ORDER BY facet_rank DESC, {_NEWEST} LIMIT part.most
"""
# The best of every facet, and then the others for as long as there is room.
_CHOSEN = f"""
    SELECT id, filled FROM (
        SELECT id, place,
            sum(size) OVER (ORDER BY place > 1, place * step - facet_rank, {_NEWEST}) AS filled
        FROM (VALUES {_FACETS}) part (name, most, step), LATERAL ({_BEST_OF_A_FACET}) best
    ) ranked
    WHERE place = 1 OR filled <= {limits.PROFILE_CHARS}
"""
_WITH_PROFILE = f"({_INSTRUCTIONS}) UNION ALL ({_PUT_IN}) UNION ALL ({_CHOSEN})"
_IN_ORDER = f"""
    SELECT {finding.COLUMNS} FROM ({{wanted}}) wanted JOIN memories_memory memory USING (id)
    ORDER BY filled, {_NEWEST}
"""


@dataclass(frozen=True)
class Standing:
    """Each in order of importance, since the last are left out if there is no room."""

    instructions: list[Memory] = field(default_factory=list)
    profile: list[Memory] = field(default_factory=list)


def of(reach: finding.Reach) -> Standing:
    """For a personal namespace."""
    wanted = _INSTRUCTIONS
    if reach.namespace.profile:
        wanted = _WITH_PROFILE
    visible, parameters = reach.sql()
    statement = _IN_ORDER.format(wanted=wanted.format(visible=visible))
    found = Standing()
    for row in rows.fetch_prepared(statement, parameters):
        memory = finding.COLUMNS.take(row)
        memory.namespace = reach.namespace
        if memory.is_instruction:
            found.instructions.append(memory)
        else:
            found.profile.append(memory)
    return found
