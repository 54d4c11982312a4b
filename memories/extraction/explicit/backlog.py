"""What a turn's requests mean for the earlier turns that are still unread."""

from collections.abc import Iterable

from memories.extraction.explicit import forgetting, reading, withheld
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.explicit.naming import Match, match
from memories.extraction.turn import Turn
from memories.language import sentences
from memories.models import Source


def need_not_wait(source: Source) -> bool:
    """For earlier turns. A withheld message would otherwise be kept for as long as they take."""
    return _only_asks_to_remember(source) or withheld.is_last_of(source.messages)


def _only_asks_to_remember(source: Source) -> bool:
    """Such a turn takes nothing away, so it need not wait for earlier ones."""
    if not source.messages:
        return True
    turn = Turn(source)
    requests = reading.in_turn(turn)
    is_all_of_it = len(requests) == len(sentences.split(turn.text))
    return is_all_of_it and all(ask.remember for ask in requests)


def to_be_forgotten(source: Source) -> list[str]:
    """What each of its requests to forget names. That is blank for a bare "forget that"."""
    if not source.messages:
        return []
    return [
        ask.statement
        for ask in reading.in_turn(Turn(source))
        if ask.kind in (Kind.FORGET, Kind.TAKE_BACK)
    ]


def unsaid_by(source: Source, unread: Iterable[Source]) -> set[str]:
    """The sentences of turns still `unread` that this one clearly asks to have forgotten."""
    unread = list(unread)
    if not (source.messages and unread):
        return set()
    turn = Turn(source)
    unsaid = set()
    for ask in reading.in_turn(turn):
        if ask.kind == Kind.FORGET and ask.sure:
            unsaid |= {sentence for sentence in sentences_of(unread) if _names(ask, sentence)}
        elif ask.kind == Kind.TAKE_BACK:
            previous = forgetting.previous_turn(turn)
            said = sentences_of(one for one in unread if one == previous)
            if forgetting.is_clear(ask, " ".join(said)):
                unsaid |= set(said)
    return unsaid


def _names(ask: Ask, sentence: str) -> bool:
    if not sentences.is_first_person(sentence):
        return False
    asked = reading.in_sentence(sentence)
    if not all(one.remember for one in asked):
        return False
    told = [one.statement for one in asked] or [sentence]
    return any(
        match(ask, one) == Match.CLEAR and not forgetting.is_set_aside(ask, one) for one in told
    )


def sentences_of(turns: Iterable[Source]) -> list[str]:
    texts = [Turn(source).text for source in turns if source.messages]
    return [sentence for text in texts for sentence in sentences.split(text)]
