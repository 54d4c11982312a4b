"""What a model is told with every message: the person's instructions, and their profile."""

from dataclasses import dataclass

from memories.models import Memory, rows
from memories.search import finding
from policies.models import INSTRUCTION


@dataclass(frozen=True)
class Standing:
    """Each in order of importance, since the last are left out if there is no room."""

    instructions: list[Memory]
    profile: list[Memory]


def of(reach: finding.Reach) -> Standing:
    visible, parameters = reach.sql()
    statement = (
        f"SELECT {finding.COLUMNS} FROM memories_memory memory WHERE {visible} "
        f"AND (kind = '{INSTRUCTION}' OR in_profile) ORDER BY last_said_at DESC, id"
    )
    found = [finding.COLUMNS.take(row) for row in rows.fetch(statement, parameters)]
    for memory in found:
        memory.namespace = reach.namespace
    instructions = [memory for memory in found if memory.is_instruction]
    return Standing(instructions, [memory for memory in found if not memory.is_instruction])
