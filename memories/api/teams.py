from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import Name, TeamId, View
from memories.api.curation import SuggestSerializer
from memories.api.serializers import ResultSerializer
from memories.curate import groups
from memories.errors import ForbiddenError
from memories.models import Namespace
from memories.store import sharing

if TYPE_CHECKING:
    from memoryhub.accounts.models import Service


class TeamSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="As its service knows it.")
    name = serializers.CharField()
    role = serializers.CharField(help_text="member or moderator")
    service = serializers.CharField(allow_null=True, help_text="Null if it is kept by hand.")
    approval = serializers.BooleanField(help_text="Whether members' entries wait for a moderator.")


class RenameSerializer(serializers.Serializer):
    name = serializers.CharField()


class ShareSerializer(SuggestSerializer):
    team = TeamId(required=True, allow_blank=False)


class TeamsView(View):
    @extend_schema(responses=TeamSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's teams, by name."""
        teams = self.caller.teams
        prefetch_related_objects(teams, "service")
        return self.page(TeamSerializer, [self._described(team) for team in teams])

    def _described(self, team: Namespace) -> dict[str, Any]:
        role = "member"
        if self.caller.moderates(team):
            role = "moderator"
        return {
            "id": team.external_id,
            "name": team.name,
            "role": role,
            "service": team.service,
            "approval": team.approval,
        }


class TeamView(View):
    """For a service, about one of its own groups. One that has no team is no error."""

    @property
    def service(self) -> "Service":
        if not self.caller.service:
            raise ForbiddenError("Only a service key can tell of its groups.")
        return self.caller.service

    @extend_schema(request=RenameSerializer, responses={204: None})
    def put(self, request: Request, team_id: str) -> Response:
        """With a service key: its group has a new name."""
        groups.rename(self.service, _checked(team_id), self.valid(RenameSerializer)["name"])
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, team_id: str) -> Response:
        """With a service key: its group was deleted. The team is closed, and nothing is erased."""
        groups.close(self.service, _checked(team_id))
        return Response(status=204)


def _checked(team_id: str) -> str:
    return str(Name().run_validation(team_id))


class ShareView(View):
    @extend_schema(request=ShareSerializer, responses=ResultSerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Gives one of the caller's teams a copy of a personal memory, perhaps reworded."""
        words = self.valid(ShareSerializer)
        team = self.caller.team(words.pop("team"))
        return Response(sharing.share(self.caller, memory_id, team, **words).as_json())
