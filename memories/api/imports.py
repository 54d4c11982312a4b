from collections.abc import Mapping
from typing import IO, Any, cast
from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import InLayer, Name, View
from memories.api.import_reports import ImportSerializer, RowSerializer
from memories.api.parsers import StrictJSONParser
from memories.imports import intake, steering, undo
from memories.imports.chats.days import Days
from memories.imports.documents.receiving import Choices
from memories.imports.entry import DATE_ORDERS, Hints
from memories.imports.exports import export
from memories.imports.report import Report
from memories.imports.uploads.spool import SpoolingHandler
from memories.imports.uploads.upload import Upload
from memories.models import Import
from policies.models import Layer

CHOICES = ("folder", "remove_missing", "force", "overwrite")
OVERWRITE_HELP = "Documents prevail over passages that were edited, paused or deleted by hand."


class UploadParser(MultiPartParser):
    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None
    ) -> Any:
        request = parser_context["request"]._request
        intake.check_request_size(int(request.META["CONTENT_LENGTH"]))
        request.upload_handlers = [SpoolingHandler(request)]
        return super().parse(stream, media_type, parser_context)


class DaysSerializer(serializers.Serializer):
    since = serializers.DateField(
        required=False, allow_null=True, help_text="The first day whose chat messages are read."
    )
    until = serializers.DateField(required=False, allow_null=True, help_text="The last such day.")
    time_zone = Name(help_text="The person's, such as Europe/Oslo. By default, the site's.")


def _days_in(options: Mapping[str, Any], chosen: Days) -> Days:
    """What the options leave out stays as it was `chosen`."""
    since = options.get("since", chosen.since)
    until = options.get("until", chosen.until)
    return Days(since, until, options.get("time_zone") or chosen.time_zone)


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
        return self.page_by(lambda jobs: [self.describe(job) for job in jobs], found)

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
        days = _days_in(options, Days())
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
        days = _days_in(self.valid(DaysSerializer, request.query_params), Days.of(job))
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
        days = _days_in(options, Days.of(intake.get(self.caller, import_id)))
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
