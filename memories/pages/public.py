"""The entries of the public layer, or of a team."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse

from memories import limits
from memories.access import Right
from memories.curate import moderation, upkeep
from memories.curate.browse import Filters, browse
from memories.errors import NotFoundError
from memories.models import Outcome, Status
from memories.pages.base import Page
from memories.pages.forms import Tags, Text, WordingForm
from memories.pages.refusals import refusals_on
from memories.pages.shared import LayerPage
from memories.store import drafting, gate
from memories.store.candidate import Candidate

STATUSES = {
    Status.ACTIVE: "Approved",
    Status.PAUSED: "Paused",
    Status.REJECTED: "Rejected",
    Status.REPLACED: "Replaced",
    Status.EXPIRED: "Expired",
    Status.TRASHED: "In the trash",
}
ADDED = {
    Outcome.STORED: "Added. It is recalled for everyone from now on.",
    Outcome.PENDING: "Sent to the moderators.",
    Outcome.DUPLICATE: "The public layer has this already, or it is waiting for a moderator.",
}

ADDED_TO_TEAM = {
    Outcome.STORED: "Added. It is recalled for the team’s members from now on.",
    Outcome.PENDING: "Sent to the team’s moderators.",
    Outcome.DUPLICATE: "The team has this already, or it is waiting for a moderator.",
}


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=1000, label="Search")
    kind = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    status = forms.TypedChoiceField(choices=STATUSES, required=False, empty_value=Status.ACTIVE)


class EntryForm(WordingForm):
    tags = Tags(required=False, help_text="With commas between them.")


class ReportForm(forms.Form):
    note = Text(
        label="What is wrong with it?",
        max_length=moderation.NOTE_CHARS,
        help_text="The moderators see this, with your name.",
    )


class Entries(LayerPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        search = self.valid(SearchForm(request.GET)).cleaned_data
        filters = Filters(self.layer.key, **search)
        context = {
            "page": self.paged(browse(self.caller, filters)),
            "search": search,
            "filters": filters,
            "statuses": STATUSES,
            "trash_days": upkeep.TRASH_DAYS,
            "most_merged": limits.MERGE_MEMORIES,
        }
        return self.show("public/entries.html", context, partial="public/results.html")


class Suggestions(LayerPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        page = self.paged(moderation.sent(self.caller, self.layer.key))
        return self.show("public/suggestions.html", {"page": page})


class Withdraw(Page):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        moderation.withdraw(self.caller, memory_id)
        return self.done("Your suggestion is erased.")


class Add(LayerPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        kind = drafting.PLAIN_KIND[self.layer.layer]
        initial = {}
        if kind in self.layer.policy.in_force.allowed_kinds:
            initial["kind"] = kind
        form = EntryForm(self.layer, initial=initial)
        return self.show("public/add.html", {"form": form})

    def post(self, request: HttpRequest) -> HttpResponse:
        form = EntryForm(self.layer, request.POST)
        if form.is_valid():
            with refusals_on(form):
                outcome = self._add(form.cleaned_data)
                message = ADDED[outcome]
                if self.layer.is_team:
                    message = ADDED_TO_TEAM[outcome]
                if outcome == Outcome.PENDING:
                    return self.done(message, to=self.url("suggestions"))
                return self.done(message, to=self.url("entries"))
        return self.show("public/add.html", {"form": form})

    def _add(self, words: dict[str, Any]) -> Outcome:
        """Their rewording of an entry changes nothing of it: they have not seen it yet."""
        may_change = self.caller.may(Right.CHANGE, self.layer)
        if may_change and gate.reworded_by(self.caller, self.layer, Candidate(**words)):
            return Outcome.DUPLICATE
        return moderation.add(self.caller, layer=self.layer.key, **words).outcome


class Report(LayerPage):
    def get(
        self, request: HttpRequest, memory_id: UUID, form: ReportForm | None = None
    ) -> HttpResponse:
        memory = self.caller.memory(memory_id)
        if memory.namespace != self.layer:
            raise NotFoundError("There is no such entry.")
        return self.show("public/report.html", {"memory": memory, "form": form or ReportForm()})

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        form = ReportForm(request.POST)
        if form.is_valid():
            with refusals_on(form):
                moderation.report(self.caller, memory_id, **form.cleaned_data)
                return self.done(
                    "Thank you. The moderators will look at it.", to=self.url("entries")
                )
        return self.get(request, memory_id, form)
