from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import InLayer, Name, View
from memories.curate import forget
from policies.models import Layer


class ForgetSerializer(serializers.Serializer):
    memory_ids = serializers.ListField(
        child=serializers.UUIDField(), max_length=limits.FORGET_IDS, required=False
    )
    source_ids = serializers.ListField(
        child=Name(allow_blank=False),
        max_length=limits.FORGET_IDS,
        required=False,
        help_text="As given to retain.",
    )
    chat_id = Name()

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not any(data.values()):
            raise serializers.ValidationError("Give memory_ids, source_ids or a chat_id.")
        return data


class WipeSerializer(InLayer):
    layer = serializers.ChoiceField(Layer.choices)
    confirm = serializers.BooleanField()
    also = serializers.MultipleChoiceField(
        choices=forget.EXTRAS,
        required=False,
        help_text=(
            "What else goes with a personal layer: one's own LLM, keys, scopes kept apart, "
            "topics never to remember."
        ),
    )

    def validate_confirm(self, confirm: bool) -> bool:
        if not confirm:
            raise serializers.ValidationError("A wipe can't be undone, so this must be true.")
        return confirm


class ForgetView(View):
    @extend_schema(request=ForgetSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Erases memories for good, and those that came only from the given sources or chat."""
        forget.forget(self.caller, **self.valid(ForgetSerializer))
        return Response(status=204)


class WipeView(View):
    @extend_schema(request=WipeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Erases one's personal layer. A team's takes its moderator, the public one an admin."""
        data = self.valid(WipeSerializer)
        forget.wipe(self.caller, self.namespace(data), data.get("also", ()))
        return Response(status=204)
