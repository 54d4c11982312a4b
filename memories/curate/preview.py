"""Judges the gate's recent decisions again, under values that have not been saved yet."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from memories.access import Caller
from memories.curate import tuning
from memories.models import Decision, Namespace, Outcome
from policies import rules
from policies.models import PolicyProfile
from policies.preview import Histogram, histograms

DECISIONS = 2000
EXAMPLES = 8


@dataclass(frozen=True)
class Flip:
    before: str
    after: str
    count: int


@dataclass(frozen=True)
class Example:
    before: str
    after: str
    content: str  # Blank for a duplicate, whose own words are not kept.
    nearest: str


@dataclass(frozen=True)
class Preview:
    decisions: int
    flips: list[Flip]
    examples: list[Example]
    histograms: list[Histogram]

    @property
    def flipped(self) -> int:
        return sum(flip.count for flip in self.flips)


def preview(caller: Caller, profile_id: int | None, **changes: Any) -> Preview:
    saved = tuning.profile(caller, profile_id)
    proposed = tuning.proposed(saved, **changes)
    decisions = caller.personal.decisions.all() if profile_id is None else _decisions_under(saved)
    recent = decisions.exclude(scores={}).order_by("-created_at", "-pk").values_list("pk", "scores")[:DECISIONS]
    scores = {pk: rules.Scores(**fields) for pk, fields in recent}
    verdicts = {pk: (rules.judge(saved, row).action, rules.judge(proposed, row).action) for pk, row in scores.items()}
    flipped = {pk: pair for pk, pair in verdicts.items() if pair[0] != pair[1]}
    readable = [caller.personal, caller.public] if caller.is_moderator else [caller.personal]
    shown = Decision.objects.filter(pk__in=flipped, namespace__in=readable).exclude(memory=None)
    return Preview(
        len(scores),
        [Flip(*pair, count) for pair, count in Counter(flipped.values()).most_common()],
        [
            Example(*flipped[decision.pk], *_texts(decision))
            for decision in shown.select_related("memory", "nearest").order_by("-pk")[:EXAMPLES]
        ],
        histograms(saved, proposed, list(scores.values())),
    )


def _decisions_under(profile: PolicyProfile) -> QuerySet[Decision]:
    """Those of its namespaces or, while it has none, of its whole layer."""
    users = Namespace.objects.filter(Q(policy=profile) | Q(policy__copy_of=profile, policy__copy_of__tunable=False))
    return Decision.objects.filter(Q(namespace__in=users) if users.exists() else Q(namespace__layer=profile.layer))


def _texts(decision: Decision) -> tuple[str, str]:
    """The candidate's words, and those of the memory that it was compared with."""
    memory, nearest = (row.content if row else "" for row in (decision.memory, decision.nearest))
    if decision.outcome in (Outcome.SKIPPED, Outcome.DUPLICATE):
        return decision.candidate.get("content", ""), memory
    return memory, nearest
