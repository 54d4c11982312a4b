"""Recent changes: what was added, reworded, replaced and removed, each with its Undo."""

from django import forms
from django.http import HttpRequest, HttpResponse

from memories.curate import changes, upkeep
from memories.models import Change
from memories.pages.base import Page
from memories.pages.telling import named

REPORTS: dict[str, str] = {
    Change.Action.ADDED: "Undone. {} is no longer remembered.",
    Change.Action.REWORDED: "Undone. The earlier wording is back: {}.",
    Change.Action.REPLACED: "Undone. What was there before {} is back.",
    Change.Action.REMOVED: "Undone. {} is back.",
}


class ChangeFilterForm(forms.Form):
    action = forms.ChoiceField(choices=Change.Action.choices, required=False)


class Changes(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        action = self.valid(ChangeFilterForm(request.GET)).cleaned_data["action"]
        page = self.paged(changes.recent(self.caller, action))
        entries = changes.entries(page)
        if entries:
            changes.mark_seen(self.caller, entries[0].change, action)
        context = {
            "page": page,
            "entries": entries,
            "action": action,
            "actions": Change.Action.choices,
            "days": upkeep.CHANGE_DAYS,
        }
        return self.show("changes/list.html", context)


class Undo(Page):
    def post(self, request: HttpRequest, change_id: int) -> HttpResponse:
        entry = changes.undo(self.caller, change_id)
        return self.done(REPORTS[entry.change.action].format(named(entry.change.memory)))
