"""My memories: the list, and what can be done to a selection from it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from memories import limits
from memories.curate import bulk, changes, offers, upkeep
from memories.curate.browse import ANY, CURRENT, QUERY_CHARS, Filters, browse, counts, results_of
from memories.errors import ConflictError, RefusedError
from memories.models import Memory, Status
from memories.pages import telling
from memories.pages.base import Page
from memories.pages.forms import Day, IdsForm, Tags
from memories.store import moves, pins, wording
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
    "tag": "Tagged {} with {tags}.",
    "untag": "Took {tags} off {}.",
    bulk.RETAG: "Put back the earlier tags of {}.",
    "forget": "Erased {} for good.",
}
OPPOSITES = {
    "pin": "unpin",
    "unpin": "pin",
    "pause": "resume",
    "resume": "pause",
    "trash": "restore",
    "restore": "trash",
    "tag": bulk.RETAG,
    "untag": bulk.RETAG,
}
# What a memory was before it was deleted, and so is again once it is restored.
STILL_UNUSED = {
    Status.EXPIRED: "Back among the expired",
    Status.REPLACED: "Back among the replaced",
    Status.REJECTED: "Back among the rejected",
    Status.PENDING: "Waiting for a decision",
    Status.DRAFT: "Waiting to be suggested",
    Status.PAUSED: "Still paused",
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
    tag = Tags(required=False)


class SelectionForm(ActionForm, IdsForm):
    everything = forms.IntegerField(
        required=False, help_text="How many results the person saw, and chose."
    )
    seen_at = forms.DateTimeField(required=False, help_text="When they saw them.")


class UndoForm(ActionForm):
    action = forms.ChoiceField(choices=[(action, action) for action in OPPOSITES.values()])
    count = forms.IntegerField(required=False)
    layer = forms.CharField()
    began = forms.DateTimeField()
    ended = forms.DateTimeField()


class Memories(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        form = self.valid(FilterForm(request.GET))
        filters = form.filters()
        results = results_of(self.caller, filters)
        context = {
            "form": form,
            "filters": filters,
            "narrowed": filters != Filters(status=filters.status),
            "chips": [(label, self._without(name)) for name, label in _labels(filters).items()],
            "page": self.paged(results.memories),
            "keywords_only": results.keywords_only,
            "news": changes.count_new(self.caller),
            "admins_read": settings.ADMINS_READ_PERSONAL,
            "trash_days": upkeep.TRASH_DAYS,
            "most_merged": limits.MERGE_MEMORIES,
            **self._choices(replace(filters, q="")),
        }
        if not self.wants_part:
            context["offers"] = len(offers.waiting(self.caller))
        return self.show("memories/list.html", context, partial="memories/results.html")

    def _choices(self, filters: Filters) -> dict[str, Any]:
        """The filters on offer, each with how many it would show along with the others in force."""
        statuses = counts(browse(self.caller, replace(filters, status=ANY, pinned=None)), "status")
        pinned = browse(self.caller, replace(filters, status=CURRENT, pinned=True))
        tags = counts(browse(self.caller, replace(filters, tag="")), "tags")
        return {
            "current": statuses.get(Status.ACTIVE, 0) + statuses.get(Status.PAUSED, 0),
            "pinned": pinned.count(),
            "shelves": [
                (status.value, label, statuses.get(status, 0)) for status, label in SHELVES.items()
            ],
            "kinds": counts(browse(self.caller, replace(filters, kind="")), "kind").items(),
            "tags": sorted(list(tags)[:TAGS_SHOWN]),
        }

    def _without(self, name: str) -> str:
        query = self.request.GET.dict()
        query.pop(name, None)
        query.pop("page", None)
        return f"/?{urlencode(query)}"


class Act(Page):
    """On one memory, on those that are ticked, or on all that the query string's filters find."""

    def post(self, request: HttpRequest) -> HttpResponse:
        chosen = self.valid(SelectionForm(request.POST)).cleaned_data
        action, tags = chosen["action"], chosen["tag"]
        memories = self._selection(chosen)
        # Deleting is no undo of bringing back what had been replaced, or had expired.
        revives = action == "restore" and memories.filter(status__in=moves.PAST).exists()
        expected = chosen["everything"] or None
        batch = bulk.apply(self.caller, action, memories, tags=tags, expected=expected)
        if action == "forget" and self._came_from_one_of(chosen["ids"]):
            return self.report(batch, action, to=list_of(batch.namespace.key))
        if revives:
            return self.report(batch, action)
        return self.report(batch, action, tags, undo=_undo_url(batch, action))

    def report(
        self, batch: bulk.Batch, action: str, tags: Collection[str] = (), **options: str
    ) -> HttpResponse:
        if batch.refused:
            reasons = " ".join(dict.fromkeys(batch.refused.values()))
            messages.error(self.request, f"Left {_some(len(batch.refused))} unchanged. {reasons}")
        if batch.passed_over:
            why = bulk.PASSED_OVER[action]
            messages.info(self.request, f"Left {_some(batch.passed_over)} unchanged: {why}.")
        if not batch.changed:
            return self.done()
        listed = ", ".join(f"#{tag}" for tag in wording.clean_tags(tags))
        sentences = [REPORTS[action].format(self._name(batch.changed), tags=listed)]
        if action == "restore":
            sentences += _after_restoring(batch)
        return self.done(" ".join(sentences), **options)

    def _name(self, changed: list[UUID]) -> str:
        """One memory goes by its words, unless those have just been erased."""
        if len(changed) == 1 and (memory := self.caller.memories().filter(pk=changed[0]).first()):
            return telling.named(memory)
        return _some(len(changed))

    def _selection(self, chosen: dict[str, Any]) -> QuerySet[Memory]:
        if chosen["everything"]:
            filters = self.valid(FilterForm(self.request.GET)).filters()
            layer = self.request.GET.get("layer", Layer.PERSONAL)
            memories = browse(self.caller, replace(filters, layer=layer))
            # The count alone would miss that one has gone and another has come.
            since = (chosen["seen_at"], timezone.now())
            if chosen["seen_at"] and memories.filter(updated_at__range=since).exists():
                raise ConflictError(bulk.LIST_CHANGED)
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
        batch = bulk.apply(self.caller, asked["action"], memories)
        missed = (asked["count"] or 0) - batch.chosen
        if missed > 0:
            messages.warning(request, f"Not undone for {_some(missed)}: changed or erased since.")
        return self.report(batch, asked["action"])


