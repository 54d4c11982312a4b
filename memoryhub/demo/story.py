"""Plays out data.toml: what the demo's people said, added, suggested and decided."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from memories.access import Caller
from memories.curate import editing, merge, moderation, upkeep
from memories.extraction.findings import Findings, Retirement
from memories.models import Channel, Memory, Namespace, Outcome, Progress, Review, Source, Status
from memories.retain import applying
from memories.store import conflicts, gate
from memories.store.candidate import Candidate

Row = dict[str, Any]


def tell_personal(caller: Caller, data: dict[str, Any]) -> None:
    named: dict[str, Memory] = {}
    for row in _oldest_first(data["personal"]):
        if "ends" in row:
            _end(caller, named[row["ends"]], row)
            continue
        memory = _remember(caller, _with_its_day(row), named)
        if memory:
            named[row.get("name") or row["content"]] = memory
            _curate(caller, memory, row, named)
    _date_changes(caller)
    for row in data["failed"]:
        # Written down as failed, since queueing it would hand it to the site's real LLM.
        caller.personal.sources.create(
            external_id=uuid.uuid4().hex,
            at=_when(row),
            messages=[{"role": "user", "content": row["said"]}],
            status=Progress.FAILED,
            error=row["error"],
        )


def tell_public(callers: dict[str, Caller], data: dict[str, Any]) -> None:
    moderator = callers["demo-moderator"]
    for row in _oldest_first(data["public"]):
        author = callers[row.get("by", "demo-moderator")]
        candidate = Candidate(
            row["content"], row.get("title", ""), row["kind"], row["tags"], _when(row)
        )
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


def tell_team(callers: dict[str, Caller], team: Namespace, data: dict[str, Any]) -> None:
    for row in _oldest_first(data["team"]):
        gate.admit(
            callers[row["by"]], team, [_candidate(row, _when(row), {})], channel=Channel.PAGE
        )


def _remember(caller: Caller, row: Row, named: dict[str, Memory]) -> Memory | None:
    """From a chat if the row has what was `said`, else by hand. Returns the memory if it is new."""
    at = _when(row)
    candidate = _candidate(row, at, named)
    namespace = caller.personal
    if candidate.quote:
        source = _turn(caller, at)
        [result] = gate.admit(caller, namespace, [candidate], channel=Channel.CHAT, source=source)
    else:
        [result] = gate.admit(caller, namespace, [candidate], channel=Channel.PAGE)
    if result.outcome == Outcome.DUPLICATE:
        return None
    return result.memory


def _with_its_day(row: Row) -> Row:
    if "ahead" not in row:
        return row
    day = timezone.localdate() + timedelta(days=row["ahead"])
    written = f"{day.day} {day:%B %Y}"
    return row | {name: row[name].format(day=written) for name in ("content", "said")}


def _end(caller: Caller, memory: Memory, row: Row) -> None:
    retirement = Retirement(memory.pk, row["said"], sure=True)
    applying.apply(_turn(caller, _when(row)), Findings(retirements=[retirement]))


def _turn(caller: Caller, at: datetime) -> Source:
    return caller.personal.sources.create(external_id=uuid.uuid4().hex, at=at, status=Progress.DONE)


def _date_changes(caller: Caller) -> None:
    """As if each had been made when it was said, and the person had last looked a week ago."""
    changes = caller.personal.changes
    for change in changes.select_related("source"):
        if change.source:
            changes.filter(pk=change.pk).update(created_at=change.source.at)
            made = caller.personal.links.filter(pk__in=change.made.get("links", []))
            made.update(created_at=change.source.at)
    changes.filter(created_at__lt=_when({"days": upkeep.CHANGE_DAYS})).delete()
    changes.filter(created_at__lt=_when({"days": 7})).update(is_new=False)


def _candidate(row: Row, at: datetime, named: dict[str, Memory]) -> Candidate:
    candidate = Candidate(
        row["content"],
        row.get("title", ""),
        row.get("kind", ""),
        row.get("tags", []),
        at,
        pinned=row.get("pinned", False),
        status=Status(row.get("status", Status.ACTIVE)),
        reason="Added by hand.",
    )
    if row.get("said"):
        candidate.quote = row["said"]
        candidate.automatic = True
        candidate.vouched = True
        candidate.reason = "Drawn from a chat."
    if "lasts" in row:
        candidate.expires_at = timezone.now() + timedelta(days=row["lasts"])
    if row.get("replaces") in named:
        candidate.replaces = [named[row["replaces"]].pk]
    return candidate


def _curate(caller: Caller, memory: Memory, row: Row, named: dict[str, Memory]) -> None:
    """What happened to the memory afterwards. A row names an earlier one that it has to do with."""
    if "edit" in row:
        editing.edit(caller, memory.pk, **row["edit"])
    if row.get("trash"):
        editing.trash(caller, memory.pk)
    if row.get("link") in named:
        editing.link(caller, memory.pk, named[row["link"]].pk)
    if row.get("conflicts") in named:
        conflicts.flag(memory, named[row["conflicts"]])
    if row.get("resembles") in named:
        other = named[row["resembles"]]
        caller.personal.reviews.create(kind=Review.Kind.DUPLICATE, memory=memory, other=other)
    if row.get("merge") in named:
        merge.merge(caller, [named[row["merge"]].pk, memory.pk], row["merged"])


def _oldest_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -row["days"])


def _when(row: Row) -> datetime:
    return timezone.now() - timedelta(days=row["days"])
