"""The routes behind the panel, and behind the filter's notices."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import Name, View
from memories.api.recall import GivenSerializer
from memories.curate import briefings
from memories.recall.given import Given
from memoryhub.openwebui.panel import drawing, notices
from memoryhub.openwebui.panel.acts import ACTS, Act
from memoryhub.openwebui.panel.message import Message


class RowId(serializers.IntegerField):
    def __init__(self) -> None:
        super().__init__(required=False, min_value=0, max_value=2**31 - 1)


class Words(serializers.CharField):
    """Their length is for the act to judge, which says so in the panel."""

    def __init__(self) -> None:
        super().__init__(required=False, allow_blank=True)


class BriefingSerializer(serializers.Serializer):
    answer_id = Name(required=True, allow_blank=False)
    chat_id = Name()
    given = GivenSerializer(many=True, max_length=limits.GIVEN)  # type: ignore[call-arg]
    expects_turn = serializers.BooleanField(
        default=False, help_text="The message that it answers is to be retained."
    )


class ActSerializer(serializers.Serializer):
    do = serializers.ChoiceField(list(ACTS))
    memory = serializers.UUIDField(required=False)
    source = serializers.UUIDField(required=False)  # type: ignore[assignment]
    change = RowId()
    review = RowId()
    decision = RowId()
    version = RowId()
    answer = Name()
    shown = Words()
    topics = serializers.ListField(child=Name(), required=False)
    memories = serializers.ListField(child=serializers.UUIDField(), required=False)
    text = Words()
    choice = Name()


class MessageSerializer(serializers.Serializer):
    source_id = Name(required=True, allow_blank=False, help_text="As given to retain.")


class PanelRequestSerializer(MessageSerializer):
    answer_id = Name(required=True, allow_blank=False)
    act = ActSerializer(required=False, allow_null=True, help_text="As the panel offered it.")


class PanelSerializer(serializers.Serializer):
    sections = serializers.ListField(child=serializers.DictField())
    reading = serializers.BooleanField(help_text="There is more to come, so ask again.")
    done = serializers.CharField(allow_blank=True, help_text="What the act did.")
    error = serializers.CharField(allow_blank=True, help_text="Why the act was refused.")


class NoticesSerializer(serializers.Serializer):
    notices = serializers.ListField(child=serializers.CharField())


class BriefingsView(View):
    @extend_schema(request=BriefingSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Records which memories an answer was given."""
        record = self.valid(BriefingSerializer)
        given = [Given(**entry) for entry in record.pop("given")]
        briefings.keep(self.caller, given=given, **record)
        return Response(status=204)


class PanelView(View):
    @extend_schema(request=PanelRequestSerializer, responses=PanelSerializer)
    def post(self, request: Request) -> Response:
        """What an answer was given and what its message changed, after the act if there is one."""
        asked = self.valid(PanelRequestSerializer)
        if act := asked.pop("act", None):
            return Response(asdict(drawing.after(self.caller, Act(**act), **asked)))
        return Response(asdict(drawing.panel(self.caller, **asked)))


class NoticesView(View):
    @extend_schema(request=MessageSerializer, responses=NoticesSerializer)
    def post(self, request: Request) -> Response:
        """What to tell the person of the memories that their message replaced or removed.

        Each notice is given once.
        """
        message = Message(self.caller, **self.valid(MessageSerializer))
        return Response({"notices": notices.take(message)})
