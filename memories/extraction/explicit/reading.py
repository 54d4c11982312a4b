"""Decides what each command in a message asks of us, if anything."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from memories import limits
from memories.extraction.explicit import commands, to_forget, to_remember, to_withhold
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.explicit.commands import Command
from memories.extraction.explicit.place import PLAINLY, Place, chance
from memories.extraction.pasted import prose_sentences
from memories.extraction.turn import Turn
from memories.language import cues, people, sentences

OPENING_SENTENCES = 5  # Among which a text's introduction is looked for.


def in_turn(turn: Turn) -> list[Ask]:
    said = prose_sentences(turn.text)
    exchange = [message["content"] for message in turn.source.messages[-3:-1]]
    asks = [ask for place in _places(said, exchange) for ask in _own_asks(place, turn)]
    return _without_second_thoughts(asks)


def in_sentence(sentence: str) -> list[Ask]:
    return [ask for place in _places([sentence]) for ask in _asks(place)]


def withholds_ahead(message: str) -> bool:
    """Whether they ask us not to keep what they are about to say."""
    return any(map(to_withhold.looks_ahead, _places(sentences.split(message))))


def may_withhold(message: str) -> bool:
    """By its words alone, so "don't save this file" counts too."""
    return any(place.command.withholds for place in _places(sentences.split(message)))


def _without_second_thoughts(asks: list[Ask]) -> list[Ask]:
    """Of "Forget that I row. No wait, don't forget it", nothing is left."""
    called_off = [
        ask
        for first, second in pairwise(asks)
        if first.kind == Kind.FORGET and second.remember and first.quote in second.statement
        for ask in (first, second)
    ]
    standing = [ask for ask in asks if ask not in called_off]
    return standing + [replace(ask, kind=Kind.ASIDE) for ask in called_off]


def _places(said: Sequence[str], exchange: Sequence[str] = ()) -> Iterator[Place]:
    found = (
        Place(command, said[:index], said[index + 1 :], exchange)
        for index, sentence in enumerate(said)
        for command in commands.in_sentence(sentence)
        if command.has("private") or _is_addressed_to_us(command)
    )
    return islice(found, limits.BATCH_ITEMS)


def _is_addressed_to_us(command: Command) -> bool:
    """Unlike "remember Rome?", or a tale such as "waiters forget that I am coeliac"."""
    if command.quote.endswith(sentences.QUESTION_MARKS) and not command.has("please"):
        return command.withholds
    if command.firm or not command.object or (command.withholds and command.has("this")):
        return True
    follows_someone = bool(people.mentioned(" ".join(command.before.split()[-1:])))
    follows_a_clause = sentences.is_first_person(command.before) or command.has("filler")
    return follows_a_clause and not follows_someone


def _own_asks(place: Place, turn: Turn) -> list[Ask]:
    """In a text that they hand over, or in a game, a request is not theirs.

    A wish for secrecy counts wherever it stands, since a mistake about that costs little.
    """
    asks = list(_asks(place))
    frame = _frame(place.earlier, place.command.sentence, place.command.quote, turn)
    is_framed = bool(frame) and ("hands_over" in cues.roles_in(frame) or turn.is_role_play)
    if is_framed or (place.earlier and turn.was_introduced):
        return [ask for ask in asks if ask.kind in (Kind.WITHHOLD, Kind.ASIDE)]
    if frame:
        return [replace(ask, sure=False) for ask in asks]
    return asks


def is_handed_over(earlier: Sequence[str], sentence: str, quote: str, turn: Turn) -> bool:
    """Whether a request may be part of a text or a game, and so not their own."""
    return bool(_frame(earlier, sentence, quote, turn)) or bool(earlier and turn.was_introduced)


def _frame(earlier: Sequence[str], sentence: str, quote: str, turn: Turn) -> str:
    """The words before the command, if any, that open a story, a translation or the like."""
    before = [*earlier, sentence.partition(quote)[0].strip()]
    if not any(before):
        return ""
    if introduction := next(filter(_introduces_a_text, earlier[:OPENING_SENTENCES]), ""):
        return introduction
    own = " ".join(turn.sentences)
    is_own = [one in own for one in [*earlier, sentence]]
    return next((text for text, stands in zip(before, is_own, strict=True) if not stands), "")


def _introduces_a_text(sentence: str) -> bool:
    is_lead_in = sentence.endswith(sentences.COLONS) and not commands.in_sentence(sentence)
    return is_lead_in and chance("task", sentence) >= PLAINLY


def _asks(place: Place) -> Iterator[Ask]:
    command = place.command
    if command.withholds:
        return to_withhold.asks(place)
    if command.has("take") and not command.has("away"):
        return iter(())
    if not command.has("forget", "delete", "take"):
        return to_remember.asks(place)
    if not command.has("not"):
        return to_forget.asks(place)
    if command.has("forget"):
        return to_remember.asks(place)
    return iter(())
