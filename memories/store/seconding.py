"""Several people can suggest the same entry. It waits for as long as one of them stands by it."""

from typing import Any

from django.db import transaction

from memories.errors import ConflictError
from memories.models import AuditEntry, Channel, Memory, Seconding, Source
from memories.store import history

AUTHORS_OWN = (*history.WORDING, "local_only", "expires_at", "suggested_from")


def as_sent(suggestion: Memory | Seconding) -> dict[str, Any]:
    """What each author decides for themselves, and must not see of another's."""
    return {name: getattr(suggestion, name) for name in AUTHORS_OWN}


def second(suggestion: Memory, draft: Memory, channel: Channel, source: Source | None) -> None:
    if not draft.author:  # A service that names nobody has no one to wait for.
        return
    own = as_sent(draft) | {"source": source, "channel": channel}
    Seconding.objects.update_or_create(memory=suggestion, author=draft.author, defaults=own)


def pass_on(suggestion: Memory) -> bool:
    """Makes it the next person's, with nothing left of its author's. Tells whether there is one."""
    for heir in suggestion.secondings.all():
        try:
            _hand_over(suggestion, heir)
        except ConflictError:  # Their words have become another entry since.
            suggestion.refresh_from_db()
        else:
            return True
    return False


@transaction.atomic
def _hand_over(suggestion: Memory, heir: Seconding) -> None:
    for traces in (suggestion.revisions, suggestion.evidence, suggestion.decisions):
        traces.all().delete()
    AuditEntry.objects.filter(memory=suggestion).update(memory=None)
    history.save(
        suggestion,
        "created",
        heir.author,
        **as_sent(heir),
        author=heir.author,
        at=heir.at,
        last_said_at=heir.at,
    )
    suggestion.evidence.create(source=heir.source, channel=heir.channel, at=heir.at)
    heir.delete()
