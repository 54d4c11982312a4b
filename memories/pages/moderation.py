from collections.abc import Collection
from datetime import datetime
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from memories.access import Caller, Right
from memories.curate import audit, merge, moderation, review
from memories.errors import NotFoundError
from memories.models import Memory
from memories.pages import inbox
from memories.pages.base import Page
from memories.pages.forms import Ids, Text
from memories.pages.public import EntryForm
from memories.pages.refusals import refusals_about, refusals_on
from memories.pages.shared import LayerPage
from memories.pages.stale import Versioned
from memories.pages.telling import named, posting
from memories.store import history

CANDIDATES = 20
DECIDED = {"approve": "Approved", "reject": "Rejected"}
CHANGED = "Left {} in the queue: changed since you opened this page."
REPLACED = "That replaced {}. To go back, delete the new and restore the old, under Replaced."
# The audit trail's actions that don't read well as they are stored.
ACTIONS = {
    "created": "submitted",
    "confirmed": "repeated",
    "forgotten": "erased",
    "united": "united tags and links in",
    "report: keep": "dismissed a report on",
    "report: edited": "settled a report by editing",
    "left its document": "took out of its document",
    "taken from its file": "took from its file",
    "import undone": "undid an import of",
    "took over limits": "carried a merged entry’s limits over to",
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


class ApprovalForm(EntryForm, Versioned, VersionForm):
    pass


class MergeForm(Versioned, VersionForm):
    content = Text(
        label="The entry’s text after the merge", help_text="It also gets the candidate’s tags."
    )


class UndoForm(forms.Form):
    ids = Ids(label="Selection")
    seen_at = forms.DateTimeField(required=False)


class BulkForm(UndoForm):
    decision = forms.ChoiceField(choices=DECIDED)
    reason = forms.CharField(required=False)


class ModeratorPage(LayerPage):
    def show(
        self, template: str, context: dict[str, Any] | None = None, *, partial: str = ""
    ) -> HttpResponse:
        frame = {
            "place": self.place,
            "candidate_count": moderation.queue(self.caller, self.layer.key).count(),
            "report_count": review.open_reviews(self.caller, self.layer.key).count(),
        }
        return super().show(template, frame | (context or {}), partial=partial)

    @property
    def place(self) -> str:
        """The page of the queue, which a candidate's own pages lead back to."""
        if number := self.request.GET.get("page"):
            return f"?{urlencode({'page': number})}"
        return ""

    @property
    def the_queue(self) -> str:
        return self.url("moderation") + self.place

    def entry(self, memory_id: UUID) -> Memory:
        self.caller.require(Right.CHANGE, self.layer)
        memory = self.caller.memory(memory_id)
        if memory.namespace != self.layer:
            raise NotFoundError("There is no such entry.")
        return memory

    def decided(self, message: str, ids: Collection[UUID], *, to: str = "") -> HttpResponse:
        undo = ""
        # A script may decide more than a page of them, and a message has to fit in a cookie.
        if len(ids) <= CANDIDATES and moderation.reopenable(self.caller, ids).count() == len(ids):
            undo = posting(reverse("undo-decision"), ids=list(ids), seen_at=timezone.now())
        elif replaced := moderation.replaced_by(self.caller, ids).count():
            entries = f"{replaced} older entr{pluralize(replaced, 'y,ies')}"
            # As a warning, it stays until it is dismissed.
            messages.warning(self.request, REPLACED.format(entries))
        return self.done(message, to=to, undo=undo)


class Candidates(ModeratorPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        seen_at = timezone.now().isoformat()
        page = self.paged(moderation.queue(self.caller, self.layer.key), CANDIDATES)
        rows = [
            (one, moderation.nearest_approved(one), moderation.giving_way(self.caller, one))
            for one in page
        ]
        context = {"page": page, "rows": rows, "seen_at": seen_at}
        return self.show("moderation/candidates.html", context)

    def post(self, request: HttpRequest) -> HttpResponse:
        self.caller.require(Right.CHANGE, self.layer)
        options = self.valid(BulkForm(request.POST)).cleaned_data
        ids = self._as_seen(set(options.pop("ids")), options.pop("seen_at"))
        left = moderation.decide_all(self.caller, ids, layer=self.layer.key, **options)
        if left:
            messages.warning(request, f"{len(left)} had already been decided or withdrawn.")
        done = ids - left.keys()
        if not done:
            return self.done()
        return self.decided(f"{DECIDED[options['decision']]} {_some(self.caller, done)}.", done)

    def _as_seen(self, ids: set[UUID], seen_at: datetime | None) -> set[UUID]:
        """A candidate can be edited, or pass to its next author, while a page shows it."""
        if not seen_at:
            return ids
        waiting = moderation.queue(self.caller, self.layer.key)
        changed = waiting.filter(pk__in=ids, updated_at__gt=seen_at).values_list("pk", flat=True)
        if changed:
            messages.warning(self.request, CHANGED.format(_some(self.caller, changed)))
        return ids - set(changed)


class Approve(ModeratorPage):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        candidate = self.entry(memory_id)
        version = self.valid(VersionForm(request.POST)).cleaned_data["version"]
        with refusals_about(candidate):
            moderation.approve(self.caller, memory_id, version=version)
        return self.decided(f"Approved {named(candidate)}.", [memory_id])


class Reject(ModeratorPage):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        candidate = self.entry(memory_id)
        with refusals_about(candidate):
            moderation.reject(self.caller, memory_id, request.POST.get("reason", ""))
        return self.decided(f"Rejected {named(candidate)}. Its author can read why.", [memory_id])


class Undo(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        asked = self.valid(UndoForm(request.POST)).cleaned_data
        ids = set(asked["ids"])
        with transaction.atomic():
            for memory_id in ids:
                with refusals_about(self.caller.memory(memory_id)):
                    moderation.reopen(self.caller, memory_id, asked["seen_at"])
        return self.done(f"Put {_some(self.caller, ids)} back in the queue.")


class EditAndApprove(ModeratorPage):
    def get(
        self, request: HttpRequest, memory_id: UUID, form: ApprovalForm | None = None
    ) -> HttpResponse:
        candidate = self.entry(memory_id)
        context = {
            "memory": candidate,
            "form": form or self._form(candidate),
            "nearest": moderation.nearest_approved(candidate),
            "giving_way": moderation.giving_way(self.caller, candidate),
        }
        return self.show("moderation/edit.html", context)

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        candidate = self.entry(memory_id)
        form = self._form(candidate, request.POST)
        if form.is_valid():
            with refusals_on(form):
                approved = moderation.approve(self.caller, memory_id, **form.cleaned_data)
                return self.decided(f"Approved {named(approved)}.", [memory_id], to=self.the_queue)
            form.catch_up(candidate.version)
        return self.get(request, memory_id, form)

    def _form(self, candidate: Memory, data: Any = None) -> ApprovalForm:
        initial = {name: getattr(candidate, name) for name in (*history.WORDING, "version")}
        return ApprovalForm(self.layer, data, initial=initial)


class MergeInto(ModeratorPage):
    def get(
        self, request: HttpRequest, memory_id: UUID, into: UUID, form: MergeForm | None = None
    ) -> HttpResponse:
        candidate, entry = self.entry(memory_id), self.entry(into)
        form = form or self._form(candidate, entry)
        context = {"candidate": candidate, "entry": entry, "form": form}
        return self.show("moderation/merge.html", context)

    def post(self, request: HttpRequest, memory_id: UUID, into: UUID) -> HttpResponse:
        candidate, entry = self.entry(memory_id), self.entry(into)
        form = self._form(candidate, entry, request.POST)
        if form.is_valid():
            with refusals_on(form):
                moderation.merge_into(self.caller, memory_id, into, **form.cleaned_data)
                message = f"Merged {named(candidate)} into {named(entry)}."
                return self.decided(message, [memory_id], to=self.the_queue)
            form.catch_up(entry.version)
        return self.get(request, memory_id, into, form)

    def _form(self, candidate: Memory, entry: Memory, data: Any = None) -> MergeForm:
        initial = {"content": merge.joined([entry, candidate]), "version": entry.version}
        return MergeForm(data, initial=initial)


class Reports(ModeratorPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        reports = review.open_reviews(self.caller, self.layer.key).select_related(
            "reporter", "memory__namespace", "other__namespace"
        )
        page = self.paged(reports)
        edited = [report for report in page if review.was_edited_since(report)]
        return self.show("moderation/reports.html", {"page": page, "edited": edited})


class AnswerReport(ModeratorPage):
    def post(self, request: HttpRequest, review_id: int) -> HttpResponse:
        self.caller.require(Right.CHANGE, self.layer)
        choice = request.POST.get("answer", "")
        entry = review.answer(self.caller, review_id, choice)
        return self.done(inbox.report_of(choice, entry), undo=inbox.undo_of(choice, entry))


class AuditTrail(ModeratorPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        page = self.paged(moderation.audit_trail(self.caller, self.layer.key))
        rows = [
            (line, line.entry, ACTIONS.get(line.entry.action, line.entry.action))
            for line in audit.lines(page)
        ]
        context = {"page": page, "rows": rows, "on_the_whole": ON_THE_WHOLE}
        return self.show("moderation/audit.html", context)


def _some(caller: Caller, ids: Collection[UUID]) -> str:
    if len(ids) > 1:
        return f"{len(ids)} candidates"
    [only] = ids
    return named(caller.memory(only))
