from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from memories.access import Right
from memories.curate import merge, moderation, review
from memories.errors import NotFoundError
from memories.models import Memory
from memories.pages.forms import Ids, Text
from memories.pages.public import EntryForm
from memories.pages.refusals import refusals_on
from memories.pages.shared import LayerPage
from memories.store import history

CANDIDATES = 20
DECIDED = {"approve": "Approved", "reject": "Rejected"}
# The audit trail's actions that don't read well as they are stored.
ACTIONS = {
    "created": "submitted",
    "confirmed": "repeated",
    "forgotten": "erased",
    "united": "united tags and links in",
    "report: keep": "dismissed a report on",
    "report: discard": "upheld a report on",
    "conflict: new": "settled a conflict for",
    "conflict: old": "settled a conflict against",
    "conflict: both": "saw no conflict in",
    "duplicate: merge": "confirmed a duplicate in",
    "duplicate: both": "saw no duplicate in",
    "approval on": "switched approval on for",
    "approval off": "switched approval off for",
}

ON_THE_WHOLE = ("wiped", "reopened", "approval on", "approval off")


class VersionForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)


class ApprovalForm(EntryForm, VersionForm):
    pass


class MergeForm(VersionForm):
    content = Text(
        label="The entry’s text after the merge", help_text="It also gets the candidate’s tags."
    )


class BulkForm(forms.Form):
    ids = Ids(label="Selection")
    decision = forms.ChoiceField(choices=DECIDED)
    reason = forms.CharField(required=False)


class ModeratorPage(LayerPage):
    def show(
        self, template: str, context: dict[str, Any] | None = None, *, partial: str = ""
    ) -> HttpResponse:
        waiting = {
            "candidate_count": moderation.queue(self.caller, self.layer.key).count(),
            "report_count": review.open_reviews(self.caller, self.layer.key).count(),
        }
        return super().show(template, waiting | (context or {}), partial=partial)

    def entry(self, memory_id: UUID) -> Memory:
        self.caller.require(Right.CHANGE, self.layer)
        memory = self.caller.memory(memory_id)
        if memory.namespace != self.layer:
            raise NotFoundError("There is no such entry.")
        return memory


class Candidates(ModeratorPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        page = self.paged(moderation.queue(self.caller, self.layer.key), CANDIDATES)
        rows = [(candidate, moderation.nearest_approved(candidate)) for candidate in page]
        return self.show("moderation/candidates.html", {"page": page, "rows": rows})

    def post(self, request: HttpRequest) -> HttpResponse:
        self.caller.require(Right.CHANGE, self.layer)
        options = self.valid(BulkForm(request.POST)).cleaned_data
        ids = set(options.pop("ids"))
        left = moderation.decide_all(self.caller, ids, layer=self.layer.key, **options)
        if left:
            messages.warning(request, f"{len(left)} had already been decided or withdrawn.")
        done = len(ids) - len(left)
        if not done:
            return self.done()
        return self.done(f"{DECIDED[options['decision']]} {done} candidate{pluralize(done)}.")


class Approve(ModeratorPage):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        self.entry(memory_id)
        version = self.valid(VersionForm(request.POST)).cleaned_data["version"]
        moderation.approve(self.caller, memory_id, version=version)
        return self.done("Approved.")


class Reject(ModeratorPage):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        moderation.reject(self.caller, memory_id, request.POST.get("reason", ""))
        return self.done("Rejected. Its author can read why.")


class EditAndApprove(ModeratorPage):
    def get(
        self, request: HttpRequest, memory_id: UUID, form: ApprovalForm | None = None
    ) -> HttpResponse:
        candidate = self.entry(memory_id)
        initial = {name: getattr(candidate, name) for name in (*history.WORDING, "version")}
        context = {
            "memory": candidate,
            "form": form or ApprovalForm(self.layer, initial=initial),
            "nearest": moderation.nearest_approved(candidate),
        }
        return self.show("moderation/edit.html", context)

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        candidate = self.entry(memory_id)
        form = ApprovalForm(self.layer, request.POST, initial={"kind": candidate.kind})
        if form.is_valid():
            with refusals_on(form):
                moderation.approve(self.caller, memory_id, **form.cleaned_data)
                return self.done("Approved.", to=self.url("moderation"))
        return self.get(request, memory_id, form)


class MergeInto(ModeratorPage):
    def get(
        self, request: HttpRequest, memory_id: UUID, into: UUID, form: MergeForm | None = None
    ) -> HttpResponse:
        candidate = self.entry(memory_id)
        entry = self.entry(into)
        initial = {"content": merge.joined([entry, candidate]), "version": entry.version}
        form = form or MergeForm(initial=initial)
        context = {"candidate": candidate, "entry": entry, "form": form}
        return self.show("moderation/merge.html", context)

    def post(self, request: HttpRequest, memory_id: UUID, into: UUID) -> HttpResponse:
        form = MergeForm(request.POST)
        if form.is_valid():
            with refusals_on(form):
                moderation.merge_into(self.caller, memory_id, into, **form.cleaned_data)
                return self.done("Merged into the approved entry.", to=self.url("moderation"))
        return self.get(request, memory_id, into, form)


class Reports(ModeratorPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        reports = review.open_reviews(self.caller, self.layer.key).select_related(
            "reporter", "memory__namespace", "other__namespace"
        )
        return self.show("moderation/reports.html", {"page": self.paged(reports)})


class AnswerReport(ModeratorPage):
    def post(self, request: HttpRequest, review_id: int) -> HttpResponse:
        self.caller.require(Right.CHANGE, self.layer)
        review.answer(self.caller, review_id, request.POST.get("answer", ""))
        return self.done("Settled.")


class AuditTrail(ModeratorPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        page = self.paged(moderation.audit_trail(self.caller, self.layer.key))
        rows = [(entry, ACTIONS.get(entry.action, entry.action)) for entry in page]
        context = {"page": page, "rows": rows, "on_the_whole": ON_THE_WHOLE}
        return self.show("moderation/audit.html", context)
