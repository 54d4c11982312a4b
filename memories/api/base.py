"""What the API's views and serializers share."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, cast

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.views import APIView

from memories import limits
from memories.access import Caller
from memories.errors import RefusedError
from memories.models import Namespace
from policies.models import Layer


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000


class View(APIView):
    # drf-spectacular reads it too, for replies that are declared with many=True.
    pagination_class = Pages

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    def valid(self, serializer: type[serializers.Serializer], data: Any = None) -> dict[str, Any]:
        """The request's body, or `data`, as the serializer reads it."""
        if data is None:
            data = self._body()
        reader = serializer(data=data)
        _refuse_long_lists(reader, reader.initial_data)
        reader.is_valid(raise_exception=True)
        return dict(reader.validated_data)

    def read_by(self, reader: serializers.Serializer) -> dict[str, Any]:
        """As `valid`, with one serializer for all requests. Making its fields is the slow part."""
        body = self._body()
        _refuse_long_lists(reader, body)
        return dict(reader.run_validation(body))

    def _body(self) -> Any:
        if "Transfer-Encoding" in self.request.headers:
            raise RefusedError("Send the body with a Content-Length, not in chunks.")
        return self.request.data

    def namespace(self, data: dict[str, Any]) -> Namespace:
        """The one that an `InLayer` names. Takes those two fields out of `data`."""
        layer, team_id = data.pop("layer"), data.pop("team", "")
        if layer == Layer.TEAM:
            return self.caller.team(team_id)
        return self.caller.namespace(layer)

    def page(
        self, serializer: type[serializers.BaseSerializer], rows: QuerySet[Any] | list[Any]
    ) -> Response:
        return self.page_by(lambda shown: serializer(shown, many=True).data, rows)

    def page_by(
        self, describe: Callable[[list[Any]], Any], rows: QuerySet[Any] | list[Any]
    ) -> Response:
        """`describe` is given only the rows of the page that was asked for."""
        pages = self.pagination_class()
        shown = pages.paginate_queryset(rows, self.request) or []
        return pages.get_paginated_response(describe(shown))


def _refuse_long_lists(field: Any, data: Any, path: str = "") -> None:
    """DRF checks a list's length only after it has read, and perhaps faulted, every item."""
    if isinstance(field, serializers.Serializer) and isinstance(data, dict):
        for name in field.fields.keys() & data.keys():
            _refuse_long_lists(field.fields[name], data[name], f"{path}.{name}".lstrip("."))
    elif hasattr(field, "child") and isinstance(data, list | dict):
        most = getattr(field, "max_length", None) or limits.BATCH_ITEMS
        if len(data) > most:
            problem = f"It takes up to {most:,} items, and has {len(data):,}."
            raise serializers.ValidationError({path: problem})
        if isinstance(field.child, serializers.Serializer):
            for index, item in enumerate(data):
                _refuse_long_lists(field.child, item, f"{path}.{index}")


class Name(serializers.CharField):
    """An optional id, scope or model name."""

    def __init__(self, **options: Any) -> None:
        defaults: dict[str, Any] = {
            "max_length": limits.ID_CHARS,
            "allow_blank": True,
            "required": False,
        }
        super().__init__(**defaults | options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        # Many clients send null for "none".
        if data is None:
            data = ""
        return super().run_validation(data)


class TeamId(Name):
    """A team's id, perhaps after its service's name."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=2 * limits.ID_CHARS, **options)


class InLayer(serializers.Serializer):
    """For a request that is about one namespace."""

    layer = serializers.ChoiceField(Layer.choices, default=Layer.PERSONAL)
    team = TeamId(
        help_text='With the team layer: the team\'s id or, if several have it, "service/id".'
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        is_for_a_team = data["layer"] == Layer.TEAM
        if is_for_a_team and not data.get("team"):
            raise serializers.ValidationError({"team": "The team layer needs a team's id."})
        if data.get("team") and not is_for_a_team:
            raise serializers.ValidationError({"layer": 'With a team, this must be "team".'})
        return data


class Moment(serializers.DateTimeField):
    """A time that keeps the UTC offset it was sent with."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.year not in limits.YEARS:
            raise serializers.ValidationError(limits.BAD_YEAR)
        if value.tzinfo:
            return value
        return super().enforce_timezone(value)


class Messages(serializers.ListField):
    child = serializers.DictField()

    def __init__(self, **options: Any) -> None:
        help_text = "The conversation, as {role, content} in OpenAI's or Anthropic's shape."
        defaults: dict[str, Any] = {"max_length": limits.MESSAGES, "help_text": help_text}
        super().__init__(**defaults | options)
