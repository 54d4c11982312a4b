"""The parts of the import routes that are about chats: their dates, and the preview's forecast."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from memories.api.base import Name
from memories.extraction.outlook import Place, Provider
from memories.imports.chats.days import Days


class DaysSerializer(serializers.Serializer):
    since = serializers.DateField(
        required=False, allow_null=True, help_text="The first day whose chat messages are read."
    )
    until = serializers.DateField(required=False, allow_null=True, help_text="The last such day.")
    time_zone = Name(help_text="The person's, such as Europe/Oslo. By default, the site's.")


def days_in(options: Mapping[str, Any], chosen: Days) -> Days:
    """What the options leave out stays as it was `chosen`."""
    since = options.get("since", chosen.since)
    until = options.get("until", chosen.until)
    return Days(since, until, options.get("time_zone") or chosen.zone)


class ReadingLLMSerializer(serializers.Serializer):
    provider = serializers.ChoiceField(Provider.choices, help_text="Whose LLM it is.")
    model = serializers.CharField(allow_blank=True)
    place = serializers.ChoiceField(Place.choices, help_text="Going by its address.")
    messages = serializers.IntegerField()
    pace = serializers.FloatField(help_text="Seconds a message.")
    measured = serializers.BooleanField(help_text="Otherwise the pace is assumed.")
    problem = serializers.CharField(allow_blank=True, help_text="Why it can't be used.")


class ForecastSerializer(serializers.Serializer):
    chats = serializers.IntegerField()
    messages = serializers.IntegerField(help_text="The person's own, within the dates.")
    read_before = serializers.IntegerField(help_text="Of those, the ones that are skipped.")
    outside = serializers.IntegerField(help_text="Messages that the dates leave out.")
    undated = serializers.IntegerField(help_text="They are outside any dates that are chosen.")
    first_day = serializers.DateField(allow_null=True)
    last_day = serializers.DateField(allow_null=True)
    memories = serializers.IntegerField(help_text="The file's own, which no dates leave out.")
    llms = ReadingLLMSerializer(many=True)
    seconds = serializers.IntegerField(help_text="About how long the reading will take.")
