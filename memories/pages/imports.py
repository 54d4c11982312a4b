"""Import and export."""

from typing import Any
from uuid import UUID

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from memories.errors import ForbiddenError, RefusedError
from memories.imports import export, intake, undo
from memories.imports.archive import Item
from memories.imports.report import Report
from memories.models import Import
from memories.pages.base import PAGE_SIZE, Page
from policies.models import Layer

DATE_ORDERS = {"": "Work it out, or ask me", "day-first": "1 February", "month-first": "January 2"}
LAYERS = {Layer.PERSONAL: "My memories", Layer.PUBLIC: "The public layer, for everyone"}


class UploadForm(forms.Form):
    file = forms.FileField(
        required=False,
        help_text=(
            "Open WebUI’s memories or chats, Mem0’s or MemoryHub’s export, a CSV or a text file."
        ),
    )
    text = forms.CharField(
        label="Or paste a list",
        required=False,
        strip=False,
        widget=forms.Textarea,
        help_text="One memory a line, such as ChatGPT’s or Claude’s list of what they remember.",
    )
    layer = forms.ChoiceField(label="Import into", choices=LAYERS, required=False)
    date_order = forms.ChoiceField(label="01/02 means", choices=DATE_ORDERS, required=False)
    user_id = forms.CharField(
        label="Only this user_id", required=False, help_text="If the file holds several people."
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        text = data.pop("text")
        if bool(data["file"]) == bool(text.strip()):
            raise forms.ValidationError("Choose a file or paste a list, one at a time.")
        file = data["file"] or SimpleUploadedFile("Pasted text", text.encode())
        return data | {"file": file, "layer": data["layer"] or Layer.PERSONAL}


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices={name: name for name in export.MEDIA_TYPES})
    layer = forms.ChoiceField(choices=Layer)


class ImportsPage(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(UploadForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(request.POST, request.FILES)
        if not form.is_valid():
            return self._show(form)
        file = form.cleaned_data.pop("file")
        try:
            intake.check_size(file.size)
            job = intake.receive(self.caller, file.name, file.read(), **form.cleaned_data)
        except ForbiddenError:
            raise
        except RefusedError as error:
            form.add_error(None, str(error))
            return self._show(form)
        return self.done(to=reverse("import-report", args=[job.pk]))

    def _show(self, form: UploadForm) -> HttpResponse:
        page = self.paged(intake.imports_of(self.caller))
        context = {"form": form, "page": page, "section": "/settings"}
        return self.show("imports/index.html", context)


class ReportPage(Page):
    def get(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        report = Report(intake.get(self.caller, import_id))
        if self.wants_part and not report.is_active:
            return HttpResponseClientRefresh()
        context = {"report": report, "job": report.job, "section": "/settings"}
        context["page"] = self.paged(report.left_out.select_related("memory"))
        if report.status == Import.Stage.PREVIEW:
            rows = report.upcoming[:PAGE_SIZE]
            if report.is_chats:
                context["upcoming"] = [row.data for row in rows]
            else:
                context["upcoming"] = [Item(**row.data) for row in rows]
                context["instructions"] = [Item(**row.data) for row in report.instructions]
        return self.show("imports/report.html", context, partial="imports/progress.html")


class StartPage(Page):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        intake.start(self.caller, import_id, previewed=True)
        return self.done(to=reverse("import-report", args=[import_id]))


class CancelPage(Page):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        undo.cancel(self.caller, import_id)
        return self.done("Nothing was imported.", to=reverse("import"))


class UndoPage(CancelPage):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        if intake.get(self.caller, import_id).status == Import.Stage.PREVIEW:
            return super().post(request, import_id)
        undo.undo(self.caller, import_id)
        return self.done("The import is undone.", to=reverse("import"))


class ExportPage(Page):
    def get(self, request: HttpRequest) -> HttpResponseBase:
        asked = {"format": "json", "layer": Layer.PERSONAL} | request.GET.dict()
        options = self.valid(ExportForm(asked)).cleaned_data
        return export.download(self.caller, options["layer"], options["format"])
