"""What Prometheus reads.

Only recall is measured in the process; the rest is asked of the database, which all share.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client import Counter, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from memories.models import UNFINISHED, Decision, Outcome, Progress, Source
from memories.models.imports import without_held

RECALL_SECONDS = Histogram(
    "memoryhub_recall_seconds",
    "Time taken by a recall on this machine.",
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5),
    registry=None,
)
KEYWORD_SEARCHES = Counter(
    "memoryhub_keyword_searches",
    "Recalls and searches on this machine that had to do without the embeddings endpoint.",
    registry=None,
)


def queue_age() -> timedelta:
    """For how long the oldest turn that is queued or running has been due."""
    now = timezone.now()
    waiting = Source.objects.filter(status__in=[Progress.QUEUED, Progress.RUNNING], due_at__lte=now)
    return now - without_held(waiting).aggregate(oldest=Min("due_at", default=now))["oldest"]


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        unfinished = without_held(Source.objects.filter(status__in=UNFINISHED))
        recent = Decision.objects.filter(created_at__gte=timezone.now() - timedelta(hours=1))
        age = queue_age().total_seconds()
        yield GaugeMetricFamily(
            "memoryhub_queue_age_seconds", "How long the oldest due turn has waited.", age
        )
        yield _counts(
            "memoryhub_turns", "Turns that are not done.", unfinished, "status", UNFINISHED
        )
        yield _counts(
            "memoryhub_llm_failures",
            "Turns whose latest extraction failed. All but the failed ones will be tried again.",
            unfinished.exclude(error=""),
            "status",
            UNFINISHED,
        )
        yield _counts(
            "memoryhub_gate_outcomes",
            "The gate's decisions in the last hour.",
            recent,
            "outcome",
            Outcome,
        )


def _counts(
    name: str, meaning: str, rows: QuerySet[Any], field: str, values: Iterable[str]
) -> GaugeMetricFamily:
    counts = dict(rows.values_list(field).annotate(count=Count("*")))
    gauge = GaugeMetricFamily(name, meaning, labels=[field])
    for value in values:
        gauge.add_metric([str(value)], counts.get(value, 0))
    return gauge
