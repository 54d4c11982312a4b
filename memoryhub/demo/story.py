"""Plays out data.toml: what the demo's people said, added, suggested and decided."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from memories.access import Caller
from memories.curate import editing, merge, moderation
from memories.models import Channel, Memory, Outcome, Progress, Review, Status
from memories.store import gate, relations
from memories.store.candidate import Candidate

Row = dict[str, Any]


def tell_personal(caller: Caller, data: dict[str, Any]) -> None:
    named: dict[str, Memory] = {}
    for row in sorted(data["personal"], key=lambda row: -row["days"]):
        if not (memory := _remember(caller, row, named)):
            continue
        named[row.get("name", row["content"])] = memory
        if "edit" in row:
            editing.edit(caller, memory.pk, **row["edit"])
        if row.get("trash"):
            editing.trash(caller, memory.pk)
        if other := named.get(row.get("link")):
            editing.link(caller, memory.pk, other.pk)
        if other := named.get(row.get("conflicts")):
            relations.flag_conflict(memory, other)
        if other := named.get(row.get("resembles")):
            caller.personal.reviews.create(kind=Review.Kind.DUPLICATE, memory=memory, other=other)
        if other := named.get(row.get("merge")):
            merge.merge(caller, [other.pk, memory.pk], row["merged"])
    for row in data["failed"]:
        # Written down as failed, since queueing it would hand it to the site's real LLM.
        messages = [{"role": "user", "content": row["said"]}]
        caller.personal.sources.create(
            external_id=uuid.uuid4().hex, at=_when(row), messages=messages, status=Progress.FAILED, error=row["error"]
        )


def tell_public(callers: dict[str, Caller], data: dict[str, Any]) -> None:
    moderator = callers["demo-moderator"]
    for row in sorted(data["public"], key=lambda row: -row["days"]):
        author = callers[row.get("by", "demo-moderator")]
        candidate = Candidate(row["content"], row.get("title", ""), row["kind"], row["tags"], _when(row))
        [result] = gate.admit(author, author.public, [candidate], channel=Channel.PAGE)
        # A duplicate may be a real entry, which is not the demo's to touch.
        if not result.memory or result.outcome == Outcome.DUPLICATE:
            continue
        if row.get("approve"):
            moderation.approve(moderator, result.memory.pk)
        if "reject" in row:
            moderation.reject(moderator, result.memory.pk, row["reject"])
        if "report" in row:
            moderation.report(callers["demo-colleague"], result.memory.pk, row["report"])


def _remember(caller: Caller, row: Row, named: dict[str, Memory]) -> Memory | None:
    """From a chat if the row has what was `said`, else by hand. Returns the memory if it is new."""
    said, at = row.get("said", ""), _when(row)
    candidate = Candidate(
        row["content"],
        row.get("title", ""),
        row.get("kind", ""),
        row.get("tags", []),
        at,
        pinned=row.get("pinned", False),
        expires_at=timezone.now() + timedelta(days=row["lasts"]) if "lasts" in row else None,
        quote=said,
        status=Status(row.get("status", Status.ACTIVE)),
        automatic=bool(said),
        replaces=[old.pk] if (old := named.get(row.get("replaces", ""))) else [],
        reason="Drawn from a chat." if said else "Added by hand.",
    )
    sources = caller.personal.sources
    source = sources.create(external_id=uuid.uuid4().hex, at=at, status=Progress.DONE) if said else None
    [result] = gate.admit(
        caller, caller.personal, [candidate], channel=Channel.CHAT if said else Channel.PAGE, source=source
    )
    return None if result.outcome == Outcome.DUPLICATE else result.memory


def _when(row: Row) -> datetime:
    return timezone.now() - timedelta(days=row["days"])
