"""The state of the whole site, for its admins. Counts only: no memory's text."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from memories.access import Caller
from memories.errors import UnavailableError
from memories.models import UNFINISHED, Memory, Namespace, Progress, Review, Source, Status
from memories.models.imports import without_held
from memories.search import reembed
from policies.models import Layer

CAUSES = 5


def overview(caller: Caller) -> dict[str, Any]:
    caller.require_admin()
    public = Q(namespace=caller.public)
    active = Q(status=Status.ACTIVE)
    in_an_open_team = Q(namespace__layer=Layer.TEAM, namespace__closed_at=None)
    failed = Q(status=Progress.FAILED)
    unfinished = Source.objects.filter(status__in=UNFINISHED)
    accounts = get_user_model().objects.aggregate(
        people=Count("pk", filter=Q(is_agent=False)), agents=Count("pk", filter=Q(is_agent=True))
    )
    teams = Namespace.objects.aggregate(
        teams=Count("pk", filter=Q(layer=Layer.TEAM, closed_at=None)),
        closed_teams=Count("pk", filter=Q(closed_at__isnull=False)),
    )
    memories = Memory.objects.aggregate(
        personal=Count("pk", filter=active & Q(namespace__layer=Layer.PERSONAL)),
        in_teams=Count("pk", filter=active & in_an_open_team),
        public=Count("pk", filter=active & public),
        candidates=Count("pk", filter=Q(status=Status.PENDING) & public),
    )
    waiting = without_held(unfinished.exclude(failed))
    turns = waiting.aggregate(queued=Count("pk"), oldest=Min("created_at"))
    turns["failed"] = unfinished.filter(failed).count()
    errors = unfinished.filter(failed).values("error")
    causes = errors.annotate(count=Count("pk"), latest=Max("due_at"))
    commonest = list(causes.order_by("-count", "error")[:CAUSES])
    return {
        **accounts,
        **teams,
        **memories,
        **turns,
        "reports": Review.objects.filter(public, closed_at=None).count(),
        "outdated": _outdated(),
        "causes": commonest,
        "failed_otherwise": turns["failed"] - sum(cause["count"] for cause in commonest),
    }


def _outdated() -> int:
    try:
        return reembed.outdated().count()
    except UnavailableError:  # An embeddings endpoint that has never answered can't be identified.
        return 0


def retry_failed(caller: Caller) -> int:
    """Queues everyone's failed turns again, for the next sweep. Returns how many."""
    caller.require_admin()
    failed = Source.objects.filter(status=Progress.FAILED)
    return failed.update(status=Progress.QUEUED, attempts=0, due_at=timezone.now())
