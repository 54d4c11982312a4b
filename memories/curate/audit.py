"""An audit trail as it is read. Its words come from revisions, which erasure reaches."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Subquery

from memories.models import AuditEntry, Revision, Status
from memories.store import moves


@dataclass(frozen=True)
class Line:
    entry: AuditEntry
    then: Revision | None  # The memory as the act left it, unless it has been erased.
    is_latest_of_its_kind: bool

    @property
    def merge(self) -> Revision | None:
        """The revision that says what it went into, if this act was a merge."""
        if self.entry.action == moves.MERGE.action:
            return self.then
        return None

    @property
    def reason(self) -> str:
        """Only the latest rejection's is kept."""
        memory = self.entry.memory
        is_in_force = self.entry.action == moves.REJECT.action and self.is_latest_of_its_kind
        if is_in_force and memory and memory.status == Status.REJECTED:
            return memory.reason
        return ""


def lines(page: Iterable[AuditEntry]) -> list[Line]:
    """Of a page of `moderation.audit_trail`."""
    entries = list(page)
    so_far = Revision.objects.filter(
        memory=OuterRef("memory"), created_at__lte=OuterRef("created_at")
    )
    later = AuditEntry.objects.filter(
        memory=OuterRef("memory"), action=OuterRef("action"), pk__gt=OuterRef("pk")
    )
    found = AuditEntry.objects.filter(pk__in=[entry.pk for entry in entries])
    then = dict(found.values_list("pk", Subquery(so_far.values("pk")[:1])))
    outdated = set(found.filter(Exists(later)).values_list("pk", flat=True))
    revisions = Revision.objects.select_related("merged_into").in_bulk(set(then.values()) - {None})
    return [
        Line(entry, revisions.get(then.get(entry.pk)), entry.pk not in outdated)
        for entry in entries
    ]
