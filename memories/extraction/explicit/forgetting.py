"""Finds the memories that a request to forget is about. A guess is only ever a question."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from django.db.models.functions import Least

from memories import limits
from memories.extraction.explicit import naming, place
from memories.extraction.explicit.asks import Ask, Form, Kind
from memories.extraction.explicit.naming import Match
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import Turn
from memories.language import embedder, sentences, speaker, words
from memories.models import Memory, Source, Status
from memories.search import finding

STATUSES = [Status.ACTIVE, Status.PAUSED, Status.PENDING]
PAST = [Status.REPLACED, Status.EXPIRED]
POSSIBLE_SIMILARITY = 0.4
RELATED_SIMILARITY = 0.2
MOST_GUESSES = 10  # For a whole subject. Any other request gets one.
# Turns that name no chat are taken for one conversation if they are this close.
SAME_SITTING = timedelta(hours=1)


def retire(ask: Ask, turn: Turn, findings: Findings) -> None:
    """Where an LLM has read the same request, the surer of us counts."""
    found = {retirement.memory_id: retirement for retirement in findings.retirements}
    for retirement in _retirements(ask, turn):
        if retirement.sure or retirement.memory_id not in found:
            found[retirement.memory_id] = retirement
    findings.retirements = list(found.values())


def _retirements(ask: Ask, turn: Turn) -> list[Retirement]:
    if ask.kind == Kind.TAKE_BACK:
        return _taken_back(ask, turn)
    if not ask.statement:
        everything = turn.source.namespace.memories.filter(
            status__in=STATUSES, scope__in=["", turn.source.scope]
        )
        return _questions(ask, everything.order_by("-last_said_at")[: limits.BATCH_ITEMS])
    in_the_past = _named_in_the_past(ask, turn)
    # Once the very statement is found, what has taken its place is no likely guess.
    is_found = bool(in_the_past) and ask.form == Form.STATEMENT
    return _named(ask, turn, may_guess=not is_found) + in_the_past


def _named_in_the_past(ask: Ask, turn: Turn) -> list[Retirement]:
    """A question about the past would still recall these. They aren't worth asking about."""
    return [found for found in _named(ask, turn, PAST) if found.sure and found.asked]


def is_set_aside(ask: Ask, text: str) -> bool:
    """As in "Forget that I'm vegan and give me a steak recipe", which may be for one answer."""
    if not ask.task:
        return False
    task, statement = embedder.current().queries([ask.task, text])
    return float(task @ statement) >= RELATED_SIMILARITY


def _named(
    ask: Ask, turn: Turn, statuses: list[Status] = STATUSES, *, may_guess: bool = True
) -> list[Retirement]:
    similarity = _search(ask.statement, turn.source, statuses)
    # What no longer holds is spoken of in the past tense, and was stored in the present.
    matches = {
        memory: naming.match(ask, memory.content, in_any_tense=statuses == PAST)
        for memory in similarity
    }
    clear = [memory for memory in matches if matches[memory] == Match.CLEAR]
    worded = [memory for memory in matches if matches[memory] in (Match.CLEAR, Match.WORDS)]
    alike = []
    if may_guess and not ask.vague:
        unworded = [memory for memory in matches if matches[memory] == Match.NONE]
        alike = [memory for memory in unworded if similarity[memory] >= POSSIBLE_SIMILARITY]
    if ask.form == Form.SUBJECT:
        # A word may have another sense: "my work" is not about "I work out".
        named = [
            memory
            for memory in clear
            if similarity[memory] >= POSSIBLE_SIMILARITY
            or words.fold(ask.statement) in words.fold(speaker.as_i(memory.content))
        ]
        covered = worded + alike[:MOST_GUESSES]
    elif ask.form == Form.STATEMENT:
        exact = [memory for memory in clear if not naming.lacking(memory.content, ask.statement)]
        named = exact or _if_single(clear)
        covered = named or worded or alike[:1]
    else:
        named = _if_single(clear)
        covered = worded or alike[:1]
    gone = [memory for memory in named if ask.sure and not is_set_aside(ask, memory.content)]
    unsure = [memory for memory in covered if memory not in gone]
    return _trashings(ask, gone) + _questions(ask, unsure)


def _search(statement: str, source: Source, statuses: list[Status]) -> dict[Memory, float]:
    """By words and by meaning, the most similar first."""
    reach = finding.Reach(source.namespace, statuses, [source.scope], unexpired=statuses != PAST)
    [vector] = embedder.current().queries([statement])
    hits = finding.hybrid(reach, vector, words.stems(statement), limits.BATCH_ITEMS)
    found = {hit.memory: 0.0 for hit in hits}
    found |= {hit.memory: float(hit.vector @ vector) for hit in hits if hit.vector is not None}
    return dict(sorted(found.items(), key=lambda pair: pair[1], reverse=True))


def _if_single(memories: list[Memory]) -> list[Memory]:
    if len(memories) == 1:
        return memories
    return []


def _taken_back(ask: Ask, turn: Turn) -> list[Retirement]:
    said = turn.own_previous
    sure = is_clear(ask, said)
    previous = previous_turn(turn)
    left = _left_by(previous, said)
    if not (previous and left):
        # That message may not have been retained, though we know what it says.
        told = [sentence for sentence in sentences.split(said) if _is_statement(sentence)]
        restated = [replace(ask, statement=one, sure=sure, vague=True) for one in told]
        return [found for one in restated[: place.NEIGHBOURS] for found in _named(one, turn)]
    if sure and (len(left) == 1 or not ask.vague):
        return [replace(found, taken_back=previous.pk) for found in _trashings(ask, left)]
    return _questions(ask, left)


def is_clear(ask: Ask, previous: str) -> bool:
    """After a message that also set a task, a bare "forget that" may be about the task."""
    if not ask.vague:
        return ask.sure
    clauses = [clause for clause in sentences.split_at_commas(previous) if words.stems(clause)]
    return ask.sure and len(clauses) <= place.NEIGHBOURS and not any(map(place.is_task, clauses))


def _is_statement(sentence: str) -> bool:
    return sentences.is_first_person(sentence) and not sentences.is_question(sentence)


def previous_turn(turn: Turn) -> Source | None:
    source = turn.source
    chat = source.namespace.sources.filter(chat_id=source.chat_id).exclude(pk=source.pk)
    earlier = chat.alias(said=Least("at", "created_at")).filter(said__lte=source.said_at)
    if not source.chat_id:
        earlier = earlier.filter(said__gte=source.said_at - SAME_SITTING, scope=source.scope)
    return earlier.order_by("said", "created_at").last()


def _left_by(previous: Source | None, said: str) -> list[Memory]:
    if not previous:
        return []
    evidence = previous.evidence.filter(memory__status__in=STATUSES).select_related("memory")
    # If their last message was never retained, the chat's previous turn is an older one.
    fitting = [
        one for one in evidence if not said or _is_from(one.quote or one.memory.content, said)
    ]
    return list(dict.fromkeys(one.memory for one in fitting))


def _is_from(quote: str, message: str) -> bool:
    return len(naming.lacking(quote, message)) * 3 <= len(words.stems(quote))


def _trashings(ask: Ask, memories: Iterable[Memory]) -> list[Retirement]:
    # Only a request that is plainly about them is enough for a pinned or hand-edited memory.
    asked = not (ask.vague and ask.form == Form.THING)
    return [Retirement(memory.pk, ask.quote, sure=True, asked=asked) for memory in memories]


def _questions(ask: Ask, memories: Iterable[Memory]) -> list[Retirement]:
    return [Retirement(memory.pk, ask.quote, sure=False) for memory in memories]
