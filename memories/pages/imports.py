"""The form that takes a file, and the downloads."""

import io
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from memories import aliases, limits
from memories.access import Caller, Right
from memories.imports import intake
from memories.imports.documents.receiving import Choices
from memories.imports.entry import Hints
from memories.imports.exports import export
from memories.imports.readers.known import READERS
from memories.imports.readers.reader import Reader
from memories.imports.uploads.spool import SpoolingHandler
from memories.imports.uploads.upload import Upload
from memories.models import Import, Source
from memories.pages.base import Page
from memories.pages.refusals import refusals_on
from memories.pages.submissions import once
from memories.retain.processing import UNDER_WAY
from policies.models import Layer

DATE_ORDERS = {"": "Work it out, or ask me", "day-first": "1 February", "month-first": "January 2"}
LAYERS = {Layer.PERSONAL: "My memories", Layer.PUBLIC: "The public layer, for everyone"}

__getattr__ = aliases.released_names(__name__)


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or []]


class UploadForm(forms.Form):
    file = FilesField(
        required=False,
        help_text=(
            "Another assistant’s export, zipped as you downloaded it, or one file from it. "
            "A CSV, Markdown or text file will do too."
        ),
    )
    text = forms.CharField(
        label="Or paste a list",
        required=False,
        strip=False,
        widget=forms.Textarea,
        help_text="One memory a line, or what ChatGPT or Claude shows that it remembers about you.",
    )
    # Any key is taken, so that a layer which is out of reach is refused as it is elsewhere.
    layer = forms.CharField(
        label="Import into",
        required=False,
        widget=forms.Select,
        help_text="A shared layer also takes Markdown documents: one, several, or a zip of them.",
    )
    date_order = forms.ChoiceField(label="01/02 means", choices=DATE_ORDERS, required=False)
    user_id = forms.CharField(
        label="Only this user_id", required=False, help_text="If the file holds several people."
    )
    folder = forms.CharField(
        label="Into this folder",
        required=False,
        max_length=limits.PATH_CHARS,
        help_text="Goes before the name of each document.",
    )

    def offer_layers_of(self, caller: Caller) -> None:
        layers = {str(Layer.PERSONAL): LAYERS[Layer.PERSONAL]}
        layers |= {team.key: f"The team {team}" for team in caller.teams}
        if caller.may(Right.CHANGE, caller.public):
            layers[Layer.PUBLIC] = LAYERS[Layer.PUBLIC]
        self.fields["layer"].widget.choices = list(layers.items())

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if bool(data["file"]) == bool(data["text"].strip()):
            raise forms.ValidationError("Choose a file or paste a list, one at a time.")
        return data | {"layer": data["layer"] or Layer.PERSONAL}


class AfterForm(forms.Form):
    after = forms.UUIDField(required=False)


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices={name: name for name in export.MEDIA_TYPES})
    layer = forms.RegexField(rf"^({Layer.PERSONAL}|{Layer.PUBLIC}|{Layer.TEAM}-\d+)$")


# The middleware would take in the files before anyone had asked who is sending them.
@method_decorator(csrf_exempt, name="dispatch")
class ImportsPage(Page):
    may_read_the_body = False

    def get(self, request: HttpRequest) -> HttpResponse:
        chosen = {name: request.GET.get(name) for name in ("layer", "folder")}
        if refused := self._refused():
            chosen = {"layer": refused.target_key}
            chosen |= refused.options.get("choices", {}) | refused.options.get("hints", {})
        return self._show(UploadForm(initial=chosen), refused)

    def _refused(self) -> Import | None:
        """The one whose page led back here, so that what was chosen need not be chosen again."""
        import_id = self.valid(AfterForm(self.request.GET)).cleaned_data["after"]
        job = intake.imports_of(self.caller).filter(pk=import_id).first()
        if job and job.was_refused:
            return job
        return None

    def post(self, request: HttpRequest) -> HttpResponse:
        intake.check_request_size(int(request.META.get("CONTENT_LENGTH") or 0))
        request.upload_handlers = [SpoolingHandler(request)]
        return csrf_protect(once(self._receive))(request)

    def _receive(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(request.POST, request.FILES)
        if form.is_valid():
            with refusals_on(form):
                job = self._import(form.cleaned_data)
                return self.done(to=reverse("import-report", args=[job.pk]))
        return self._show(form)

    def _import(self, data: dict[str, Any]) -> Import:
        choices = Choices(folder=data["folder"])
        hints = Hints(data["date_order"], data["user_id"])
        if not data["file"]:
            # Read now, so that the form still holds it if it is refused.
            pasted = Upload("Pasted text", io.BytesIO(data["text"].encode()))
            return intake.receive_all(self.caller, [pasted], data["layer"], choices, hints)
        uploads = [Upload(file.name, file.file) for file in data["file"]]
        intake.check_size(sum(upload.size for upload in uploads))
        return intake.accept(self.caller, uploads, data["layer"], choices, hints, preview=True)

    def _show(self, form: UploadForm, refused: Import | None = None) -> HttpResponse:
        form.offer_layers_of(self.caller)
        unread = Source.objects.filter(imported_by=OuterRef("pk"), status__in=UNDER_WAY)
        page = self.paged(intake.imports_of(self.caller).annotate(has_unread_turns=Exists(unread)))
        context: dict[str, Any] = {"form": form, "page": page}
        context |= {"refused": refused, "most_bytes": limits.UPLOAD_BYTES}
        context["is_for_others"] = form["layer"].value() not in (None, "", Layer.PERSONAL)
        findable = [reader for reader in READERS if reader.found_at]
        context["readers"] = sorted(findable, key=_assistant_of)
        return self.show("imports/index.html", context)


def _assistant_of(reader: Reader) -> str:
    return reader.origin.casefold().removeprefix("a ").removeprefix("the ")


class ExportPage(Page):
    def get(self, request: HttpRequest) -> HttpResponseBase:
        asked = {"format": "json", "layer": Layer.PERSONAL} | request.GET.dict()
        options = self.valid(ExportForm(asked)).cleaned_data
        return export.download(self.caller, options["layer"], options["format"])
