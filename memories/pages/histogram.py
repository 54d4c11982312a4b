"""Lays a histogram out for policies/histogram.html: x in percent of the width, y in pixels."""

from dataclasses import dataclass

from policies.preview import Histogram

FLOOR = 76
TALLEST = 56
SHORTEST = 2
TITLES = {
    "similarity": "Likeness to the nearest memory",
    "novelty": "Novelty of what came from chats",
    "entailment": "Certainty of likely rewordings",
}
LINES = {
    "link_threshold": "link",
    "dedup_threshold": "duplicate",
    "novelty_min": "keep",
    "rewording_min": "duplicate",
}


@dataclass(frozen=True)
class Bar:
    start: float
    end: float
    count: int
    height: int

    @property
    def y(self) -> int:
        return FLOOR - self.height


@dataclass(frozen=True)
class Chart:
    histogram: Histogram

    @property
    def title(self) -> str:
        return TITLES[self.histogram.score]

    @property
    def total(self) -> int:
        return sum(self.histogram.counts)

    @property
    def bars(self) -> list[Bar]:
        counts = self.histogram.counts
        bars = []
        for index, count in enumerate(counts):
            if count:
                height = max(TALLEST * count // max(counts), SHORTEST)
                bars.append(Bar(index / len(counts), (index + 1) / len(counts), count, height))
        return bars

    @property
    def lines(self) -> list[tuple[str, float, float]]:
        return [(LINES[line.name], line.saved, line.proposed) for line in self.histogram.thresholds]
