"""Finds what came of one message of a chat."""

from django.db.models import Q, QuerySet

from memories.access import Caller
from memories.curate import changes
from memories.curate.changes import Entry
from memories.models import Source


def sources(caller: Caller, source_id: str) -> QuerySet[Source]:
    """Its turn, with a request to share in it and what the model noted in answer to it."""
    theirs = Q(external_id=source_id) | Q(external_id__startswith=f"{source_id}:")
    return caller.personal.sources.filter(theirs)


def changes_by(caller: Caller, source_id: str) -> list[Entry]:
    made = changes.recent(caller).filter(source__in=sources(caller, source_id))
    return changes.entries(made.order_by("pk"))
