"""The links at the top of every page."""

from dataclasses import dataclass
from typing import Any

from memories.access import Caller, Right
from memories.curate import changes, review, teams
from memories.models import Status

# The pages that belong to "Memories", whose own path every other starts with.
UNDER_MEMORIES = ("/memories/", "/preview")


@dataclass(frozen=True)
class Tab:
    label: str
    url: str
    waiting: int = 0
    counted: str = "waiting"  # What a screen reader says after the number.

    def holds(self, path: str) -> bool:
        if self.url == "/":
            return path == "/" or path.startswith(UNDER_MEMORIES)
        return path.startswith(self.url)


def in_groups(person: Any, caller: Caller) -> dict[str, list[Tab]]:
    return {"Mine": _own(caller), "Shared": _shared(caller), "Setup": _setup(person, caller)}


def _own(caller: Caller) -> list[Tab]:
    return [
        Tab("Memories", "/"),
        Tab("About me", "/about"),
        Tab("Changes", "/changes", changes.count_new(caller), counted="new"),
        Tab("Review", "/review", review.waiting(caller)),
        Tab("Import", "/import"),
    ]


def _shared(caller: Caller) -> list[Tab]:
    tabs = []
    if caller.teams:
        tabs.append(Tab("Teams", "/teams", teams.waiting(caller).total()))
    tabs.append(Tab("Public", "/public"))
    if caller.may(Right.INSPECT, caller.public):
        candidates = caller.public.memories.filter(status=Status.PENDING).count()
        reports = review.open_reviews(caller, caller.public.layer).count()
        tabs.append(Tab("Moderation", "/moderation", candidates + reports))
    return tabs


def _setup(person: Any, caller: Caller) -> list[Tab]:
    tabs = [Tab("Settings", "/settings"), Tab("Policies", "/policies")]
    if caller.is_admin and person.is_staff:
        tabs.append(Tab("Admin", "/admin/"))
    return tabs
