"""My memories: the list, and what can be done to a selection from it."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse

from memories import limits
from memories.curate import bulk, changes, offers, upkeep
from memories.curate.browse import CURRENT, QUERY_CHARS, Filters, browse, counts
from memories.errors import ConflictError, RefusedError
from memories.models import Memory, Status
from memories.pages.base import Page
from memories.pages.forms import Day, IdsForm
from memories.templatetags.pages import list_of
from policies.models import Layer

TAGS_SHOWN = 30
SHELVES = {
    Status.PAUSED: "Paused",
    Status.REPLACED: "Replaced",
    Status.EXPIRED: "Expired",
    Status.TRASHED: "Trash",
}
REPORTS = {
    "pin": "Pinned {}.",
    "unpin": "Unpinned {}.",
    "pause": "Paused {}.",
    "resume": "Resumed {}.",
    "trash": "Moved {} to the trash.",
    "restore": "Restored {}.",
    "tag": "Tagged {}.",
    "untag": "Took the tag off {}.",
    "forget": "Erased {} for good.",
}
OPPOSITES = {
    "pin": "unpin",
    "unpin": "pin",
    "pause": "resume",
    "resume": "pause",
    "tag": "untag",
    "untag": "tag",
}


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=QUERY_CHARS)
    status = forms.ChoiceField(choices=Status.choices, required=False)
    pinned = forms.NullBooleanField()
    kind = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    scope = forms.CharField(required=False)
    since = Day(label="From", required=False)
    until = Day(label="To", required=False)

    def clean_status(self) -> str:
        return self.cleaned_data["status"] or CURRENT

    def filters(self) -> Filters:
        return Filters(**self.cleaned_data)


class ActionForm(forms.Form):
    action = forms.ChoiceField(choices=[(action, action) for action in bulk.ACTIONS])
    tag = forms.CharField(required=False, max_length=limits.TAG_CHARS)


class SelectionForm(ActionForm, IdsForm):
    everything = forms.IntegerField(
        required=False, help_text="How many results the person saw, and chose."
    )


class UndoForm(ActionForm):
    layer = forms.CharField()
    began = forms.DateTimeField()
    ended = forms.DateTimeField()


class Memories(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        form = self.valid(FilterForm(request.GET))
        filters = form.filters()
        statuses = counts(self.caller.personal.memories.all(), "status")
        shelves = [
            (status.value, label, statuses.get(status, 0)) for status, label in SHELVES.items()
        ]
        shelf = browse(self.caller, Filters(status=filters.status))
        context = {
            "form": form,
            "filters": filters,
            "narrowed": filters != Filters(status=filters.status),
            "chips": [(label, self._without(name)) for name, label in _labels(filters).items()],
            "page": self.paged(browse(self.caller, filters)),
            "current": statuses.get(Status.ACTIVE, 0) + statuses.get(Status.PAUSED, 0),
            "pinned": browse(self.caller, Filters(status=CURRENT, pinned=True)).count(),
            "shelves": shelves,
            "kinds": counts(shelf, "kind").items(),
            "tags": sorted(list(counts(shelf, "tags"))[:TAGS_SHOWN]),
            "news": changes.count_new(self.caller),
            "admins_read": settings.ADMINS_READ_PERSONAL,
            "trash_days": upkeep.TRASH_DAYS,
        }
        if not self.wants_part:
            context["offers"] = len(offers.waiting(self.caller))
        return self.show("memories/list.html", context, partial="memories/results.html")

    def _without(self, name: str) -> str:
        query = self.request.GET.dict()
        query.pop(name, None)
        query.pop("page", None)
        return f"/?{urlencode(query)}"


class Act(Page):
    """On one memory, on those that are ticked, or on all that the query string's filters find."""

    def post(self, request: HttpRequest) -> HttpResponse:
        chosen = self.valid(SelectionForm(request.POST)).cleaned_data
        action = chosen["action"]
        batch = bulk.apply(self.caller, action, self._selection(chosen), chosen["tag"])
        if action == "forget" and self._came_from_one_of(chosen["ids"]):
            return self.report(batch, action, to=list_of(batch.namespace.key))
        return self.report(batch, action, undo=_undo_url(batch, action, chosen["tag"]))

    def report(self, batch: bulk.Batch, action: str, **options: str) -> HttpResponse:
        if batch.refused:
            reasons = " ".join(dict.fromkeys(batch.refused.values()))
            messages.error(self.request, f"Left {_some(len(batch.refused))} unchanged. {reasons}")
        if batch.changed:
            return self.done(REPORTS[action].format(_some(len(batch.changed))), **options)
        if batch.refused:
            return self.done()
        return self.done("There was nothing to change.")

    def _selection(self, chosen: dict[str, Any]) -> QuerySet[Memory]:
        if chosen["everything"]:
            filters = self.valid(FilterForm(self.request.GET)).filters()
            layer = self.request.GET.get("layer", Layer.PERSONAL)
            memories = browse(self.caller, replace(filters, layer=layer))
            if memories.count() != chosen["everything"]:
                raise ConflictError(
                    "The list has changed since you opened it. Look at it again, then choose."
                )
            return memories
        if not chosen["ids"]:
            raise RefusedError("Tick some memories first.")
        return bulk.by_id(self.caller, chosen["ids"])

    def _came_from_one_of(self, ids: list[UUID]) -> bool:
        return any(self.came_from(reverse("memory", args=[pk])) for pk in ids)


class Undo(Act):
    def post(self, request: HttpRequest) -> HttpResponse:
        asked = self.valid(UndoForm(request.GET)).cleaned_data
        memories = self.caller.memories().filter(
            namespace=self.caller.namespace(asked["layer"]),
            updated_at__range=(asked["began"], asked["ended"]),
        )
        batch = bulk.apply(self.caller, asked["action"], memories, asked["tag"])
        return self.report(batch, asked["action"])


def _labels(filters: Filters) -> dict[str, str]:
    """The filters in force, in words."""
    labels = {}
    if filters.status != CURRENT:
        labels["status"] = SHELVES.get(Status(filters.status), filters.status.capitalize())
    if filters.pinned:
        labels["pinned"] = "Pinned"
    elif filters.pinned is not None:
        labels["pinned"] = "Not pinned"
    if filters.kind:
        labels["kind"] = filters.kind.replace("_", " ").capitalize()
    if filters.tag:
        labels["tag"] = f"#{filters.tag}"
    if filters.scope:
        labels["scope"] = filters.scope
    if filters.since:
        labels["since"] = f"From {filters.since:%-d %b %Y}"
    if filters.until:
        labels["until"] = f"To {filters.until:%-d %b %Y}"
    return labels


def _undo_url(batch: bulk.Batch, action: str, tag: str) -> str:
    """It names the batch's time rather than its memories, which may be thousands.

    Any that have changed since are left out.
    """
    if action == "trash":
        opposite = "restore"
    elif action in OPPOSITES and len(batch.changed) > 1:
        opposite = OPPOSITES[action]
    else:
        return ""
    query = {
        "action": opposite,
        "tag": tag,
        "layer": batch.namespace.key,
        "began": batch.began.isoformat(),
        "ended": batch.ended.isoformat(),
    }
    return f"{reverse('undo')}?{urlencode(query)}"


def _some(count: int) -> str:
    return f"{count:,} memor{pluralize(count, 'y,ies')}"