def _after_restoring(batch: bulk.Batch) -> list[str]:
    """Where "restored" alone would promise too much."""
    restored = batch.namespace.memories.filter(updated_at__range=(batch.began, batch.ended))
    statuses = counts(restored, "status")
    sentences = []
    for status, where in STILL_UNUSED.items():
        if status in statuses and len(batch.changed) == 1:
            sentences.append(f"It is {where.lower()}.")
        elif status in statuses:
            sentences.append(f"{where}: {statuses[status]:,}.")
    lost = restored.filter(revisions__version=F("version"), revisions__action=pins.CROWDED_OUT)
    if unpinned := lost.count():
        sentences.append(f"{_some(unpinned)} came back unpinned. {pins.LIMIT}")
    return sentences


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


def _undo_url(batch: bulk.Batch, action: str) -> str:
    """It names the batch's time rather than its memories, which may be thousands.

    Any that have changed since are left out.
    """
    if action not in OPPOSITES:
        return ""
    query = {
        "action": OPPOSITES[action],
        "count": len(batch.changed),
        "layer": batch.namespace.key,
        "began": batch.began.isoformat(),
        "ended": batch.ended.isoformat(),
    }
    return f"{reverse('undo')}?{urlencode(query)}"


def _some(count: int) -> str:
    return f"{count:,} memor{pluralize(count, 'y,ies')}"
