"""Pure functions of scores, so that past decisions can be judged again under another profile."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from policies.models import PolicyProfile

T = TypeVar("T")

LIKELY = 0.5
LATE_LINK_THRESHOLD = 0.70


@dataclass(frozen=True)
class Scores:
    """A candidate beside the memory that it most resembles. The defaults are a first memory's."""

    kind: str
    automatic: bool = False  # Drawn from a chat without being asked for.
    identical: bool = False
    similarity: float = 0.0
    entailment: float = 0.0  # The chance that each follows from the other.
    # It replaces or contradicts a memory, or a number, a name or a tense differs.
    corrects: bool = False
    novelty: float = 1.0


@dataclass(frozen=True)
class Verdict:
    action: Literal["store", "duplicate", "skip", "reject"]
    reason: str


def judge(policy: PolicyProfile, scores: Scores) -> Verdict:
    if scores.kind not in policy.allowed_kinds:
        kinds = ", ".join(policy.allowed_kinds)
        return Verdict("reject", f"This layer takes only these kinds: {kinds}.")
    if scores.identical:
        return Verdict("duplicate", "The same words are already remembered.")
    if scores.similarity >= policy.dedup_threshold and scores.entailment >= LIKELY:
        return Verdict("duplicate", "Nearly the same words are already remembered.")
    if scores.entailment > max(policy.rewording_min, LIKELY):
        return Verdict("duplicate", "The same thing is already remembered in other words.")
    if scores.corrects:
        return Verdict("store", "It differs from a similar memory in a way that matters.")
    if scores.automatic and scores.novelty < policy.novelty_min:
        return Verdict("skip", "It adds too little to what is already remembered.")
    return Verdict("store", "It says something new.")


def overlap(first: Collection[str], second: Collection[str]) -> float:
    """The Jaccard index; 0 when both are empty."""
    either = set(first) | set(second)
    if not either:
        return 0.0
    return len(set(first) & set(second)) / len(either)


def novelty(similarity: float, tag_overlap: float | None, word_overlap: float) -> float:
    """From 0 (nothing new) to 1. Where a side has no tags, meaning counts in their place."""
    meaning = 1 - min(max(similarity, 0), 1)
    tags = meaning
    if tag_overlap is not None:
        tags = 1 - tag_overlap
    return 0.6 * meaning + 0.15 * tags + 0.25 * (1 - word_overlap)


def choose_links(policy: PolicyProfile, neighbours: Iterable[tuple[T, float, float]]) -> list[T]:
    """From (neighbour, similarity, tag overlap), nearest first."""
    chosen: list[T] = []
    for neighbour, similarity, tag_overlap in neighbours:
        if len(chosen) >= policy.max_links:
            break
        threshold = policy.link_threshold
        if len(chosen) >= 2:
            threshold = max(threshold, LATE_LINK_THRESHOLD)
        if similarity >= threshold and tag_overlap < policy.tag_jaccard_cap:
            chosen.append(neighbour)
    return chosen
