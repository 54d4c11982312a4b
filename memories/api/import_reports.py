"""What the import routes reply with."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.reverse import reverse

from memories import limits
from memories.extraction.outlook import Place, Provider
from memories.imports.report import Report
from memories.models import Import, ImportFile, ImportRow
from policies.models import Layer


class PassageCountsSerializer(serializers.Serializer):
    new = serializers.IntegerField(default=0)
    changed = serializers.IntegerField(default=0)
    gone = serializers.IntegerField(default=0)
    unchanged = serializers.IntegerField(default=0)
    kept = serializers.IntegerField(default=0, help_text="As a person left them.")


class ImportedDocumentSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="document_id", allow_null=True)
    passages = PassageCountsSerializer(source="counts")

    class Meta:
        model = ImportFile
        fields = ("id", "path", "title", "missing", "passages")


class KeptPassageSerializer(serializers.Serializer):
    id = serializers.UUIDField(allow_null=True)
    path = serializers.CharField()
    place = serializers.CharField()
    reason = serializers.CharField()


class SkippedFileSerializer(serializers.Serializer):
    path = serializers.CharField()
    reason = serializers.CharField(source="skipped")


class RowSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(
        source="memory_id", allow_null=True, help_text="The memory that it became or repeats."
    )
    outcome = serializers.CharField(
        allow_blank=True,
        help_text="stored, pending, duplicate or rejected, once judged. "
        "A chat outside the dates is skipped.",
    )
    waiting = serializers.DictField(
        source="data", help_text="What was understood of it, until it is judged."
    )
    path = serializers.CharField(source="file.path", allow_null=True, help_text="Of its document.")

    class Meta:
        model = ImportRow
        fields = ("place", "outcome", "reason", "id", "waiting", "path")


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


class ImportSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="job.pk")
    status = serializers.ChoiceField(Import.Stage.choices)
    status_url = serializers.SerializerMethodField()
    name = serializers.CharField(source="job.name")
    format = serializers.CharField(source="job.format")
    origin = serializers.CharField(
        source="job.origin", allow_blank=True, help_text="What the file was recognised as."
    )
    layer = serializers.ChoiceField(Layer.choices, source="job.layer")
    team = serializers.CharField(source="job.team.external_id", allow_null=True)
    created_at = serializers.DateTimeField(source="job.created_at")
    total = serializers.IntegerField(help_text="Rows or, for chats, turns.")
    done = serializers.IntegerField()
    stored = serializers.IntegerField()
    pending = serializers.IntegerField(help_text="Of those stored, the ones that await approval.")
    duplicates = serializers.IntegerField()
    rejected = serializers.IntegerField()
    unpinned = serializers.IntegerField(help_text="Rows whose pin found no room.")
    failed_turns = serializers.IntegerField()
    since = serializers.DateField(source="job.since", allow_null=True)
    until = serializers.DateField(source="job.until", allow_null=True)
    forecast = ForecastSerializer(allow_null=True, help_text="In a preview of chats.")
    messages = serializers.IntegerField(help_text="Of chats, the person's own that it reads.")
    messages_read = serializers.IntegerField()
    seconds_left = serializers.IntegerField(
        allow_null=True, help_text="An estimate, while it runs or is paused."
    )
    left_out = serializers.SerializerMethodField(
        help_text="The first hundred. The rows route has all of them."
    )
    instructions = serializers.SerializerMethodField(
        help_text="The rows still to be imported that a model will be told to follow."
    )
    passages = PassageCountsSerializer(help_text="Of all its documents. In a preview, as foreseen.")
    documents = ImportedDocumentSerializer(many=True)
    kept = KeptPassageSerializer(many=True, help_text="What only overwrite would change.")
    skipped = SkippedFileSerializer(many=True)
    error = serializers.CharField(source="job.error", allow_blank=True)

    def get_status_url(self, report: Report) -> str:
        return reverse("api:import", [report.job.pk], request=self.context["request"])

    @extend_schema_field(RowSerializer(many=True))
    def get_left_out(self, report: Report) -> Any:
        return RowSerializer(report.left_out[: limits.BATCH_ITEMS], many=True).data

    @extend_schema_field(RowSerializer(many=True))
    def get_instructions(self, report: Report) -> Any:
        return RowSerializer(report.instructions, many=True).data
