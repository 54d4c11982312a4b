"""What the person asks for outright: to remember, to forget, not to save, or never to remember.

These work with any LLM, or none. `commands` takes a sentence apart, `reading` decides what it asks,
`naming` and `forgetting` find the memories that it means, and `overseeing` holds an LLM to it.
"""

from collections.abc import Iterable
from dataclasses import replace

from memories import aliases
from memories.extraction.explicit import forgetting, overseeing, reading, remembering
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.explicit.naming import Match, match
from memories.extraction.findings import Findings
from memories.extraction.pasted import GAP
from memories.extraction.turn import Turn
from memories.language import sentences, words
from memories.language.messages import Message
from memories.language.topics import Topics
from memories.models import Source


def find(turn: Turn) -> list[Ask]:
    """A message with no verb such as "forget" in it costs a look-up of its words, and no more."""
    return reading.in_turn(turn)


def is_request(sentence: str) -> bool:
    return any(ask.kind != Kind.ASIDE for ask in reading.in_sentence(sentence))


def withholds(requests: list[Ask], turn: Turn) -> bool:
    """Whether nothing may be learnt from the message, so that no LLM need read it."""
    return any(ask.kind == Kind.WITHHOLD for ask in requests) or _was_announced(turn)


def is_confidence(messages: list[Message]) -> bool:
    """Whether the last of them, which is the person's, is not to be saved."""
    if not messages:
        return False
    turn = Turn(Source(messages=messages))
    return withholds(find(turn), turn)


def without_confidences(messages: list[Message]) -> list[Message]:
    """Blanks the earlier messages that were not to be saved, and the answers to them."""
    kept = []
    is_withheld = False
    for count, message in enumerate(messages[:-1], 1):
        if message["role"] == "user":
            # An announcement stays, since it covers the messages after it.
            is_announcement = reading.announces_a_secret(message["content"])
            is_withheld = is_confidence(messages[:count]) and not is_announcement
        if is_withheld:
            message = Message(role=message["role"], content=GAP)
        kept.append(message)
    return kept + messages[-1:]


def honour(requests: list[Ask], turn: Turn, findings: Findings) -> None:
    """Adds what the requests ask for to the findings, and takes out what goes against them."""
    if withholds(requests, turn):
        _honour_in_confidence(requests, turn, findings)
        return
    overseeing.doubt_tales(requests, findings)
    for ask in requests:
        overseeing.check(ask, turn, findings)
    for ask in requests:
        _grant(ask, turn, findings)


def _grant(ask: Ask, turn: Turn, findings: Findings) -> None:
    if ask.kind == Kind.REMEMBER:
        remembering.keep(ask, turn, findings)
    elif ask.kind in (Kind.FORGET, Kind.TAKE_BACK):
        forgetting.retire(ask, turn, findings)
    elif ask.kind == Kind.NEVER and ask.statement not in findings.never_remember:
        findings.never_remember.append(ask.statement)


def _honour_in_confidence(requests: list[Ask], turn: Turn, findings: Findings) -> None:
    withheld = [ask for ask in requests if ask.kind == Kind.WITHHOLD]
    findings.candidates = []
    findings.retirements = []
    findings.refusals = []
    findings.error = None  # A turn that failed would keep its words.
    # "Remember that I'm vegan, but don't save my address" keeps the first half.
    is_partial = bool(withheld) and all(ask.is_partial for ask in withheld)
    for ask in requests:
        if is_partial or not ask.remember:
            _grant(ask, turn, findings)
    findings.candidates = [
        candidate
        for candidate in findings.candidates
        if not any(_is_about(candidate.content, ask.statement) for ask in withheld)
    ]
    # A retirement's quote is kept, so it may hold the bare request and no more.
    bare = next((ask.quote for ask in withheld if not ask.statement), "")
    findings.retirements = [replace(found, quote=bare) for found in findings.retirements]


def _is_about(content: str, subject: str) -> bool:
    if not words.stems(subject):
        return False
    return overseeing.share_a_word(content, subject) or Topics([subject]).touch(content)


def _was_announced(turn: Turn) -> bool:
    """By "don't save what I'm about to tell you", in one of the messages that came with it."""
    earlier = [one["content"] for one in turn.source.messages[:-1] if one["role"] == "user"]
    return any(map(reading.announces_a_secret, earlier))


def need_not_wait(source: Source) -> bool:
    """For earlier turns. A withheld message would otherwise be kept for as long as they take."""
    return only_asks_to_remember(source) or is_confidence(source.messages)


def only_asks_to_remember(source: Source) -> bool:
    """Such a turn takes nothing away, so it need not wait for earlier ones."""
    if not source.messages:
        return True
    turn = Turn(source)
    requests = find(turn)
    is_all_of_it = len(requests) == len(sentences.split(turn.text))
    return is_all_of_it and all(ask.remember for ask in requests)


def to_be_forgotten(source: Source) -> list[str]:
    """What each of its requests to forget names. That is blank for a bare "forget that"."""
    if not source.messages:
        return []
    return [
        ask.statement for ask in find(Turn(source)) if ask.kind in (Kind.FORGET, Kind.TAKE_BACK)
    ]


def unsaid_by(source: Source, unread: Iterable[Source]) -> set[str]:
    """The sentences of turns still `unread` that this one clearly asks to have forgotten."""
    unread = list(unread)
    if not (source.messages and unread):
        return set()
    turn = Turn(source)
    unsaid = set()
    for ask in find(turn):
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


__getattr__ = aliases.retired_names(__name__)
