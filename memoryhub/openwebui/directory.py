"""What is known of a service's people and groups. The events plugin compares it with its own."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from memories.models import Membership, Team
from memoryhub.accounts.models import Service


def teams(service: Service) -> list[dict[str, str]]:
    return [{"id": team.external_id, "name": team.name} for team in _open_teams(service)]


def people(service: Service) -> list[dict[str, Any]]:
    joined = defaultdict(list)
    memberships = Membership.objects.filter(team__in=_open_teams(service))
    for person_id, team_id in memberships.values_list("person", "team__external_id"):
        joined[person_id].append(team_id)
    return [
        {
            "id": person.external_id,
            "name": person.get_full_name(),
            "email": person.email,
            "active": person.is_active,
            "teams": joined[person.pk],
        }
        for person in service.people.filter(is_agent=False).exclude(external_id="")
    ]


def _open_teams(service: Service) -> QuerySet[Team]:
    return Team.objects.filter(service=service, closed_at=None)
