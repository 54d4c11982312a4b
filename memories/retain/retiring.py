"""Puts away a memory that a turn ends, or asks in Review. The caller holds the namespace's lock."""

from memories.extraction.findings import Retirement
from memories.models import (
    LIVE,
    Channel,
    Memory,
    Outcome,
    Review,
    Source,
    Status,
)
from memories.store import (
    changes,
    history,
    lifecycle,
    moves,
    undoing,
    wording,
)
from memories.store.candidate import Result


def retire(source: Source, retirement: Retirement) -> Result:
    memory = source.namespace.memories.get(pk=retirement.memory_id)
    if source.imported_by_id and history.settled_at(memory) > source.said_at:
        return Result(Outcome.SKIPPED, "The memory is newer than this chat.")
    # A turn that is read late may be older than the memory that it seems to end.
    is_later = memory.last_said_at <= source.said_at
    is_past = memory.status in (Status.REPLACED, Status.EXPIRED)
    if memory.status not in LIVE and not (is_past and is_later and retirement.asked):
        return Result(Outcome.SKIPPED, "It had already been put away.")
    if retirement.asked and not is_later and source.attempts > 1:
        return Result(Outcome.SKIPPED, "You have said it again since.")
    is_clear = retirement.asked or (retirement.sure and not memory.is_protected)
    if not (is_later and is_clear):
        result = _ask(source, retirement, memory)
    elif retirement.taken_back:
        result = _take_back(source, retirement, memory)
    else:
        result = _trash(source, retirement, memory)
    source.namespace.decisions.create(
        source=source, memory=memory, outcome=result.outcome, reason=result.reason
    )
    return result


def _take_back(source: Source, retirement: Retirement, memory: Memory) -> Result:
    """What that turn had displaced comes back. What was known before it is only asked about."""
    change = undoing.displacement(source.namespace, retirement.taken_back, memory)
    if change:
        undoing.undo(change, None)
        memory.refresh_from_db()
    if memory.status == Status.TRASHED:
        return Result(Outcome.RETIRED, "You took it back, so what held before is back.", memory)
    if change or memory.evidence.exclude(source=retirement.taken_back).exists():
        return _ask(source, retirement, memory)
    return _trash(source, retirement, memory)


def _trash(source: Source, retirement: Retirement, memory: Memory) -> Result:
    cause = changes.Cause(Channel(source.channel), source, retirement.quote)
    with changes.recording(source.namespace, [memory.pk], cause):
        lifecycle.move([memory], moves.TRASH, None, held_until=source.said_at)
    reason = "You said that it no longer holds, so it is in the trash."
    return Result(Outcome.RETIRED, reason, memory)


def _ask(source: Source, retirement: Retirement, memory: Memory) -> Result:
    source.namespace.reviews.get_or_create(
        kind=Review.Kind.RETIRE,
        memory=memory,
        closed_at=None,
        defaults={"source": source, "note": wording.clean_text(retirement.quote)},
    )
    return Result(Outcome.PENDING, "It may no longer hold, which is for you to say.", memory)
