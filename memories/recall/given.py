"""Which memories a briefing holds, and why each is in it."""

from dataclasses import dataclass
from uuid import UUID

from django.db import models

from memories.models import Memory
from memories.recall.match import Match, Timely, is_a_pin_in_use
from memories.recall.recollection import Recollection


class Why(models.TextChoices):
    INSTRUCTION = "instruction", "You asked to be answered this way"
    PROFILE = "profile", "It is in your profile"
    PINNED = "pinned", "It was sent because it was pinned"
    MEANING = "meaning", "It bears on what you asked"
    WORDS = "words", "It bears on what you asked, and shares words with it"
    SAID_THEN = "said_then", "It was said at the time that you asked about"
    HAPPENS_THEN = "happens_then", "It falls in the time that you asked about"
    HELD_BEFORE = "held_before", "You asked about the past, when this was true"
    SEARCHED = "searched", "The model searched your memories and found it"


BY_TIME = {
    Timely.SAID_THEN: Why.SAID_THEN,
    Timely.HAPPENS_THEN: Why.HAPPENS_THEN,
    Timely.HELD_BEFORE: Why.HELD_BEFORE,
}


@dataclass(frozen=True)
class Given:
    id: UUID
    version: int
    why: str


def of(found: Recollection) -> list[Given]:
    """Only what there was room for. Of the profile, what the message called for says so."""
    matches = {match.memory.wording: match for match in reversed(found.matches)}
    given = [Given(memory.pk, memory.version, Why.INSTRUCTION) for memory in found.instructions]
    for memory in found.notes:
        given.append(Given(memory.pk, memory.version, _why(memory, matches.get(memory.wording))))
    return given


def _why(memory: Memory, match: Match | None) -> Why:
    if is_a_pin_in_use(memory):
        return Why.PINNED
    if not match:
        return Why.PROFILE
    if match.timely in BY_TIME:
        return BY_TIME[match.timely]
    if match.keywords > 0:
        return Why.WORDS
    return Why.MEANING
