"""Carries out what a turn's extraction found. The caller holds the namespace's lock."""

from typing import Any

from memories.access import Caller
from memories.extraction.findings import Findings, Retirement
from memories.models import (
    ACCEPTED,
    LIVE,
    Channel,
    Decision,
    Memory,
    Outcome,
    Review,
    Source,
    Status,
)
from memories.retain import hindsight, overruling, quieting, team_questions
from memories.search import finding
from memories.store import (
    changes,
    compare,
    gate,
    history,
    lifecycle,
    moves,
    sharing,
    undoing,
    wording,
)
from memories.store.candidate import Result


def apply(source: Source, findings: Findings) -> list[dict[str, Any]]:
    """Returns the turn's results, with those of its earlier attempts."""
    namespace = source.namespace
    caller = Caller(namespace.owner)
    if namespace.owner:
        caller.service = namespace.owner.service
    overruling.drop_overruled(source, findings)
    findings.candidates = undoing.not_undone(source, findings.candidates)
    team_questions.drop_if_asked(source, findings)
    results = [_retire(source, retirement) for retirement in findings.retirements]
    admitted = gate.admit(
        caller, namespace, findings.candidates, channel=Channel(source.channel), source=source
    )
    team_questions.ask(source, findings.candidates, admitted)
    results += admitted
    if namespace.always_share:
        results = [_share(caller, result) for result in results]
    if source.imported_by_id and results:
        hindsight.settle_conflicts(source, admitted)
        quieting.thin_out(source)
    results += [Result(Outcome.REJECTED, reason) for reason in findings.refusals]
    Decision.objects.bulk_create(
        Decision(namespace=namespace, source=source, outcome=Outcome.REJECTED, reason=reason)
        for reason in findings.refusals
    )
    # What an earlier attempt stored shows up again as a duplicate of itself.
    earlier = [result for result in source.results if result["id"]]
    known = {result["id"] for result in earlier}
    fresh = [result.as_json() for result in results if str(result.id) not in known]
    return earlier + fresh


def _retire(source: Source, retirement: Retirement) -> Result:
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


def _share(caller: Caller, result: Result) -> Result:
    draft = result.memory
    if not draft or draft.status != Status.DRAFT or result.outcome != Outcome.PENDING:
        return result
    # "Without asking" is about general knowledge, not about what its owner has fenced in.
    if any(memory.scope or memory.local_only for memory in (draft, *_much_like(draft))):
        return result
    return sharing.suggest(caller, draft.pk)


def _much_like(draft: Memory) -> list[Memory]:
    nearest = finding.nearest(finding.Reach(draft.namespace, ACCEPTED), draft.embedding, 3)
    return [memory for memory, similarity in nearest if similarity >= compare.CLOSE_SIMILARITY]
