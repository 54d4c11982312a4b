"""Messages that the person asked us not to save."""

from memories.extraction.explicit import reading
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.pasted import GAP
from memories.extraction.turn import Turn
from memories.language.messages import Message
from memories.models import Source


def covers(requests: list[Ask], turn: Turn) -> bool:
    """Whether nothing may be learnt from the message, so that no LLM need read it."""
    return any(ask.kind == Kind.WITHHOLD for ask in requests) or _was_announced(turn)


def is_last_of(messages: list[Message]) -> bool:
    """Whether the last of them, which is the person's, is not to be saved."""
    if not messages:
        return False
    turn = Turn(Source(messages=messages))
    return covers(reading.in_turn(turn), turn)


def may_be_last_of(messages: list[Message]) -> bool:
    """The same with no embedder to judge by. In doubt it is not saved."""
    turn = Turn(Source(messages=messages))
    return reading.may_withhold(turn.text) or _was_announced(turn)


def blanked(messages: list[Message]) -> list[Message]:
    """Blanks the earlier messages that were not to be saved, and the answers to them."""
    kept = []
    is_blanked = False
    for count, message in enumerate(messages[:-1], 1):
        if message["role"] == "user":
            # An announcement stays, since it covers the messages after it.
            is_announcement = reading.withholds_ahead(message["content"])
            is_blanked = is_last_of(messages[:count]) and not is_announcement
        if is_blanked:
            message = Message(role=message["role"], content=GAP)
        kept.append(message)
    return kept + messages[-1:]


def _was_announced(turn: Turn) -> bool:
    """By "don't save what I'm about to tell you", in one of the messages that came with it."""
    return any(map(reading.withholds_ahead, turn.own_earlier))
