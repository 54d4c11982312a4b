"""A memory's page: where it came from, its links and its history."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories.access import Caller, Right
from memories.curate import about, editing
from memories.curate.browse import CURRENT, QUERY_CHARS, Filters, browse
from memories.models import ACCEPTED, Link, Memory, Outcome, Status
from memories.pages import differences, telling
from memories.pages.base import Page
from memories.store import ancestry, pins
from memories.templatetags.pages import list_of

SOURCES_SHOWN = 20
REVISIONS_SHOWN = 15
LINKS_DRAWN = 8
LINK_CHOICES = 6


@dataclass(frozen=True)
class Neighbour:
    link: Link
    memory: Memory
    x: int
    y: int

    @property
    def relation(self) -> str:
        if self.link.kind == Link.Kind.CONFLICTS:
            return "In conflict"
        if self.link.kind != Link.Kind.REPLACES:
            return "Related"
        if self.link.target == self.memory:
            return "Earlier"
        return "Took its place"


class Detail(Page):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        memory = self.caller.memory(memory_id)
        sources = editing.sources_of(self.caller, memory)
        neighbours = _around(memory, list(_standing_links(self.caller, memory)))
        layers = list(self.caller.namespaces.values())
        copies = memory.suggestions.filter(namespace__in=layers).select_related("namespace")
        context = {
            "memory": memory,
            "may_change": self.caller.may(Right.CHANGE, memory.namespace),
            "section": list_of(memory.namespace.key),
            "sources": sources.reverse()[:SOURCES_SHOWN],
            "earlier_sources": max(sources.count() - SOURCES_SHOWN, 0),
            "suggestions": copies.order_by("created_at"),
            "scope": memory.namespace.scopes.filter(name=memory.scope).first(),
            "neighbours": neighbours,
            "drawn": neighbours[:LINKS_DRAWN],
        }
        if self.caller.may(Right.INSPECT, memory.namespace):
            context |= self._history(memory)
        may_be_in_profile = memory.status in ACCEPTED and not memory.is_instruction
        if may_be_in_profile and memory.namespace == self.caller.personal:
            context |= {"may_put_in": True, "is_in_profile": about.is_in_profile(memory)}
        return self.show("memories/detail.html", context)

    def _history(self, memory: Memory) -> dict[str, Any]:
        revisions = editing.revisions_of(self.caller, memory)
        latest = revisions[0]
        page = self.paged(revisions, REVISIONS_SHOWN)
        # One more than the page holds, to compare its last with.
        rows = list(revisions[page.start_index() - 1 : page.end_index() + 1])
        pairs = zip_longest(rows[:REVISIONS_SHOWN], rows[1:])
        kept = memory.decisions.filter(outcome__in=[Outcome.STORED, Outcome.REPLACED])
        return {
            "decision": kept.first(),
            "is_merged": memory.parts.exists(),
            "page": page,
            "changes": [differences.describe(*pair, latest) for pair in pairs],
        }


class Restore(Page):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        before = self.caller.memory(memory_id)
        memory = editing.restore(self.caller, memory_id)
        if memory.version == before.version:
            return self.done(f"{telling.named(memory)} had already been restored.")
        message = f"Restored {telling.named(memory)}."
        if before.pinned and not memory.pinned:
            message += f" It came back unpinned. {pins.LIMIT}"
        if before.status == Status.TRASHED:
            return self.done(message, undo=telling.trashing(memory))
        return self.done(message)


class RestoreRevision(Page):
    def post(self, request: HttpRequest, memory_id: UUID, version: int) -> HttpResponse:
        before = self.caller.memory(memory_id).version
        memory = editing.restore_revision(self.caller, memory_id, version)
        if memory.version == before:
            return self.done("It already has that wording.")
        undo = reverse("restore-revision", args=[memory_id, before])
        return self.done(f"The earlier wording is back: {telling.named(memory)}.", undo=undo)


class LinkSearchForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=QUERY_CHARS)


class LinkForm(forms.Form):
    target = forms.UUIDField()


class Links(Page):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        """What it could be linked to: the results of a search or, without one, its nearest."""
        memory = self.caller.memory(memory_id)
        query = self.valid(LinkSearchForm(request.GET)).cleaned_data["q"]
        linked = {memory.pk}
        for ends in _standing_links(self.caller, memory).values_list("origin", "target"):
            linked.update(ends)
        sought = query or memory.content[:QUERY_CHARS]
        found = browse(self.caller, Filters(memory.namespace.key, CURRENT, sought))
        choices = found.exclude(pk__in=linked)[:LINK_CHOICES]
        context = {"memory": memory, "query": query, "choices": choices}
        return self.show("memories/link.html", context, partial="memories/link_choices.html")

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        target = self.valid(LinkForm(request.POST)).cleaned_data["target"]
        link = editing.link(self.caller, memory_id, target)
        return self.done(
            f"Linked to {telling.named(self.caller.memory(target))}.",
            to=reverse("memory", args=[memory_id]),
            undo=reverse("unlink", args=[link.pk]),
        )


class Unlink(Page):
    def post(self, request: HttpRequest, link_id: int) -> HttpResponse:
        link = editing.unlink(self.caller, link_id)
        message = f"Unlinked {telling.named(link.origin)} and {telling.named(link.target)}."
        if link.kind == Link.Kind.CONFLICTS:
            return self.done(f"{message} Both stand.")
        links = reverse("links", args=[link.origin_id])
        return self.done(message, undo=telling.posting(links, target=link.target_id))


def _standing_links(caller: Caller, memory: Memory) -> QuerySet[Link]:
    """Those of a merge that was undone stay only so that erasure can follow them."""
    return editing.links_of(caller, memory).exclude(descent__in=ancestry.UNDONE_MERGES)


def _around(memory: Memory, links: list[Link]) -> list[Neighbour]:
    """Each with a place on an ellipse around the memory, starting at the top left."""
    # Two links to one memory lead to one place.
    others = list(dict.fromkeys(link.other_than(memory).pk for link in links))
    places = {pk: number for number, pk in enumerate(others)}
    step = math.tau / min(len(places) or 1, LINKS_DRAWN)
    neighbours = []
    for link in links:
        other = link.other_than(memory)
        angle = step * places[other.pk] - 0.75 * math.pi
        x = round(135 * math.cos(angle))
        y = round(80 * math.sin(angle))
        neighbours.append(Neighbour(link, other, x, y))
    return neighbours
