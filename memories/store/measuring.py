"""The gate's second step: how near a draft is to what its namespace holds. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memories.models import ACCEPTED, LIVE, Memory, Namespace, Status
from memories.search import finding, indexing
from memories.store import compare, history, instructions
from memories.store.candidate import Candidate
from policies.rules import Scores

NEIGHBOURS = 10


class Measure(NamedTuple):
    scores: Scores
    closest: Memory | None  # The one that the scores are against.
    neighbours: compare.Neighbours


@dataclass
class Measurer:
    namespace: Namespace
    fingerprints: set[str] = field(default_factory=set)  # Of the drafts that may have a twin.

    def look_up(self, drafts: Sequence[Memory]) -> None:
        """One query for the batch spares most drafts a search for their twin."""
        wanted = [draft.fingerprint for draft in drafts]
        twins = self.namespace.memories.filter(status__in=LIVE, fingerprint__in=wanted)
        self.fingerprints.update(twins.values_list("fingerprint", flat=True))

    def notice(self, memory: Memory) -> None:
        """A later draft of the batch may have the words that it has just been given."""
        self.fingerprints.add(memory.fingerprint)

    def twin_of(self, draft: Memory) -> Memory | None:
        # What an export holds as history says nothing again.
        if draft.status in LIVE and draft.fingerprint in self.fingerprints:
            return history.twin_of(draft)
        return None

    def measure(self, candidate: Candidate, draft: Memory) -> Measure:
        if twin := self.twin_of(draft):
            scores = Scores(
                draft.kind,
                automatic=candidate.automatic,
                identical=True,
                entailment=1,
                similarity=1,
                novelty=0,
            )
            return Measure(scores, twin, [])
        if draft.embedder == indexing.NO_EMBEDDER:
            return Measure(Scores(draft.kind), None, [])
        reach = finding.Reach(self.namespace, _comparable(draft), scopes=[draft.scope])
        outgoing = {*candidate.replaces, *candidate.merges}
        nearest = finding.nearest(reach, draft.embedding, NEIGHBOURS)
        neighbours = [pair for pair in nearest if pair[0].pk not in outgoing]
        if candidate.verbatim:
            return Measure(Scores(draft.kind), None, neighbours)
        if draft.is_instruction:
            # Only words can tell: to the entailment model, one command follows from most others.
            if same := instructions.repeated_by(draft, reach.statuses):
                return Measure(Scores(draft.kind, entailment=1, similarity=1, novelty=0), same, [])
            return Measure(Scores(draft.kind), None, neighbours)
        ordinary = [pair for pair in neighbours if _may_be_repeated(pair[0])]
        scores, closest = compare.score(draft, ordinary, automatic=candidate.automatic)
        corrects = scores.corrects or bool(outgoing)
        return Measure(replace(scores, corrects=corrects), closest, neighbours)


def is_decided(draft: Memory) -> bool:
    """Whether it is a moderator's own entry, which says nothing about anyone's suggestion."""
    return not draft.namespace.is_personal and draft.status != Status.PENDING


def _comparable(draft: Memory) -> Sequence[Status]:
    if draft.status == Status.DRAFT:
        return [Status.DRAFT]
    if is_decided(draft):
        return ACCEPTED
    return [*ACCEPTED, Status.PENDING]


def _may_be_repeated(memory: Memory) -> bool:
    """A passage goes when its file drops it, and would take someone's entry along."""
    return not memory.is_instruction and not memory.document_id
