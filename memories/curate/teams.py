"""What admins and a team's moderators decide about the team itself."""

import uuid
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.text import slugify

from memories import limits
from memories.access import Caller, Right
from memories.curate import forget
from memories.errors import ConflictError
from memories.models import Membership, Memory, Namespace, Review, Status, Team
from memories.store import history
from policies.models import Layer, default_profile

APPROVAL = {True: "approval on", False: "approval off"}
# Of memberships. An admin who is a member needn't be appointed.
MODERATING = Q(is_moderator=True) | Q(person__is_superuser=True)


@dataclass(frozen=True)
class Summary:
    team: Namespace
    moderates: bool
    members: int
    entries: int
    waiting: int


def create(caller: Caller, name: str, team_id: str = "") -> Team:
    """One that is kept by hand. Without an id, it gets one from its name."""
    caller.require_admin()
    if team_id and _is_taken(team_id):
        raise ConflictError("Another team has this id.")
    return Team.objects.create(
        layer=Layer.TEAM,
        name=name,
        external_id=team_id or _free_id(slugify(name)),
        policy=default_profile(Layer.TEAM),
    )


def members(caller: Caller, team: Namespace) -> QuerySet[Membership]:
    """The moderators first."""
    caller.require(Right.READ, team)
    present = team.memberships.filter(person__is_active=True).select_related("person")
    return present.order_by("-is_moderator", "person__first_name", "person__username")


def summaries(caller: Caller) -> list[Summary]:
    theirs = caller.teams
    entries = _by_team(Memory.objects.filter(namespace__in=theirs, status=Status.ACTIVE))
    heads = _by_team(Membership.objects.filter(team__in=theirs, person__is_active=True), "team")
    undecided = waiting(caller)
    return [
        Summary(
            team,
            caller.may(Right.MANAGE, team),
            heads[team.pk],
            entries[team.pk],
            undecided[team.pk],
        )
        for team in theirs
    ]


def waiting(caller: Caller) -> Counter[int]:
    """By team, the entries and questions that the caller could decide."""
    theirs = [team for team in caller.teams if caller.may(Right.CHANGE, team)]
    entries = Memory.objects.filter(namespace__in=theirs, status=Status.PENDING)
    questions = Review.objects.filter(namespace__in=theirs, closed_at=None)
    return _by_team(entries) + _by_team(questions)


@transaction.atomic
def set_approval(caller: Caller, team: Namespace, *, wanted: bool) -> None:
    if not caller.is_admin:
        caller.require(Right.MANAGE, team)
    if Team.objects.filter(pk=team.pk).exclude(approval=wanted).update(approval=wanted):
        history.audit_layer(team, APPROVAL[wanted], caller.person)
    team.approval = wanted


@transaction.atomic
def reopen(caller: Caller, team: Namespace, *, by_hand: bool) -> None:
    """For the members that it had. Unless `by_hand`, its group goes on saying who they are."""
    caller.require_admin()
    if by_hand:
        team.service = None
        team.external_id = _free_id(team.external_id)
    team.closed_at = None
    team.save(update_fields=["service", "external_id", "closed_at"])
    history.audit_layer(team, "reopened", caller.person)


def delete(caller: Caller, team: Namespace) -> None:
    caller.require_admin()
    erase(team)


@transaction.atomic
def erase(team: Namespace) -> None:
    forget.erase_namespace(team)
    policy = team.policy
    team.delete()
    if policy.copy_of_id:
        policy.delete()


def _by_team(rows: QuerySet[Any], field: str = "namespace") -> Counter[int]:
    return Counter(dict(rows.order_by().values_list(field).annotate(Count("pk"))))


def _is_taken(team_id: str) -> bool:
    return Team.objects.filter(service=None, external_id=team_id).exists()


def _free_id(wanted: str) -> str:
    if wanted and len(wanted) <= limits.ID_CHARS and not _is_taken(wanted):
        return wanted
    return str(uuid.uuid4())
