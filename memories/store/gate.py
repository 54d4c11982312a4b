"""The one way in: every new memory, from a chat, the API, a page or an import, is admitted here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from memories.access import Caller, Right
from memories.errors import RefusedError
from memories.language import words
from memories.models import (
    ACCEPTED,
    LIVE,
    WAITING,
    Channel,
    Decision,
    Descent,
    Evidence,
    Link,
    Memory,
    Namespace,
    Outcome,
    Source,
    Status,
)
from memories.search import finding, indexing
from memories.store import (
    arrivals,
    changes,
    compare,
    conflicts,
    history,
    instructions,
    lifecycle,
    moves,
    relations,
    repeats,
    rewording,
    seconding,
    wording,
)
from memories.store.candidate import Candidate, Result
from policies import rules
from policies.models import INSTRUCTION, KINDS, Layer, PolicyProfile

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

NEIGHBOURS = 10
PLAIN_KIND = {Layer.PERSONAL.value: "fact", Layer.PUBLIC.value: "claim", Layer.TEAM.value: "fact"}
OVERTAKEN = "A moderator has added the same words as an entry."
REWORDED = "The later words are now its text."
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
    indexing.prepare(memories)
    results = []
    with transaction.atomic():
        namespace.lock()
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
    scores, closest, _ = gate.measure(candidate, draft)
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
    namespace: Namespace
    person: "User | None"
    channel: Channel
    source: Source | None
    unvetted: bool

    def __post_init__(self) -> None:
        # What waits for `flush`, which writes a whole batch's rows at once.
        self.created: list[Memory] = []
        self.evidence: list[Evidence] = []
        self.additions: list[Evidence] = []  # The first source of each that touched no other.
        self.links: list[Link] = []
        self.decisions: list[Decision] = []
        self.fingerprints: set[str] = set()
        self.job_id: UUID | None = None
        self.actor = self.person
        if self.source:
            self.job_id = self.source.imported_by_id
        # What is drawn from a source is MemoryHub's doing, though the words are the person's.
        if self.source and self.namespace.is_personal:
            self.actor = None

    def draft(self, candidate: Candidate) -> Memory | RefusedError:
        layer = self.namespace.layer
        if candidate.status == Status.DRAFT:
            layer = Layer.PUBLIC
        now = timezone.now()
        at = candidate.at or now
        try:
            memory = Memory(
                namespace=self.namespace,
                content=wording.clean_content(candidate.content),
                title=wording.clean_title(candidate.title),
                section=candidate.section,
                document=candidate.document,
                kind=wording.clean_kind(candidate.kind) or PLAIN_KIND[layer],
                tags=wording.clean_tags(candidate.tags),
                status=self._first_status(candidate),
                pinned=candidate.pinned and not self.unvetted,
                scope=candidate.scope,
                local_only=candidate.local_only,
                expires_at=candidate.expires_at,
                at=at,
                last_said_at=min(candidate.last_said_at or at, now),
                utc_offset=candidate.utc_offset,
                hand_edited=self.channel == Channel.PAGE,
                suggested_from=candidate.suggested_from,
                stays_ordinary=candidate.relayed or self.channel == Channel.AGENT,
            )
            if memory.kind == INSTRUCTION:
                self._check_instruction(candidate, memory)
        except RefusedError as error:
            return error
        if self.namespace.is_personal:
            memory.in_profile = candidate.in_profile
        else:
            memory.author = self.person
        return memory

    def _check_instruction(self, candidate: Candidate, memory: Memory) -> None:
        if not self.namespace.is_personal or memory.status == Status.DRAFT:
            raise RefusedError(instructions.NEVER_SHARED)
        is_the_owner = self.person == self.namespace.owner
        if not (is_the_owner and instructions.is_their_own(candidate, self.channel, self.source)):
            memory.kind = instructions.ordinary_kind(self.namespace)
            memory.stays_ordinary = True

    def _first_status(self, candidate: Candidate) -> Status:
        if self.unvetted:
            return Status.PENDING
        return candidate.status

    def look_up(self, drafts: Sequence[Memory]) -> None:
        """One query for the batch spares most drafts a search for their twin."""
        wanted = [draft.fingerprint for draft in drafts]
        twins = self.namespace.memories.filter(status__in=LIVE, fingerprint__in=wanted)
        self.fingerprints.update(twins.values_list("fingerprint", flat=True))

    def turn_away(self, error: RefusedError) -> Result:
        return self._log(Result(Outcome.REJECTED, str(error)))

    def judge(self, candidate: Candidate, memory: Memory) -> Result:
        policy = self.policy_for(memory)
        self._make_way(memory, policy)
        if memory.is_instruction:
            candidate = self._with_contradicted(candidate, memory)
        elif wording.clean_kind(candidate.kind) == INSTRUCTION:
            reason = f"{candidate.reason} {instructions.NOT_THEIR_OWN}"
            candidate = replace(candidate, reason=reason)
        scores, closest, neighbours = self.measure(candidate, memory)
        verdict = rules.judge(policy, scores)
        if candidate.exported and verdict.action == "reject":
            verdict = _whatever_the_policy(verdict, scores)
        if verdict.action == "skip":
            result = Result(Outcome.SKIPPED, verdict.reason)
            kept = _words(memory, candidate.quote)
            return self._log(result, scores=asdict(scores), memory=closest, candidate=kept)
        at_stake = [*candidate.replaces, *candidate.merges]
        if verdict.action == "duplicate" and closest:
            at_stake = _at_stake_in_repeat(closest, memory, named=at_stake)
        with self._as_one_change(memory, at_stake, candidate.quote):
            result = self._carry_out(verdict, candidate, memory, closest, neighbours)
        if result.outcome == Outcome.STORED and not at_stake:
            self.additions.append(self.evidence[-1])
        return self._log(result, scores=asdict(scores), nearest=closest)

    def _with_contradicted(self, candidate: Candidate, memory: Memory) -> Candidate:
        # An export's are settled once their dates and their past are back.
        if candidate.exported:
            return candidate
        rivals = instructions.contradicted(memory)
        if any(lifecycle.may_be_too_old(candidate, rival) for rival in rivals):
            lifecycle.hold_back(memory)  # Only their owner knows which is the later.
        replaces = [*candidate.replaces, *(rival.pk for rival in rivals)]
        return replace(candidate, replaces=list(dict.fromkeys(replaces)))

    @contextmanager
    def _as_one_change(self, draft: Memory, at_stake: list[UUID], quote: str) -> Iterator[None]:
        """Watching takes a dozen queries, so what touches no other memory is left to `flush`."""
        if not at_stake:
            yield
            return
        self.flush()
        cause = changes.Cause(self.channel, self.source, quote)
        with changes.recording(self.namespace, [draft.pk, *at_stake], cause):
            yield
            self.flush()

    def _carry_out(
        self,
        verdict: rules.Verdict,
        candidate: Candidate,
        memory: Memory,
        closest: Memory | None,
        neighbours: compare.Neighbours,
    ) -> Result:
        # By repeating an instruction, other words must not borrow its standing.
        is_barred = bool(closest and closest.is_instruction and not memory.is_instruction)
        if verdict.action == "store":
            policy = self.policy_for(memory)
            result = self._store(candidate, memory, f"{candidate.reason} {verdict.reason}".strip())
            self.links += relations.relate(memory, candidate, neighbours, policy)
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

    def flush(self) -> None:
        revisions = history.record(self.created, "created", self.actor)
        if self.job_id:
            arrivals.record(self.job_id, [memory.pk for memory in self.created], made=True)
        Evidence.objects.bulk_create(self.evidence)
        Link.objects.bulk_create(self.links)
        Decision.objects.bulk_create(self.decisions)
        changes.record_additions(
            self.additions, revisions, changes.Cause(self.channel, self.source)
        )
        for rows in (self.created, self.evidence, self.additions, self.links, self.decisions):
            rows.clear()

    def policy_for(self, memory: Memory) -> PolicyProfile:
        if memory.status == Status.DRAFT:
            return Namespace.objects.public().policy.in_force
        return self.namespace.policy.in_force

    def measure(
        self, candidate: Candidate, memory: Memory
    ) -> tuple[rules.Scores, Memory | None, compare.Neighbours]:
        """Its scores, the memory that they are against, and its neighbours."""
        if twin := self._twin(memory):
            return rules.Scores(memory.kind, candidate.automatic, True, 1, 1, novelty=0), twin, []
        reach = finding.Reach(self.namespace, self._comparable(memory), scopes=[memory.scope])
        outgoing = {*candidate.replaces, *candidate.merges}
        nearest = finding.nearest(reach, memory.embedding, NEIGHBOURS)
        neighbours = [pair for pair in nearest if pair[0].pk not in outgoing]
        if candidate.verbatim:
            return rules.Scores(memory.kind), None, neighbours
        if memory.is_instruction:
            # Only words can tell: to the entailment model, one command follows from most others.
            if same := instructions.repeated_by(memory, reach.statuses):
                return rules.Scores(memory.kind, entailment=1, similarity=1, novelty=0), same, []
            return rules.Scores(memory.kind), None, neighbours
        ordinary = [pair for pair in neighbours if _may_be_repeated(pair[0])]
        scores, closest = compare.score(memory, ordinary, automatic=candidate.automatic)
        return replace(scores, corrects=scores.corrects or bool(outgoing)), closest, neighbours

    def _twin(self, memory: Memory) -> Memory | None:
        # What an export holds as history says nothing again.
        if memory.status in LIVE and memory.fingerprint in self.fingerprints:
            return history.twin_of(memory)
        return None

    def _comparable(self, memory: Memory) -> Sequence[Status]:
        if memory.status == Status.DRAFT:
            return [Status.DRAFT]
        if self._is_decided(memory):
            return ACCEPTED
        return [*ACCEPTED, Status.PENDING]

    def _is_decided(self, memory: Memory) -> bool:
        """Whether it is a moderator's own entry, which says nothing about anyone's suggestion."""
        return not self.namespace.is_personal and memory.status != Status.PENDING

    def _make_way(self, memory: Memory, policy: PolicyProfile) -> None:
        """A suggestion of the very same words is closed: nobody has approved its title and tags."""
        if not self._is_decided(memory) or memory.kind not in policy.allowed_kinds:
            return
        twin = self._twin(memory)
        if twin and twin.status == Status.PENDING:
            self.flush()
            lifecycle.move([twin], moves.FOLD_IN, self.actor, reason=OVERTAKEN)

    def _store(self, candidate: Candidate, memory: Memory, reason: str) -> Result:
        memory.reason = reason
        lifecycle.begin(memory)
        self.fingerprints.add(memory.fingerprint)
        self.created.append(memory)
        self._add_evidence(memory, memory, candidate.quote)
        if memory.status in WAITING:
            return Result(Outcome.PENDING, reason, memory)
        return Result(Outcome.STORED, reason, memory)

    def _repeat(self, candidate: Candidate, draft: Memory, existing: Memory, reason: str) -> Result:
        self.flush()
        existing.namespace = self.namespace
        result = Result(Outcome.DUPLICATE, reason, existing)
        is_suggestion = not self.namespace.is_personal and draft.status == Status.PENDING
        if is_suggestion and existing.status == Status.PENDING and draft.author != existing.author:
            seconding.second(existing, draft, self.channel, self.source)
            return result
        quotes = self._quotes_from_this_source(existing)
        if self.job_id and lifecycle.is_too_old(candidate, existing):
            arrivals.record(self.job_id, [existing.pk], made=False)
            if not quotes:
                self._add_evidence(existing, draft, candidate.quote)
            return result
        is_read_again = any(quote and words.overlap(quote, candidate.quote) for quote in quotes)
        rewords = rewording.is_due(existing, draft) and not (candidate.quote and is_read_again)
        rewords = rewords and not lifecycle.may_be_too_old(candidate, existing)
        by_owner = self._by_hand(candidate) or draft.is_instruction
        if rewords and not rewording.is_allowed(existing, draft, by_owner=by_owner):
            if rewording.may_correct(existing, draft):
                return self._store_beside(candidate, draft, existing)
            rewords = False
        # A turn that is processed again, after a failure, is still one source.
        if rewords or not quotes:
            self._add_evidence(existing, draft, candidate.quote)
        # Even a tag must not reach the public layer unseen.
        if not is_suggestion:
            repeats.confirm(
                existing,
                draft,
                self.actor,
                automatic=candidate.automatic,
                job_id=self.job_id,
                rewords=rewords,
            )
        if rewords:
            self.fingerprints.add(existing.fingerprint)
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

    def _add_evidence(self, memory: Memory, draft: Memory, quote: str) -> None:
        evidence = Evidence(memory=memory, source=self.source, channel=self.channel, at=draft.at)
        self.evidence.append(evidence)
        # Others read a shared memory's sources, and a quote is more than its author chose to show.
        if not self.namespace.is_personal:
            return
        evidence.quote = wording.clean_text(quote)
        if draft.fingerprint != memory.fingerprint:
            # The model that found the two alike can be wrong, so the other words are kept.
            evidence.quote = evidence.quote or draft.content
        if draft is not memory:
            evidence.fingerprint = draft.fingerprint

    def _log(self, result: Result, **details: Any) -> Result:
        outcome = {"outcome": result.outcome, "reason": result.reason, "memory": result.memory}
        decision = Decision(namespace=self.namespace, source=self.source, **outcome | details)
        self.decisions.append(decision)
        return result


def _may_be_repeated(memory: Memory) -> bool:
    """A passage goes when its file drops it, and would take someone's entry along."""
    return not memory.is_instruction and not memory.document_id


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
