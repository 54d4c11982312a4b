"""What other values would have made of the same scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from policies.models import PolicyProfile
from policies.rules import LIKELY, Scores

BINS = 20


@dataclass(frozen=True)
class Threshold:
    name: str
    saved: float
    proposed: float


@dataclass(frozen=True)
class Histogram:
    score: str
    counts: list[int]  # Of equal bins from 0 to 1.
    thresholds: list[Threshold]


def histograms(
    saved: PolicyProfile, proposed: PolicyProfile, scores: Sequence[Scores]
) -> list[Histogram]:
    def histogram(score: str, rows: Sequence[Scores], *names: str) -> Histogram:
        counts = [0] * BINS
        for row in rows:
            counts[_bin(getattr(row, score))] += 1
        thresholds = [
            Threshold(name, getattr(saved, name), getattr(proposed, name)) for name in names
        ]
        return Histogram(score, counts, thresholds)

    # No threshold bears on an exact repeat, or on what had nothing to be compared with.
    compared = [row for row in scores if row.similarity and not row.identical]
    automatic = [row for row in compared if row.automatic]
    reworded = [row for row in compared if row.entailment >= LIKELY]
    return [
        histogram("similarity", compared, "link_threshold", "dedup_threshold"),
        histogram("novelty", automatic, "novelty_min"),
        histogram("entailment", reworded, "rewording_min"),
    ]


def _bin(value: float) -> int:
    """A value beyond either end counts in the bin at that end."""
    return min(max(int(value * BINS), 0), BINS - 1)
