"""Several people can suggest the same entry. It waits for as long as one of them stands by it."""

from django.db import transaction

from memories.errors import ConflictError
from memories.models import AuditEntry, Channel, Memory, Seconding, Source
from memories.store import history


def second(suggestion: Memory, draft: Memory, channel: Channel, source: Source | None) -> None:
    if not draft.author:  # A service that names nobody has no one to wait for.
        return
    own = history.wording_of(draft) | {
        "suggested_from": draft.suggested_from,
        "local_only": draft.local_only,
        "expires_at": draft.expires_at,
        "source": source,
        "channel": channel,
    }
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
        **history.wording_of(heir),
        author=heir.author,
        suggested_from=heir.suggested_from,
        local_only=heir.local_only,
        expires_at=heir.expires_at,
        at=heir.at,
        last_said_at=heir.at,
    )
    suggestion.evidence.create(source=heir.source, channel=heir.channel, at=heir.at)
    heir.delete()
