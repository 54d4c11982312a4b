"""The entries of the public layer, or of a team."""

from collections.abc import Collection, Iterator
from typing import Any, cast
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories import limits
from memories.access import Right
from memories.curate import fates, moderation, suggestions, upkeep
from memories.curate.browse import Filters, results_of
from memories.errors import NotFoundError
from memories.models import ErasedSuggestion, Memory, Outcome, Status
from memories.pages import telling
from memories.pages.base import Page
from memories.pages.forms import Tags, Text, WordingForm
from memories.pages.refusals import refusals_on
from memories.pages.shared import LayerPage
from memories.store import drafting, gate, repeats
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
    Outcome.STORED: "Added {}. It is recalled for everyone from now on.",
    Outcome.PENDING: "Sent {} to the moderators.",
}
ADDED_TO_TEAM = {
    Outcome.STORED: "Added {}. It is recalled for the team’s members from now on.",
    Outcome.PENDING: "Sent {} to the team’s moderators.",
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
        results = results_of(self.caller, filters)
        context = {
            "page": self.paged(results.memories),
            "keywords_only": results.keywords_only,
            "search": search,
            "filters": filters,
            "statuses": STATUSES,
            "trash_days": upkeep.TRASH_DAYS,
            "most_merged": limits.MERGE_MEMORIES,
        }
        return self.show("public/entries.html", context, partial="public/results.html")


class Suggestions(LayerPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        sent = suggestions.sent(self.caller, self.layer.key)
        everything: list[Any] = [*sent, *fates.erased(self.caller, self.layer.key)]
        everything.sort(key=lambda one: one.created_at, reverse=True)
        page = self.paged(everything)
        return self.show("public/suggestions.html", {"page": page, "rows": self._rows(page)})

    def _rows(self, page: Collection[Memory | ErasedSuggestion]) -> Iterator[dict[str, Any]]:
        memories = [one for one in page if isinstance(one, Memory)]
        wholes = fates.merged_into(self.caller, memories)
        withdrawable = suggestions.withdrawable(self.caller, memories)
        for one in page:
            if isinstance(one, ErasedSuggestion):
                yield {"erased": one}
            else:
                may_withdraw = one.pk in withdrawable
                yield {"memory": one, "whole": wholes.get(one.pk), "may_withdraw": may_withdraw}


class Withdraw(Page):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        suggestions.withdraw(self.caller, memory_id)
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
                return self._add(form.cleaned_data)
        return self.show("public/add.html", {"form": form})

    def _add(self, words: dict[str, Any]) -> HttpResponse:
        if twin := self._reworded(words):
            return self._tell_of(twin, words["content"])
        result = moderation.add(self.caller, layer=self.layer.key, **words)
        entry = cast(Memory, result.memory)  # What is rejected has raised an error.
        if result.outcome == Outcome.DUPLICATE:
            return self._tell_of(entry, words["content"])
        message = ADDED[result.outcome]
        if self.layer.is_team:
            message = ADDED_TO_TEAM[result.outcome]
        message = message.format(telling.named(entry))
        to = self.url("entries")
        if result.outcome == Outcome.PENDING:
            to = self.url("suggestions")
        return self.done(message, to=to, undo=telling.taking_back(entry))

    def _reworded(self, words: dict[str, Any]) -> Memory | None:
        """Their rewording of an entry changes nothing of it: they have not seen it yet."""
        if not self.caller.may(Right.CHANGE, self.layer):
            return None
        return gate.reworded_by(self.caller, self.layer, Candidate(**words))

    def _tell_of(self, twin: Memory, typed: str) -> HttpResponse:
        """On its own page, if they may read it."""
        to = self.url("entries")
        if twin.status == Status.PENDING:
            to = self.url("suggestions")
        elif self.caller.memories().filter(pk=twin.pk).exists():
            to = reverse("memory", args=[twin.pk])
        return self.done(repeats.whereabouts(twin, telling.quoted(typed)), to=to)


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
                report = moderation.report(self.caller, memory_id, **form.cleaned_data)
                entry = telling.named(report.memory)
                message = f"Reported {entry}. Thank you. The moderators will look at it."
                return self.done(message, to=self.url("entries"))
        return self.get(request, memory_id, form)
