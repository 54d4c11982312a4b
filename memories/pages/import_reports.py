"""One import: its preview, its progress and its outcome."""

from typing import Any
from uuid import UUID

from django import forms
from django.core import paginator
from django.db.models import Prefetch
from django.db.models.fields.json import KT
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from memories.imports import intake, steering, undo
from memories.imports.chats.days import Days
from memories.imports.exports.archive import Item
from memories.imports.report import Report
from memories.models import Import, Outcome
from memories.pages import document_preview
from memories.pages.base import PAGE_SIZE, Page
from memories.pages.refusals import refusals_on
from memories.pages.telling import quoted

CHATS_SHOWN = 10


class DayField(forms.DateField):
    def __init__(self, label: str) -> None:
        # The Import button's form sends them too, whether or not the figures have caught up.
        widget = forms.DateInput({"type": "date", "form": "start"}, "%Y-%m-%d")
        super().__init__(label=label, required=False, widget=widget)


class StartForm(forms.Form):
    overwrite = forms.NullBooleanField()
    since = DayField("From")
    until = DayField("To")

    def days_for(self, job: Import) -> Days:
        """In the browser's zone. Without the fields, as they were chosen before."""
        zone = timezone.get_current_timezone_name()
        if "since" not in self.data:
            return Days(job.since, job.until, job.time_zone or zone)
        return Days(self.cleaned_data["since"], self.cleaned_data["until"], zone)


class ReportPage(Page):
    def get(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        report = Report(intake.get(self.caller, import_id))
        if report.job.status == Import.Stage.READING:
            return self._show_unread(report.job)
        if self.wants_part and "since" in request.GET and report.has_forecast:
            return self.show("imports/forecast.html", self._forecast(report))
        if self.wants_part and ("reading" in request.GET or not report.is_active):
            return HttpResponseClientRefresh()
        if report.job.was_refused:
            return self._show_unread(report.job)
        context = {"report": report, "job": report.job}
        context["layer"] = self.caller.namespace(report.job.target_key)
        if not report.is_active:
            context["page"] = self._left_out(report)
        if report.status == Import.Stage.PREVIEW:
            context |= self._preview(report)
        return self.show("imports/report.html", context, partial="imports/progress.html")

    def _preview(self, report: Report) -> dict[str, Any]:
        if report.is_documents:
            return document_preview.describe(self.caller, report)
        memories = report.upcoming.filter(is_chat=False)
        context: dict[str, Any] = {
            "upcoming": [Item(**row.data) for row in memories[:PAGE_SIZE]],
            "memory_count": memories.count(),
            "instructions": [Item(**row.data) for row in report.instructions],
        }
        if report.is_chats:
            chats = report.upcoming.filter(is_chat=True)
            context["chats"] = chats.values("turn_times", title=KT("data__title"))[:CHATS_SHOWN]
            context["chat_count"] = chats.count()
            context |= self._forecast(report)
        return context

    def _forecast(self, report: Report) -> dict[str, Any]:
        job = report.job
        chosen = {"since": job.since, "until": job.until} | self.request.GET.dict()
        form = StartForm(chosen)
        if form.is_valid():
            with refusals_on(form):
                report.days = form.days_for(job)
        return {"job": job, "form": form, "forecast": report.forecast}

    def _show_unread(self, job: Import) -> HttpResponse:
        context = {"job": job, "found": job.rows.count()}
        return self.show("imports/unread.html", context, partial="imports/reading.html")

    def _left_out(self, report: Report) -> "paginator.Page[Any]":
        rows = report.left_out
        if report.is_documents:  # Passages that have not changed are no news.
            rows = rows.filter(outcome=Outcome.REJECTED)
        # What a row repeats may be a colleague's suggestion, or out of sight by now.
        visible = Prefetch("memory", self.caller.memories(), to_attr="repeated")
        return self.paged(rows.prefetch_related(visible))


class StartPage(Page):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        form = self.valid(StartForm(request.POST))
        days = form.days_for(intake.get(self.caller, import_id))
        steering.start(self.caller, import_id, days, overwrite=form.cleaned_data["overwrite"])
        return self.done(to=reverse("import-report", args=[import_id]))


class PausePage(Page):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        steering.pause(self.caller, import_id)
        return self.done(to=reverse("import-report", args=[import_id]))


class CancelPage(Page):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        name = quoted(intake.get(self.caller, import_id).name)
        undo.cancel(self.caller, import_id)
        return self.done(f"Nothing was imported from {name}.", to=reverse("import"))


class UndoPage(CancelPage):
    def post(self, request: HttpRequest, import_id: UUID) -> HttpResponse:
        job = intake.get(self.caller, import_id)
        if job.status == Import.Stage.PREVIEW:
            return super().post(request, import_id)
        undo.undo(self.caller, import_id)
        return self.done(f"The import of {quoted(job.name)} is undone.", to=reverse("import"))
