"""What a newly admitted memory means for the others: links, conflicts, replacements and merges."""

from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import Max, Q

from memories.models import LIVE, Evidence, Link, Memory, Review, Status
from memories.store import compare, history, wording
from memories.store.candidate import Candidate
from policies import rules
from policies.models import PolicyProfile

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


def relate(memory: Memory, candidate: Candidate, neighbours: compare.Neighbours, policy: PolicyProfile) -> list[Link]:
    """Flags a likely conflict, and returns the links to make."""
    if memory.status == Status.DRAFT:
        return []
    active = [(other, similarity) for other, similarity in neighbours if other.status == Status.ACTIVE]
    settled = candidate.verbatim or candidate.replaces or candidate.merges or memory.status != Status.ACTIVE
    if rival := None if settled else compare.likely_conflict(memory, active):
        flag_conflict(memory, rival)
    scored = [(other, near, rules.overlap(memory.tags, other.tags)) for other, near in active if other != rival]
    return [_link(memory, other, Link.Kind.RELATED) for other in rules.choose_links(policy, scored)]


def supersede(memory: Memory, candidate: Candidate, actor: "User | None") -> bool:
    """Moves to history what the candidate replaces or merges, and tells whether there was any."""
    outgoing = memory.namespace.memories.filter(pk__in=[*candidate.replaces, *candidate.merges], status__in=LIVE)
    changed = False
    for old in outgoing.exclude(pk=memory.pk).order_by("at"):
        # With no actor this is an LLM's idea, which is not enough to undo the owner's own work.
        if not actor and (old.is_protected or old.scope != memory.scope or memory.status != Status.ACTIVE):
            flag_conflict(memory, old)
        elif old.pk in candidate.merges:
            absorb(memory, old, actor)
            changed = True
        elif last_said(old) <= last_said(memory):
            replace(old, memory, actor)
            changed = True
        elif memory.is_protected:
            flag_conflict(memory, old)
        else:
            # The turns were processed out of order: the newcomer is the one that is out of date.
            replace(memory, old, actor)
            return True
    return changed


def replace(old: Memory, new: Memory, actor: "User | None") -> None:
    history.save(old, "replaced", actor, status=Status.REPLACED)
    history.save(new, "made local-only", actor, local_only=new.local_only or old.local_only)
    Link.objects.filter(between(old, new)).delete()
    _link(new, old, Link.Kind.REPLACES, automatic=not actor).save()


def absorb(whole: Memory, part: Memory, actor: "User | None") -> None:
    """Gives `whole` the tags, links and sources of `part`, which keeps its own so that this can be undone."""
    history.save(part, "merged", actor, status=Status.MERGED)
    whole.parts.add(part)
    history.save(
        whole,
        "united",
        actor,
        tags=wording.united(whole.tags, part.tags),
        pinned=whole.pinned or part.pinned,
        local_only=whole.local_only or part.local_only,
    )
    Evidence.objects.bulk_create(
        Evidence(memory=whole, source_id=row.source_id, channel=row.channel, quote=row.quote, at=row.at, inherited=True)
        for row in part.evidence.all()
    )
    related = Link.objects.filter(Q(origin=part) | Q(target=part), kind=Link.Kind.RELATED)
    for link in related.select_related("origin", "target"):
        other = link.target if link.origin == part else link.origin
        if other != whole and other.status in LIVE and not Link.objects.filter(between(whole, other)).exists():
            _link(whole, other, Link.Kind.RELATED, automatic=link.automatic).save()
    Link.objects.filter(between(whole, part)).delete()
    _link(whole, part, Link.Kind.REPLACES, automatic=not actor).save()


def flag_conflict(first: Memory, second: Memory) -> None:
    older, newer = sorted([second, first], key=lambda memory: memory.at)
    Link.objects.bulk_create([_link(newer, older, Link.Kind.CONFLICTS)], ignore_conflicts=True)
    Review.objects.get_or_create(
        namespace_id=newer.namespace_id, kind=Review.Kind.CONFLICT, memory=newer, other=older, closed_at=None
    )


def ask_owner(memory: Memory) -> None:
    """Puts a personal memory that waits for an answer into its owner's review list."""
    question = {Status.PENDING: Review.Kind.UNSURE, Status.DRAFT: Review.Kind.SHARE}.get(Status(memory.status))
    if question and not memory.namespace.is_public:
        Review.objects.create(namespace=memory.namespace, kind=question, memory=memory)


def last_said(memory: Memory) -> datetime:
    return memory.evidence.aggregate(latest=Max("at"))["latest"] or memory.at


def between(first: Memory, second: Memory) -> Q:
    return Q(origin=first, target=second) | Q(origin=second, target=first)


def _link(origin: Memory, target: Memory, kind: str, *, automatic: bool = True) -> Link:
    return Link(namespace_id=origin.namespace_id, origin=origin, target=target, kind=kind, automatic=automatic)
