from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import View
from memories.api.serializers import MemorySerializer
from memories.curate import changes
from memories.models import Change, Channel, Revision


class ChangeFilterSerializer(serializers.Serializer):
    action = serializers.ChoiceField(Change.Action.choices, required=False)


class EarlierSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="memory_id", help_text="The memory's.")

    class Meta:
        model = Revision
        fields = ("id", "content", "title")


class RecentChangeSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="change.pk")
    action = serializers.ChoiceField(Change.Action.choices, source="change.action")
    memory = MemorySerializer(
        source="change.memory", help_text="As it is now. Of a replacement: the one that came."
    )
    content = serializers.CharField(
        source="after.content", help_text="The memory's text as the change left it."
    )
    before = EarlierSerializer(many=True, help_text="What was reworded, replaced or removed.")
    quote = serializers.CharField(source="change.quote", help_text="The words that caused it.")
    channel = serializers.ChoiceField(Channel.choices, source="change.channel")
    source_id = serializers.CharField(
        source="change.source.external_id", allow_null=True, help_text="As given to retain."
    )
    chat_id = serializers.CharField(source="change.source.chat_id", allow_null=True)
    created_at = serializers.DateTimeField(source="change.created_at")
    undone_at = serializers.DateTimeField(source="change.undone_at", allow_null=True)
    can_undo = serializers.BooleanField()
    obstacle = serializers.CharField(help_text="Why it can't be undone. Blank if it can.")


def _described(shown: list[Change]) -> Any:
    return RecentChangeSerializer(changes.entries(shown), many=True).data


class ChangesView(View):
    @extend_schema(parameters=[ChangeFilterSerializer], responses=RecentChangeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What was lately added, reworded, replaced and removed for the caller, newest first."""
        filters = self.valid(ChangeFilterSerializer, request.query_params)
        return self.page_by(_described, changes.recent(self.caller, **filters))


class UndoView(View):
    @extend_schema(request=None, responses=RecentChangeSerializer)
    def post(self, request: Request, change_id: int) -> Response:
        """Restores what was there. If it no longer can, the reply is 409, and says why."""
        return Response(RecentChangeSerializer(changes.undo(self.caller, change_id)).data)
