"""Links between memories that are about the same thing."""

from memories.models import LIVE, Link, Memory, Status
from memories.store import compare, conflicts
from memories.store.candidate import Candidate
from policies import rules
from policies.models import PolicyProfile


def relate(
    memory: Memory, candidate: Candidate, neighbours: compare.Neighbours, policy: PolicyProfile
) -> list[Link]:
    """Flags a new memory's likely conflict, and returns the links that the policy wants."""
    if memory.status == Status.DRAFT:
        return []
    active = [pair for pair in neighbours if pair[0].status == Status.ACTIVE]
    is_settled = candidate.verbatim or candidate.replaces or candidate.merges
    rival = None
    if memory.status == Status.ACTIVE and not is_settled:
        rival = compare.likely_conflict(memory, active)
    if rival:
        conflicts.flag(memory, rival)
    scored = [
        (other, similarity, rules.overlap(memory.tags, other.tags))
        for other, similarity in active
        if other != rival
    ]
    return [
        Link(namespace=memory.namespace, origin=memory, target=other)
        for other in rules.choose_links(policy, scored)
    ]


def inherit(whole: Memory, part: Memory) -> None:
    for link in Link.objects.touching([part]).filter(kind=Link.Kind.RELATED).with_ends():
        other = link.other_than(part)
        if other == whole or other.status not in LIVE:
            continue
        if not Link.objects.between(whole, other).exists():
            whole.links_out.create(
                namespace=whole.namespace, target=other, automatic=link.automatic
            )
