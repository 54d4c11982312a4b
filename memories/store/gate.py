"""The one way in: every new memory, from a chat, the API, a page or an import, is admitted here."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.utils import timezone

from memories.access import Caller
from memories.errors import RefusedError
from memories.models import (
    LIVE,
    Channel,
    Decision,
    Evidence,
    Link,
    Memory,
    Namespace,
    Outcome,
    Source,
    Status,
)
from memories.search import finding, indexing
from memories.store import compare, history, relations, wording
from memories.store.candidate import Candidate, Result
from policies import rules
from policies.models import Layer

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

NEIGHBOURS = 10
WAITING = (Status.PENDING, Status.DRAFT)
PLAIN_KIND = {Layer.PERSONAL.value: "fact", Layer.PUBLIC.value: "claim"}


def admit(
    caller: Caller,
    namespace: Namespace,
    candidates: Sequence[Candidate],
    *,
    channel: Channel = Channel.API,
    source: Source | None = None,
) -> list[Result]:
    """One result for each candidate, in order. What a non-moderator adds to the public layer waits as pending."""
    gate = Gate(namespace, caller.person, channel, source, unvetted=namespace.is_public and not caller.is_moderator)
    drafts = [gate.draft(candidate) for candidate in candidates]
    # Embedding is the slow part, so it comes before the lock.
    indexing.prepare(memories := [draft for draft in drafts if isinstance(draft, Memory)])
    with transaction.atomic():
        namespace.lock()
        gate.look_up(memories)
        results = [
            gate.judge(candidate, draft) if isinstance(draft, Memory) else gate.turn_away(draft)
            for candidate, draft in zip(candidates, drafts, strict=True)
        ]
        gate.flush()
    return results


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
        self.links: list[Link] = []
        self.decisions: list[Decision] = []
        self.fingerprints: set[str] = set()
        # What is drawn from a source is MemoryHub's doing, though the words are the person's.
        self.actor = None if self.source and not self.namespace.is_public else self.person

    def draft(self, candidate: Candidate) -> Memory | RefusedError:
        layer = Layer.PUBLIC if candidate.status == Status.DRAFT else self.namespace.layer
        try:
            return Memory(
                namespace=self.namespace,
                content=wording.clean_content(candidate.content),
                title=wording.clean_title(candidate.title),
                kind=wording.clean_kind(candidate.kind) or PLAIN_KIND[layer],
                tags=wording.clean_tags(candidate.tags),
                status=Status.PENDING if self.unvetted else candidate.status,
                pinned=candidate.pinned and not self.unvetted,
                scope=candidate.scope,
                local_only=candidate.local_only,
                expires_at=candidate.expires_at,
                at=candidate.at or timezone.now(),
                hand_edited=self.channel == Channel.PAGE,
                author=self.person if self.namespace.is_public else None,
                suggested_from=candidate.suggested_from,
            )
        except RefusedError as error:
            return error

    def look_up(self, drafts: Sequence[Memory]) -> None:
        """One query for the batch spares most drafts a search for their twin."""
        twins = self.namespace.memories.filter(status__in=LIVE, fingerprint__in=[draft.fingerprint for draft in drafts])
        self.fingerprints.update(twins.values_list("fingerprint", flat=True))

    def turn_away(self, error: RefusedError) -> Result:
        return self._log(Result(Outcome.REJECTED, str(error)))

    def judge(self, candidate: Candidate, memory: Memory) -> Result:
        policy = (Namespace.objects.public() if memory.status == Status.DRAFT else self.namespace).policy.in_force
        scores, closest, neighbours = self._measure(candidate, memory)
        verdict = rules.judge(policy, scores)
        if verdict.action == "store":
            result = self._store(candidate, memory, f"{candidate.reason} {verdict.reason}".strip())
            self.links += relations.relate(memory, candidate, neighbours, policy)
        elif verdict.action == "duplicate" and closest:
            result = self._confirm(candidate, memory, closest, verdict.reason)
        elif verdict.action == "skip":
            result = Result(Outcome.SKIPPED, verdict.reason)
            return self._log(result, scores=asdict(scores), memory=closest, candidate=_words(memory, candidate.quote))
        else:
            result = Result(Outcome.REJECTED, verdict.reason)
        if result.memory and (candidate.replaces or candidate.merges):
            self.flush()
            if relations.supersede(result.memory, candidate, self.actor):
                result = replace(result, outcome=Outcome.REPLACED)
        return self._log(result, scores=asdict(scores), nearest=closest)

    def flush(self) -> None:
        history.record(self.created, "created", self.actor)
        Evidence.objects.bulk_create(self.evidence)
        Link.objects.bulk_create(self.links)
        Decision.objects.bulk_create(self.decisions)
        self.created, self.evidence, self.links, self.decisions = [], [], [], []

    def _measure(self, candidate: Candidate, memory: Memory) -> tuple[rules.Scores, Memory | None, compare.Neighbours]:
        if memory.fingerprint in self.fingerprints and (twin := history.twin_of(memory)):
            return rules.Scores(memory.kind, candidate.automatic, True, 1, 1, novelty=0), twin, []
        statuses = [Status.DRAFT] if memory.status == Status.DRAFT else [s for s in LIVE if s != Status.DRAFT]
        reach = finding.Reach(self.namespace, statuses, scopes=[memory.scope])
        outgoing = {*candidate.replaces, *candidate.merges}
        neighbours = [
            pair for pair in finding.nearest(reach, memory.embedding, NEIGHBOURS) if pair[0].pk not in outgoing
        ]
        if candidate.verbatim:
            return rules.Scores(memory.kind), None, neighbours
        scores, closest = compare.score(memory, neighbours, automatic=candidate.automatic)
        return replace(scores, corrects=scores.corrects or bool(outgoing)), closest, neighbours

    def _store(self, candidate: Candidate, memory: Memory, reason: str) -> Result:
        memory.reason = reason
        memory.save(force_insert=True)
        self.fingerprints.add(memory.fingerprint)
        self.created.append(memory)
        self._add_evidence(memory, candidate, memory)
        relations.ask_owner(memory)
        return Result(Outcome.PENDING if memory.status in WAITING else Outcome.STORED, reason, memory)

    def _confirm(self, candidate: Candidate, draft: Memory, existing: Memory, reason: str) -> Result:
        """Adds a duplicate's tags and source to the memory that it repeats."""
        self.flush()
        existing.namespace = self.namespace
        # The model that found the two alike can be wrong, so other words are kept, as the source's quote.
        own_words = "" if draft.fingerprint == existing.fingerprint else draft.content
        self._add_evidence(existing, replace(candidate, quote=candidate.quote or own_words), draft)
        # Even a tag must not reach the public layer unseen.
        if not self.unvetted:
            waiting = existing.status in WAITING and draft.status == Status.ACTIVE
            # Saying it again moves an end that it had, and lifts one that has passed. It never adds one.
            renewed = existing.expires_at and (draft.expires_at or existing.expires_at <= draft.at)
            history.save(
                existing,
                "confirmed",
                self.actor,
                tags=wording.united(existing.tags, draft.tags),
                status=Status.ACTIVE if waiting else existing.status,
                pinned=existing.pinned or draft.pinned,
                local_only=existing.local_only or draft.local_only,
                expires_at=draft.expires_at if renewed else existing.expires_at,
            )
        return Result(Outcome.DUPLICATE, reason, existing)

    def _add_evidence(self, memory: Memory, candidate: Candidate, draft: Memory) -> None:
        # A turn that is processed again, after a failure, is still one source.
        if not (self.source and memory is not draft and memory.evidence.filter(source=self.source).exists()):
            # Moderators read a public memory's sources, and a quote is more than its author chose to show them.
            quote = "" if self.namespace.is_public else wording.clean_text(candidate.quote)
            self.evidence.append(
                Evidence(memory=memory, source=self.source, channel=self.channel, quote=quote, at=draft.at)
            )

    def _log(self, result: Result, **details: Any) -> Result:
        outcome = {"outcome": result.outcome, "reason": result.reason, "memory": result.memory}
        self.decisions.append(Decision(namespace=self.namespace, source=self.source, **outcome | details))
        return result


def _words(draft: Memory, quote: str) -> dict[str, Any]:
    """Enough to make the candidate again, if its owner wants it after all."""
    words = {name: getattr(draft, name) for name in (*history.WORDING, "scope", "local_only")}
    return words | {"quote": wording.clean_text(quote), "at": draft.at.isoformat()}
