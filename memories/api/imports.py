from typing import IO, Any, cast
from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from memories import limits
from memories.api.base import InLayer, Name, View
from memories.api.import_chats import DaysSerializer, ForecastSerializer, days_in
from memories.api.parsers import StrictJSONParser
from memories.imports import intake, steering, undo
from memories.imports.chats.days import Days
from memories.imports.documents.gathering import Upload
from memories.imports.documents.receiving import Choices
from memories.imports.entry import DATE_ORDERS, Hints
from memories.imports.exports import export
from memories.imports.report import Report
from memories.imports.uploads.spool import SpoolingHandler
from memories.models import Import, ImportFile, ImportRow
from policies.models import Layer


class UploadParser(MultiPartParser):
    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None
    ) -> Any:
        request = parser_context["request"]._request
        intake.check_request_size(int(request.META["CONTENT_LENGTH"]))
        request.upload_handlers = [SpoolingHandler(request)]
        return super().parse(stream, media_type, parser_context)


CHOICES = ("folder", "remove_missing", "force", "overwrite")
OVERWRITE_HELP = "Documents prevail over passages that were edited, paused or deleted by hand."


class UploadSerializer(InLayer, DaysSerializer):
    file = serializers.FileField(help_text="Markdown files, and zips of them, may be several.")
    preview = serializers.BooleanField(
        default=False, help_text="Only reads the file, until the import is started."
    )
    background = serializers.BooleanField(
        default=False,
        help_text="Answers at once, and leaves the reading to the worker. So does any upload "
        f"of more than {limits.READ_AT_ONCE_BYTES // limits.MIB} MiB.",
    )
    date_order = serializers.ChoiceField(
        DATE_ORDERS, required=False, help_text="For dates such as 01/02/2024."
    )
    user_id = Name(help_text="Whose rows to take, from a file that holds several people's.")
    folder = Name(help_text="Goes before the path of each document.")
    remove_missing = serializers.BooleanField(
        default=False, help_text="Removes the folder's, or else the layer's, other documents."
    )
    force = serializers.BooleanField(
        default=False, help_text="Lets remove_missing remove more than half of them."
    )
    overwrite = serializers.BooleanField(default=False, help_text=OVERWRITE_HELP)


class ImportFilterSerializer(InLayer):
    layer = serializers.ChoiceField(Layer.choices, default=None, help_text="Without it, all.")


class StartSerializer(DaysSerializer):
    overwrite = serializers.BooleanField(default=None, allow_null=True, help_text=OVERWRITE_HELP)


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


class ExportSerializer(InLayer):
    format = serializers.ChoiceField(list(export.MEDIA_TYPES), default="json")


class ReportView(View):
    def describe(self, job: Import, days: Days | None = None) -> Any:
        return ImportSerializer(Report(job, days), context={"request": self.request}).data


class ImportsView(ReportView):
    parser_classes = [UploadParser]

    @extend_schema(parameters=[ImportFilterSerializer], responses=ImportSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's imports, newest first."""
        options = self.valid(ImportFilterSerializer, request.query_params.dict())
        found = intake.imports_of(self.caller)
        if options["layer"]:
            found = intake.imports_into(self.caller, self.namespace(options))
        pages = self.pagination_class()
        jobs = pages.paginate_queryset(found, request) or []
        return pages.get_paginated_response([self.describe(job) for job in jobs])

    @extend_schema(request=UploadSerializer, responses={202: ImportSerializer})
    def post(self, request: Request) -> Response:
        """Accepts a file of memories or chats, or documents, to import in the background."""
        options = self.valid(UploadSerializer)
        layer = self.namespace(options).key
        files = request.FILES.getlist("file")
        uploads = [Upload(file.name or "", cast(IO[bytes], file.file)) for file in files]
        size = sum(upload.size for upload in uploads)
        intake.check_size(size)
        choices = Choices(**{name: options[name] for name in CHOICES if name in options})
        hints = Hints(options.get("date_order", ""), options.get("user_id", ""))
        preview = options["preview"]
        days = days_in(options, Days())
        if options["background"] or size > limits.READ_AT_ONCE_BYTES:
            job = intake.accept(
                self.caller, uploads, layer, choices, hints, preview=preview, days=days
            )
        else:
            job = intake.receive_all(self.caller, uploads, layer, choices, hints, days)
            if not preview:
                job = intake.start(self.caller, job.pk)
        return Response(self.describe(job), 202)


class ImportView(ReportView):
    @extend_schema(parameters=[DaysSerializer], responses=ImportSerializer)
    def get(self, request: Request, import_id: UUID) -> Response:
        """How far an import has got, and what it left out.

        For a preview of chats, the figures are for the dates given, which are not saved.
        """
        job = intake.get(self.caller, import_id)
        days = days_in(self.valid(DaysSerializer, request.query_params), Days.of(job))
        return Response(self.describe(job, days))


class RowsView(View):
    @extend_schema(responses=RowSerializer(many=True))
    def get(self, request: Request, import_id: UUID) -> Response:
        """Every row of the file, with what became of it."""
        rows = intake.get(self.caller, import_id).rows.prefetch_related("file")
        return self.page(RowSerializer, rows)


class StartView(ReportView):
    parser_classes = [StrictJSONParser, FormParser, MultiPartParser]

    @extend_schema(request=StartSerializer, responses={202: ImportSerializer})
    def post(self, request: Request, import_id: UUID) -> Response:
        """Starts a preview, or takes up a paused or failed import where it stopped."""
        options = self.valid(StartSerializer, request.data)
        days = days_in(options, Days.of(intake.get(self.caller, import_id)))
        job = steering.start(self.caller, import_id, days, overwrite=options["overwrite"])
        return Response(self.describe(job), 202)


class PauseView(ReportView):
    @extend_schema(request=None, responses=ImportSerializer)
    def post(self, request: Request, import_id: UUID) -> Response:
        """Holds a running import until it is started again."""
        return Response(self.describe(steering.pause(self.caller, import_id)))


class UndoView(ReportView):
    @extend_schema(request=None, responses=ImportSerializer)
    def post(self, request: Request, import_id: UUID) -> Response:
        """Stops an import, and erases the memories that only it brought."""
        return Response(self.describe(undo.undo(self.caller, import_id)))


class ExportView(View):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # The query chooses the file's type, and errors are JSON whatever is accepted.
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        parameters=[ExportSerializer],
        responses={(200, "application/json"): dict, (200, "text/csv"): str},
    )
    def get(self, request: Request) -> HttpResponseBase:
        """The caller's memories, as a file that can be imported.

        The public layer's takes a moderator, and a team's a member.
        """
        options = self.valid(ExportSerializer, request.query_params.dict())
        return export.download(self.caller, self.namespace(options).key, options["format"])
