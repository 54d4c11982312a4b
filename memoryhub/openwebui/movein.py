"""Brings over the memories that people have in Open WebUI's own store."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from django.db import transaction

from memories import limits
from memories.access import Caller
from memories.models import Channel, Outcome, Progress
from memories.store import gate
from memories.store.candidate import Candidate, Result
from memoryhub.accounts import people
from memoryhub.accounts.models import Service
from memoryhub.openwebui import bridge
from memoryhub.openwebui.connection import installed_key
from memoryhub.openwebui.session import OpenWebUIError, Session

Row = dict[str, Any]


def built_in_memories(session: Session) -> list[Row]:
    return sorted(bridge.call(session, "built-in-memories"), key=lambda row: row["updated_at"])


def move_in(session: Session) -> Iterator[tuple[Row, Result]]:
    """Safe to repeat: what came over before is skipped, even if it has been forgotten since."""
    key = installed_key(session)
    if not (key and key.service):
        raise OpenWebUIError(f"Connect it first: memoryhub connect {session.url}")
    for row in built_in_memories(session):
        yield row, _admit(key.service, row)


@transaction.atomic
def _admit(service: Service, row: Row) -> Result:
    person = service.person(row["user_id"])
    if not person.get_full_name():
        people.describe(person, row["user_name"])
    caller = Caller(person, service=service)
    at = datetime.fromtimestamp(row["updated_at"], UTC)
    prefix = f"openwebui-memory:{row['id']}:"
    namespace = caller.personal
    source, created = namespace.sources.get_or_create(
        external_id=f"{prefix}{row['updated_at']}",
        defaults={"channel": Channel.IMPORT, "status": Progress.DONE, "at": at},
    )
    if not created:
        return Result(Outcome.SKIPPED, "It came over before.")
    earlier_versions = namespace.memories.filter(evidence__source__external_id__startswith=prefix)
    candidate = Candidate(
        row["content"],
        title=(row["path"] or "")[: limits.TITLE_CHARS],
        at=at,
        replaces=list(earlier_versions.values_list("pk", flat=True)),
        reason="Moved in from Open WebUI.",
    )
    [result] = gate.admit(caller, namespace, [candidate], channel=Channel.IMPORT, source=source)
    if result.outcome == Outcome.REJECTED:
        # So that the next run tries it again, and says again why not.
        transaction.set_rollback(True)
    return result
