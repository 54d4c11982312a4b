"""What saying a thing again does to the memory that holds it."""

from typing import TYPE_CHECKING, Any
from uuid import UUID

from memories.models import WAITING, Memory, Status
from memories.search import dating
from memories.store import arrivals, conflicts, history, lifecycle, moves, rewording, wording

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


def confirm(
    existing: Memory,
    repeat: Memory,
    actor: "User | None",
    *,
    automatic: bool,
    job_id: UUID | None,
    rewords: bool = False,
) -> None:
    """`repeat` is unsaved. `job_id` names the import that brought it."""
    settings = _settings(existing, repeat, automatic=automatic)
    last_said_at = max(existing.last_said_at, repeat.last_said_at)
    is_accepted = existing.status in WAITING and repeat.status == Status.ACTIVE
    if job_id:
        changes = settings | {"last_said_at": last_said_at}
        if is_accepted:
            changes["status"] = Status.ACTIVE
        arrivals.record_changes(job_id, existing, history.differences(existing, changes))
    event = dating.said_again(existing, repeat, rewords=rewords)
    if rewords:
        later_words = rewording.changes(existing, repeat)
        history.save(existing, rewording.ACTION, actor, **settings, **later_words)
    else:
        history.save(existing, "confirmed", actor, **settings)
    if history.differences(existing, event):
        for name, value in event.items():
            setattr(existing, name, value)
        existing.save(update_fields=dating.FIELDS)
    if last_said_at != existing.last_said_at:
        # No revision: its new source tells of this, and an open editor stays valid.
        existing.last_said_at = last_said_at
        if repeat.utc_offset is not None:
            existing.utc_offset = repeat.utc_offset
        existing.save(update_fields=["last_said_at", "utc_offset"])
        conflicts.reorder(existing)
    if is_accepted:
        lifecycle.move([existing], moves.CONFIRM, actor)
    if rewords:
        conflicts.look_for(existing.namespace, [existing.pk])


def whereabouts(entry: Memory, name: str = "this") -> str:
    """What someone is told who has given a shared layer what it already holds.

    `name` quotes their own words, since they may not read the entry's.
    """
    holder = "The public layer"
    if entry.namespace.is_team:
        holder = entry.namespace.name
    if entry.status == Status.PENDING:
        return f"{holder} has been sent {name} already, and it waits for a moderator."
    if entry.status == Status.PAUSED:
        return f"{holder} has {name}, but it is paused, so no assistant gets it for now."
    if entry.has_ended:
        return f"{holder} had {name}, but it has passed its last day."
    return f"{holder} has {name} already."


def promotes(existing: Memory, repeat: Memory) -> bool:
    """Whether its owner now gives as an instruction the very words of an ordinary memory."""
    is_given = repeat.is_instruction and repeat.status == Status.ACTIVE
    return is_given and not existing.is_instruction and existing.status != Status.DRAFT


def _settings(existing: Memory, repeat: Memory, *, automatic: bool) -> dict[str, Any]:
    # One member's limits on their own words say nothing of what a colleague gave the team.
    is_a_colleagues = existing.namespace.is_team and existing.author_id != repeat.author_id
    settings: dict[str, Any] = {
        "tags": wording.united(existing.tags, repeat.tags),
        "pinned": existing.pinned or repeat.pinned,
        "local_only": existing.local_only or (repeat.local_only and not is_a_colleagues),
    }
    if existing.in_profile is None:
        settings["in_profile"] = repeat.in_profile
    if promotes(existing, repeat):
        settings |= {"kind": repeat.kind, "title": repeat.title}
    has_outlived_its_end = existing.expires_at and existing.expires_at <= repeat.last_said_at
    gives_an_end = not is_a_colleagues and _gives_an_end(existing, repeat, automatic=automatic)
    if has_outlived_its_end or gives_an_end:
        settings["expires_at"] = repeat.expires_at
    return settings


def _gives_an_end(existing: Memory, repeat: Memory, *, automatic: bool) -> bool:
    if not repeat.expires_at or repeat.expires_at <= existing.last_said_at:
        return False
    if not automatic:
        return True
    # An end that was only inferred may move an earlier one, but never adds one.
    return bool(existing.expires_at) and repeat.last_said_at >= existing.last_said_at
