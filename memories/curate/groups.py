"""Teams that follow a service's groups."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from memories import limits
from memories.models import Membership, Team
from policies.models import Layer, default_profile

if TYPE_CHECKING:
    from memoryhub.accounts.models import Service, User


def follow(service: "Service", person: "User", groups: Mapping[str, str]) -> None:
    """Makes `groups`, names by id, all of that service's teams that the person is in.

    It runs before each chat message, so it costs one query while nothing has changed.
    """
    names = {group_id: _tidy(name) for group_id, name in groups.items()}
    # A closed team keeps its members, for an admin who opens it again.
    joined = Membership.objects.filter(person=person, team__service=service, team__closed_at=None)
    known = dict(joined.values_list("team__external_id", "team__name"))
    wanted = {group_id: name or known.get(group_id) for group_id, name in names.items()}
    if known == wanted:
        return
    with transaction.atomic():
        joined.exclude(team__external_id__in=names).delete()
        # In one order, or two people who bring the same new groups would wait for each other.
        teams = [named(service, group_id, names[group_id]) for group_id in sorted(names)]
        memberships = [Membership(team=team, person=person) for team in teams if not team.closed_at]
        Membership.objects.bulk_create(memberships, ignore_conflicts=True)


def named(service: "Service", group_id: str, name: str) -> Team:
    """Its team, made on first sight. A blank name leaves the one that it has."""
    name = _tidy(name)
    defaults = {
        "layer": Layer.TEAM,
        "name": name or group_id,
        "policy": lambda: default_profile(Layer.TEAM),
    }
    team, _ = Team.objects.get_or_create(service=service, external_id=group_id, defaults=defaults)
    if name and team.name != name:
        team.name = name
        team.save(update_fields=["name"])
    return team


def rename(service: "Service", group_id: str, name: str) -> None:
    """A group that nobody has been seen in has no team yet, and needs none."""
    Team.objects.filter(service=service, external_id=group_id).update(name=_tidy(name))


def close(service: "Service", group_id: str) -> None:
    """The group was deleted. Its memories stay, unread, until an admin decides."""
    still_open = Team.objects.filter(service=service, external_id=group_id, closed_at=None)
    still_open.update(closed_at=timezone.now())


def _tidy(name: str) -> str:
    return " ".join(name.split())[: limits.TEAM_NAME_CHARS].rstrip()
