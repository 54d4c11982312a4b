"""Judges the gate's recent decisions again, under values that have not been saved yet."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from memories.access import Caller, Right
from memories.curate import tuning
from memories.models import Decision, Memory, Namespace, Outcome
from policies import rules
from policies.models import Layer, PolicyProfile
from policies.preview import Histogram, histograms

DECISIONS = 2000
EXAMPLES = 8

Flipped = dict[int, tuple[str, str]]  # By decision, the action before and after.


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


def preview(
    caller: Caller, profile_id: int | None, *, layer: str = Layer.PERSONAL, **changes: Any
) -> Preview:
    saved = tuning.profile(caller, profile_id, layer)
    proposed = tuning.proposed(saved, **changes)
    if profile_id is None:
        scores = _recent_scores(tuning.tuned(caller, layer).decisions.all())
    else:
        scores = _recent_scores(_decisions_under(saved))
    flipped: Flipped = {}
    for pk, row in scores.items():
        before = rules.judge(saved, row).action
        after = rules.judge(proposed, row).action
        if before != after:
            flipped[pk] = (before, after)
    tally = Counter(flipped.values()).most_common()
    return Preview(
        decisions=len(scores),
        flips=[Flip(before, after, count) for (before, after), count in tally],
        examples=_examples(caller, flipped),
        histograms=histograms(saved, proposed, list(scores.values())),
    )


def _recent_scores(decisions: QuerySet[Decision]) -> dict[int, rules.Scores]:
    newest_first = decisions.exclude(scores={}).order_by("-created_at", "-pk")
    recent = newest_first.values_list("pk", "scores")[:DECISIONS]
    return {pk: rules.Scores(**fields) for pk, fields in recent}


def _examples(caller: Caller, flipped: Flipped) -> list[Example]:
    readable = caller.namespaces_with(Right.INSPECT)
    shown = Decision.objects.filter(pk__in=flipped, namespace__in=readable).exclude(memory=None)
    latest = shown.select_related("memory", "nearest").order_by("-pk")[:EXAMPLES]
    return [Example(*flipped[decision.pk], *_texts(decision)) for decision in latest]


def _decisions_under(profile: PolicyProfile) -> QuerySet[Decision]:
    """Those of its namespaces or, while it has none, of its whole layer."""
    follows_it = Q(policy__copy_of=profile, policy__copy_of__tunable=False)
    users = Namespace.objects.filter(Q(policy=profile) | follows_it)
    if users.exists():
        return Decision.objects.filter(namespace__in=users)
    return Decision.objects.filter(namespace__layer=profile.layer)


def _texts(decision: Decision) -> tuple[str, str]:
    """The candidate's words, and those of the memory that it was compared with."""
    if decision.outcome in (Outcome.SKIPPED, Outcome.DUPLICATE):
        return decision.candidate.get("content", ""), _content(decision.memory)
    return _content(decision.memory), _content(decision.nearest)


def _content(memory: Memory | None) -> str:
    if memory is None:
        return ""
    return memory.content
