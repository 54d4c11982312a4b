from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from memories import limits
from memories.api.base import Messages, Moment, Name, View
from memories.api.serializers import ResultSerializer
from memories.language import messages
from memories.models import Progress, Source
from memories.retain import turns


class Places(serializers.DictField):
    child = Name()

    def __init__(self) -> None:
        super().__init__(
            required=False, help_text="The scopes that the chat is in, with labels for the person."
        )

    def to_internal_value(self, data: Any) -> dict[str, str]:
        places = super().to_internal_value(data)
        names_fit = all(0 < len(name) <= limits.ID_CHARS for name in places)
        if len(places) > limits.BATCH_ITEMS or not names_fit:
            raise serializers.ValidationError(
                f"Up to {limits.BATCH_ITEMS} names, of 1 to {limits.ID_CHARS} characters."
            )
        return {messages.storable(name): label for name, label in places.items()}


class ModelOptions(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        options = super().to_internal_value(data)
        parts = [*options, *options.values()]
        are_plain = all(isinstance(part, str | int) for part in parts)
        are_short = all(len(str(part)) <= limits.MODEL_OPTION_CHARS for part in parts)
        if len(options) > limits.MODEL_OPTIONS or not (are_plain and are_short):
            raise serializers.ValidationError(
                f"Up to {limits.MODEL_OPTIONS} booleans, integers or strings. "
                f"A name or a value has up to {limits.MODEL_OPTION_CHARS} characters."
            )
        return options


class RetainSerializer(serializers.Serializer):
    id = serializers.CharField(
        max_length=limits.ID_CHARS, help_text="The caller's own. A repeat changes nothing."
    )
    messages = Messages(allow_empty=False)
    at = Moment(
        required=False,
        allow_null=True,
        help_text="With the speaker's UTC offset, to resolve 'yesterday'.",
    )
    chat_id = Name()
    scope = Name(help_text="What is learnt is recalled only in this scope.")
    places = Places()
    model = Name(help_text="The chat's model.")
    model_options = ModelOptions(
        required=False,
        help_text="How the chat ran its model. Open WebUI gets them back with the extraction.",
    )


class SourceSerializer(serializers.Serializer):
    id = serializers.CharField()
    status = serializers.ChoiceField(Progress.choices)
    status_url = serializers.URLField()
    results = ResultSerializer(many=True)
    error = serializers.CharField(allow_null=True)


class SourceView(View):
    def describe(self, source: Source) -> dict[str, Any]:
        return {
            "id": source.external_id,
            "status": source.status,
            "status_url": reverse("api:source", [source.pk], request=self.request),
            "results": source.results,
            "error": source.error or None,
        }


class RetainView(SourceView):
    @extend_schema(request=RetainSerializer, responses={202: SourceSerializer})
    def post(self, request: Request) -> Response:
        """Accepts a turn, to learn from its latest user message in the background."""
        options = self.valid(RetainSerializer)
        source = turns.retain(self.caller, options.pop("id"), options.pop("messages"), **options)
        return Response(self.describe(source), 202)


class StatusView(SourceView):
    @extend_schema(responses=SourceSerializer)
    def get(self, request: Request, source_id: UUID) -> Response:
        """How far a retained turn has got."""
        return Response(self.describe(turns.source_of(self.caller, source_id)))


class RetryView(SourceView):
    @extend_schema(request=None, responses={202: SourceSerializer})
    def post(self, request: Request, source_id: UUID) -> Response:
        """Queues a failed turn again."""
        return Response(self.describe(turns.retry(self.caller, source_id)), 202)


class DismissView(SourceView):
    @extend_schema(request=None, responses=SourceSerializer)
    def post(self, request: Request, source_id: UUID) -> Response:
        """Gives up on a failed turn, and drops its words."""
        return Response(self.describe(turns.dismiss(self.caller, source_id)))


class FailedView(SourceView):
    @extend_schema(responses=SourceSerializer(many=True), operation_id="sources_failed_list")
    def get(self, request: Request) -> Response:
        """The turns that could not be processed."""
        failed = turns.failed(self.caller)
        return self.page_by(lambda sources: [self.describe(source) for source in sources], failed)
