"""Carries out what a turn's extraction found. The caller holds the namespace's lock."""

from typing import Any

from memories.access import Caller
from memories.extraction.findings import Findings
from memories.models import (
    ACCEPTED,
    Channel,
    Decision,
    Memory,
    Outcome,
    Source,
    Status,
)
from memories.retain import hindsight, overruling, quieting, retiring, team_questions
from memories.search import finding
from memories.store import (
    compare,
    gate,
    sharing,
    undoing,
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
    results = [retiring.retire(source, retirement) for retirement in findings.retirements]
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
