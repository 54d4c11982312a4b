"""The one way in: every new memory, from a chat, the API, a page or an import, is admitted here."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import transaction

from memories.access import Caller, Right
from memories.errors import RefusedError
from memories.language import words
from memories.models import (
    WAITING,
    Channel,
    Descent,
    Memory,
    Namespace,
    Outcome,
    Source,
    Status,
)
from memories.search import indexing
from memories.store import (
    arrivals,
    conflicts,
    history,
    instructions,
    lifecycle,
    measuring,
    moves,
    pins,
    relations,
    repeats,
    rewording,
    seconding,
    wording,
)
from memories.store.candidate import Candidate, Result
from memories.store.drafting import Drafter
from memories.store.ledger import Ledger
from memories.store.measuring import Measure, Measurer
from policies import rules
from policies.models import INSTRUCTION, KINDS, PolicyProfile

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

OVERTAKEN = "A moderator has added the same words as an entry."
REWORDED = "The later words are now its text."
NOT_PINNED = f"It is not pinned. {pins.LIMIT}"
BESIDE = "It rewords a memory that it may not change."


def admit(
    caller: Caller,
    namespace: Namespace,
    candidates: Sequence[Candidate],
    *,
    channel: Channel = Channel.API,
    source: Source | None = None,
) -> list[Result]:
    """One result for each candidate, in order. What the caller may only suggest is left pending."""
    gate = _gate_for(caller, namespace, channel, source)
    drafts = [gate.draft(candidate) for candidate in candidates]
    memories = [draft for draft in drafts if isinstance(draft, Memory)]
    # Embedding is the slow part, so it comes before the lock.
    if all(candidate.sent_once for candidate in candidates):
        indexing.prepare_without_waiting(memories)
    else:
        indexing.prepare(memories)
    results = []
    with transaction.atomic():
        namespace.lock()
        if namespace.is_shared and any(memory.status == Status.PENDING for memory in memories):
            lifecycle.expire(namespace)  # Or a suggestion would be lost as a repeat of one.
        gate.look_up(memories)
        for candidate, draft in zip(candidates, drafts, strict=True):
            if isinstance(draft, Memory):
                results.append(gate.judge(candidate, draft))
            else:
                results.append(gate.turn_away(draft))
        gate.flush()
    return results


def reworded_by(caller: Caller, namespace: Namespace, candidate: Candidate) -> Memory | None:
    """The memory that `admit` would find the candidate to repeat in other words. Writes nothing."""
    gate = _gate_for(caller, namespace, Channel.PAGE, source=None)
    draft = gate.draft(candidate)
    if not isinstance(draft, Memory):
        return None
    indexing.prepare([draft])
    gate.look_up([draft])
    scores, closest, _ = gate.measurer.measure(candidate, draft)
    is_repeat = rules.judge(gate.policy_for(draft), scores).action == "duplicate"
    if is_repeat and not scores.identical:
        return closest
    return None


def _gate_for(
    caller: Caller, namespace: Namespace, channel: Channel, source: Source | None
) -> "Gate":
    caller.require(Right.SUGGEST, namespace)
    unvetted = not caller.may(Right.CHANGE, namespace)
    return Gate(namespace, caller.person, channel, source, unvetted)


@dataclass
class Gate:
    """Judges one batch, and carries out each verdict."""

    namespace: Namespace
    person: "User | None"
    channel: Channel
    source: Source | None
    unvetted: bool

    def __post_init__(self) -> None:
        self.actor = self.person
        # What is drawn from a source is MemoryHub's doing, though the words are the person's.
        if self.source and self.namespace.is_personal:
            self.actor = None
        self.drafter = Drafter(
            self.namespace, self.person, self.channel, self.source, self.unvetted
        )
        self.measurer = Measurer(self.namespace)
        self.ledger = Ledger(self.namespace, self.actor, self.channel, self.source)

    def draft(self, candidate: Candidate) -> Memory | RefusedError:
        try:
            return self.drafter.draft(candidate)
        except RefusedError as error:
            return error

    def look_up(self, drafts: Sequence[Memory]) -> None:
        self.measurer.look_up(drafts)

    def flush(self) -> None:
        self.ledger.flush()

    def turn_away(self, error: RefusedError) -> Result:
        return self.ledger.log(Result(Outcome.REJECTED, str(error)))

    def judge(self, candidate: Candidate, memory: Memory) -> Result:
        policy = self.policy_for(memory)
        overtaken = self._make_way(memory, policy)
        wants_a_pin = memory.pinned
        if memory.is_instruction:
            candidate = self._with_contradicted(candidate, memory)
        elif wording.clean_kind(candidate.kind) == INSTRUCTION:
            reason = f"{candidate.reason} {instructions.NOT_THEIR_OWN}"
            candidate = replace(candidate, reason=reason)
        measure = self.measurer.measure(candidate, memory)
        scores, closest = measure.scores, measure.closest
        verdict = rules.judge(policy, scores)
        if candidate.exported and verdict.action == "reject":
            verdict = _whatever_the_policy(verdict, scores)
        if verdict.action == "skip":
            result = Result(Outcome.SKIPPED, verdict.reason)
            kept = _words(memory, candidate.quote)
            return self.ledger.log(result, scores=asdict(scores), memory=closest, candidate=kept)
        at_stake = [*candidate.replaces, *candidate.merges]
        if verdict.action == "duplicate" and closest:
            at_stake = _at_stake_in_repeat(closest, memory, named=at_stake)
        with self.ledger.as_one_change(memory, at_stake, candidate.quote):
            result = self._carry_out(verdict, candidate, memory, measure)
        if result.outcome == Outcome.STORED and not at_stake:
            self.ledger.list_latest_as_added()
        if overtaken and result.memory:
            self.flush()
            history.note_merge(overtaken, result.memory)
        if wants_a_pin and _found_no_room_for_its_pin(result):
            result = replace(result, reason=f"{result.reason} {NOT_PINNED}")
        return self.ledger.log(result, scores=asdict(scores), nearest=closest)

    def _with_contradicted(self, candidate: Candidate, memory: Memory) -> Candidate:
        # An export's are settled once their dates and their past are back.
        if candidate.exported:
            return candidate
        rivals = instructions.contradicted(memory)
        if any(lifecycle.may_be_too_old(candidate, rival) for rival in rivals):
            lifecycle.hold_back(memory)  # Only their owner knows which is the later.
        replaces = [*candidate.replaces, *(rival.pk for rival in rivals)]
        return replace(candidate, replaces=list(dict.fromkeys(replaces)))

    def _carry_out(
        self, verdict: rules.Verdict, candidate: Candidate, memory: Memory, measure: Measure
    ) -> Result:
        closest = measure.closest
        # By repeating an instruction, other words must not borrow its standing.
        is_barred = bool(closest and closest.is_instruction and not memory.is_instruction)
        if verdict.action == "store":
            policy = self.policy_for(memory)
            result = self._store(candidate, memory, f"{candidate.reason} {verdict.reason}".strip())
            self.ledger.links += relations.relate(memory, candidate, measure.neighbours, policy)
        elif verdict.action == "duplicate" and is_barred:
            result = Result(Outcome.DUPLICATE, verdict.reason, closest)
        elif verdict.action == "duplicate" and closest:
            result = self._repeat(candidate, memory, closest, verdict.reason)
        else:
            result = Result(Outcome.REJECTED, verdict.reason)
        if result.memory and (candidate.replaces or candidate.merges) and not is_barred:
            self.flush()
            if lifecycle.supersede(result.memory, candidate, self.actor):
                result = replace(result, outcome=Outcome.REPLACED)
        return result

    def policy_for(self, memory: Memory) -> PolicyProfile:
        if memory.status == Status.DRAFT:
            return Namespace.objects.public().policy.in_force
        return self.namespace.policy.in_force

    def _make_way(self, memory: Memory, policy: PolicyProfile) -> Memory | None:
        """A suggestion of the very same words is closed: nobody has approved its title and tags."""
        if not measuring.is_decided(memory) or memory.kind not in policy.allowed_kinds:
            return None
        twin = self.measurer.twin_of(memory)
        if not twin or twin.status != Status.PENDING:
            return None
        self.flush()
        lifecycle.move([twin], moves.FOLD_IN, self.actor, reason=OVERTAKEN)
        return twin

    def _store(self, candidate: Candidate, memory: Memory, reason: str) -> Result:
        memory.reason = reason
        if memory.pinned and pins.is_full_for(memory):
            memory.pinned = False
        lifecycle.begin(memory)
        self.measurer.notice(memory)
        self.ledger.add_memory(memory, candidate.quote)
        if memory.status in WAITING:
            return Result(Outcome.PENDING, reason, memory)
        return Result(Outcome.STORED, reason, memory)

    def _repeat(self, candidate: Candidate, draft: Memory, existing: Memory, reason: str) -> Result:
        self.flush()
        existing.namespace = self.namespace
        if self.namespace.is_shared and existing.status != Status.ACTIVE:
            reason = repeats.whereabouts(existing)
        result = Result(Outcome.DUPLICATE, reason, existing)
        is_suggestion = not self.namespace.is_personal and draft.status == Status.PENDING
        if is_suggestion and existing.status == Status.PENDING and draft.author != existing.author:
            seconding.second(existing, draft, self.channel, self.source)
            return result
        quotes = self._quotes_from_this_source(existing)
        if self.ledger.job_id and lifecycle.is_too_old(candidate, existing):
            arrivals.record(self.ledger.job_id, [existing.pk], made=False)
            if not quotes:
                self.ledger.add_evidence(existing, draft, candidate.quote)
            return result
        rewords = _would_reword(candidate, draft, existing, quotes)
        by_owner = self._by_hand(candidate) or draft.is_instruction
        if rewords and not rewording.is_allowed(existing, draft, by_owner=by_owner):
            if rewording.may_correct(existing, draft):
                return self._store_beside(candidate, draft, existing)
            rewords = False
        # A turn that is processed again, after a failure, is still one source.
        if rewords or not quotes:
            self.ledger.add_evidence(existing, draft, candidate.quote)
        # Even a tag must not reach a shared layer unapproved.
        if not is_suggestion:
            repeats.confirm(
                existing,
                draft,
                self.actor,
                automatic=candidate.automatic,
                job_id=self.ledger.job_id,
                rewords=rewords,
            )
        if rewords:
            self.measurer.notice(existing)
            return replace(result, reason=f"{reason} {REWORDED}")
        return result

    def _quotes_from_this_source(self, memory: Memory) -> list[str]:
        if not self.source:
            return []
        return list(memory.evidence.filter(source=self.source).values_list("quote", flat=True))

    def _by_hand(self, candidate: Candidate) -> bool:
        return self.channel in (Channel.PAGE, Channel.API) and not candidate.relayed

    def _store_beside(self, candidate: Candidate, draft: Memory, existing: Memory) -> Result:
        """It may be a correction, so it is kept, but it gets no further than the other may."""
        draft.local_only |= existing.local_only
        if existing.in_profile is False:
            draft.in_profile = False
        if existing.status != Status.ACTIVE:
            lifecycle.hold_back(draft)
        result = self._store(candidate, draft, f"{candidate.reason} {BESIDE}".strip())
        if draft.status == Status.PENDING and draft.scope == existing.scope:
            conflicts.flag(draft, existing, proposal=Descent.SUPERSEDED)
        return result


def _found_no_room_for_its_pin(result: Result) -> bool:
    return bool(result.memory and not result.memory.pinned and pins.is_full_for(result.memory))


def _would_reword(candidate: Candidate, draft: Memory, existing: Memory, quotes: list[str]) -> bool:
    """`quotes` are those that the candidate's source has given `existing` before."""
    is_read_again = bool(candidate.quote) and any(
        quote and words.overlap(quote, candidate.quote) for quote in quotes
    )
    if is_read_again or not rewording.is_due(existing, draft):
        return False
    return not lifecycle.may_be_too_old(candidate, existing)


def _at_stake_in_repeat(existing: Memory, repeat: Memory, named: list[UUID]) -> list[UUID]:
    """The memories whose text or status it may change. `named` are those that it would replace."""
    if existing.status in WAITING:
        return [existing.pk, *named, *lifecycle.proposed_to_give_way(existing)]
    if named or rewording.is_due(existing, repeat) or repeats.promotes(existing, repeat):
        return [existing.pk, *named]
    return []


def _whatever_the_policy(refusal: rules.Verdict, scores: rules.Scores) -> rules.Verdict:
    """An export may hold any kind: a draft is of a public one, and policies change."""
    if not any(scores.kind in kinds for kinds in KINDS.values()):
        return refusal
    if scores.identical:
        return rules.Verdict("duplicate", "The same words are already remembered.")
    return rules.Verdict("store", "It was in the export.")


def _words(draft: Memory, quote: str) -> dict[str, Any]:
    """Enough to make the candidate again, if its owner wants it after all."""
    return history.wording_of(draft) | {
        "scope": draft.scope,
        "local_only": draft.local_only,
        "quote": wording.clean_text(quote),
        "at": draft.at.isoformat(),
    }
