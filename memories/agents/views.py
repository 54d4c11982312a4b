from contextlib import suppress
from datetime import datetime
from typing import Any

from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.access import Caller
from memories.agents import blocks, exchanges
from memories.api.base import Moment, View
from memories.errors import ForbiddenError


class AgentSerializer(serializers.Serializer):
    agent_id = serializers.CharField(max_length=limits.ID_CHARS)


class RecallSerializer(AgentSerializer):
    messages = serializers.JSONField(default=None, allow_null=True)


class EntrySerializer(serializers.Serializer):
    """All but the id is read leniently, since a backfill stops at the first refusal."""

    id = serializers.CharField(max_length=limits.ID_CHARS)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        checked = super().to_internal_value(data)
        return data | checked


class RetainSerializer(AgentSerializer):
    entry = EntrySerializer()


class ForgetSerializer(AgentSerializer):
    entry_ids = serializers.ListField(
        child=serializers.CharField(max_length=limits.ID_CHARS),
        allow_empty=False,
        max_length=limits.FORGET_IDS,
    )


class AgentView(View):
    http_method_names = ["post"]
    schema = None

    def agent(self, agent_id: str) -> Caller:
        service = self.caller.service
        if not service:
            raise ForbiddenError(
                "Agents need a service key: each gets a namespace under that service."
            )
        agent = service.person(agent_id, is_agent=True)
        if not agent.is_active:
            raise ForbiddenError("This agent's account is switched off.")
        return Caller(agent, service=service)


class RecallView(AgentView):
    def post(self, request: Request) -> Response:
        data = self.valid(RecallSerializer)
        agent = self.agent(data["agent_id"])
        return Response({"memories": blocks.recall_blocks(agent, data["messages"])})


class RetainView(AgentView):
    def post(self, request: Request) -> Response:
        data = self.valid(RetainSerializer)
        entry = data["entry"]
        exchanges.retain(self.agent(data["agent_id"]), entry, _time_or_now(entry.get("ts")))
        return Response(status=202)


class ForgetView(AgentView):
    def post(self, request: Request) -> Response:
        data = self.valid(ForgetSerializer)
        exchanges.forget_entries(self.agent(data["agent_id"]), data["entry_ids"])
        return Response(status=204)


def _time_or_now(ts: Any) -> datetime:
    with suppress(serializers.ValidationError):
        return Moment().run_validation(ts)
    return timezone.now()
