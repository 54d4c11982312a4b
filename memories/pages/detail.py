"""A memory's page: where it came from, its links and its history."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories.curate import editing
from memories.curate.browse import CURRENT, QUERY_CHARS, Filters, browse
from memories.models import Link, Memory, Outcome
from memories.pages import differences
from memories.pages.base import Page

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
        if self.link.kind == Link.Kind.REPLACES:
            return "Earlier" if self.link.target == self.memory else "Took its place"
        return "In conflict" if self.link.kind == Link.Kind.CONFLICTS else "Related"


class Detail(Page):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        memory = self.caller.memory(memory_id)
        may_change = self.caller.may_change(memory)
        sources = editing.sources_of(self.caller, memory)
        neighbours = _around(memory, list(editing.links_of(self.caller, memory)))
        context = {
            "memory": memory,
            "may_change": may_change,
            "section": "/public" if memory.namespace.is_public else "/",
            "sources": sources.reverse()[:SOURCES_SHOWN],
            "earlier_sources": max(sources.count() - SOURCES_SHOWN, 0),
            "decision": may_change and memory.decisions.filter(outcome__in=[Outcome.STORED, Outcome.REPLACED]).first(),
            "suggestions": self.caller.memories().filter(suggested_from=memory).order_by("created_at"),
            "is_merged": may_change and memory.parts.exists(),
            "scope": memory.namespace.scopes.filter(name=memory.scope).first(),
            "neighbours": neighbours,
            "drawn": neighbours[:LINKS_DRAWN],
        }
        return self.show("memories/detail.html", context | (self._history(memory) if may_change else {}))

    def _history(self, memory: Memory) -> dict[str, Any]:
        revisions = editing.revisions_of(self.caller, memory)
        page = self.paged(revisions, REVISIONS_SHOWN)
        rows, latest = list(revisions[page.start_index() - 1 : page.end_index() + 1]), revisions[0]
        pairs = zip_longest(rows[:REVISIONS_SHOWN], rows[1:])
        return {"page": page, "changes": [differences.describe(*pair, latest) for pair in pairs]}


class Restore(Page):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        editing.restore(self.caller, memory_id)
        return self.done("Restored.")


class RestoreRevision(Page):
    def post(self, request: HttpRequest, memory_id: UUID, version: int) -> HttpResponse:
        editing.restore_revision(self.caller, memory_id, version)
        return self.done("The earlier wording is back.")


class LinkSearchForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=QUERY_CHARS)


class LinkForm(forms.Form):
    target = forms.UUIDField()


class Links(Page):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        """What it could be linked to: the results of a search or, without one, its nearest."""
        memory = self.caller.memory(memory_id)
        query = self.valid(LinkSearchForm(request.GET)).cleaned_data["q"]
        ends = editing.links_of(self.caller, memory).values_list("origin", "target")
        linked = {memory.pk, *(end for pair in ends for end in pair)}
        found = browse(self.caller, Filters(memory.layer, CURRENT, query or memory.content[:QUERY_CHARS]))
        context = {"memory": memory, "query": query, "choices": found.exclude(pk__in=linked)[:LINK_CHOICES]}
        return self.show("memories/link.html", context, partial="memories/link_choices.html")

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        editing.link(self.caller, memory_id, self.valid(LinkForm(request.POST)).cleaned_data["target"])
        return self.done("Linked.", to=reverse("memory", args=[memory_id]))


class Unlink(Page):
    def post(self, request: HttpRequest, link_id: int) -> HttpResponse:
        editing.unlink(self.caller, link_id)
        return self.done("The link is removed.")


def _around(memory: Memory, links: list[Link]) -> list[Neighbour]:
    """Each with a place on an ellipse around the memory, starting at the top left."""
    step = math.tau / min(len(links) or 1, LINKS_DRAWN)
    return [
        Neighbour(
            link,
            link.target if link.origin_id == memory.pk else link.origin,
            round(135 * math.cos(step * number - 0.75 * math.pi)),
            round(80 * math.sin(step * number - 0.75 * math.pi)),
        )
        for number, link in enumerate(links)
    ]
