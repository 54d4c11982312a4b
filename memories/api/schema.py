"""Adds to each operation what all of them share: the person header and the error shape."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from memories.access import PERSON_HEADER


class ProblemSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()
    fields = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]


class ErrorSerializer(serializers.Serializer):
    error = ProblemSerializer()


class Schema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        description = "With a service key: the id of the person that it acts for."
        return [
            OpenApiParameter(PERSON_HEADER, str, OpenApiParameter.HEADER, description=description)
        ]

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        error = self._get_response_for_code(ErrorSerializer, "4XX")
        error["description"] = "Refused; the message says why."
        return super()._get_response_bodies(direction) | {"4XX": error}
