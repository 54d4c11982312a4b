"""Finds what came of one message of a chat."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from memories.access import Caller
from memories.curate import changes
from memories.curate.changes import Entry
from memories.models import Memory, Outcome, Source


@dataclass
class Message:
    caller: Caller
    source_id: str

    @cached_property
    def sources(self) -> list[Source]:
        """Its turn, with a request to share in it and what the model noted in answer to it."""
        theirs = Q(external_id=self.source_id) | Q(external_id__startswith=f"{self.source_id}:")
        return list(self.caller.personal.sources.filter(theirs).defer("messages"))

    @cached_property
    def turn(self) -> Source | None:
        return next((each for each in self.sources if each.external_id == self.source_id), None)

    @property
    def listed_a_topic(self) -> bool:
        return any(source.listed_a_topic for source in self.sources)

    @cached_property
    def entries(self) -> list[Entry]:
        made = changes.recent(self.caller).filter(source__in=self.sources)
        return changes.entries(made.order_by("pk"))

    @cached_property
    def taken_back(self) -> list[Memory]:
        """What it removed by undoing an earlier message's change, which makes none of its own."""
        listed = [entry.change.memory_id for entry in self.entries]
        retired = self.caller.personal.memories.filter(pk__in=self.ids_of(Outcome.RETIRED))
        return list(retired.exclude(pk__in=listed).order_by("created_at", "pk"))

    def ids_of(self, *outcomes: Outcome) -> list[str]:
        """Of the memories for which reading it had one of these outcomes."""
        results = [result for source in self.sources for result in source.results]
        return [each["id"] for each in results if each["id"] and each["outcome"] in outcomes]
