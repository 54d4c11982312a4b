"""Works through a person's retained turns. Every step is safe to repeat."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from memories import extraction, limits, locks
from memories.errors import OutageError, UnavailableError, naming_a_full_disk
from memories.extraction.explicit import backlog, withheld
from memories.extraction.findings import ExtractionError
from memories.models import Channel, Progress, Source
from memories.models.imports import without_held
from memories.retain import applying, hindsight, imported, order, screening, unsaying

logger = logging.getLogger(__name__)

# How often a turn may kill its worker once it is a suspect, before it is given up on.
SPARE_ATTEMPTS = 3
MOST_INTERRUPTIONS = locks.SUSPECT_AFTER + SPARE_ATTEMPTS
OUTAGE_PAUSE = timedelta(seconds=10)
UNDER_WAY = (Progress.QUEUED, Progress.RUNNING)
UNCHECKED = "Its words were dropped, since they could not be checked against “Never remember”."


def due() -> QuerySet[Source]:
    """With those that are running, since their worker may have died."""
    waiting = Source.objects.filter(status__in=UNDER_WAY, due_at__lte=timezone.now())
    return without_held(waiting)


def process_namespace(namespace_id: int) -> None:
    while process_slice(namespace_id):
        pass


def process_live(namespace_id: int) -> bool:
    """Reads a person's next live turn, and tells whether to come back."""
    return _take_turn(namespace_id, _next_live)


def process_slice(namespace_id: int) -> bool:
    """The same for their next turn of any kind, and the live ones that had to wait for it."""
    has_more = _take_turn(namespace_id, _next_of_any_kind)
    while has_more and process_live(namespace_id):
        pass
    return has_more


def _take_turn(namespace_id: int, choose: Callable[[int], Source | None]) -> bool:
    """One thread a person, so that their turns keep their order.

    Whoever finds the lock taken leaves the turn to its holder. So that one must look again after
    letting go, and nobody takes the lock only to look.
    """
    if not choose(namespace_id):
        return False
    with locks.if_free(f"process {namespace_id}") as taken:
        if not taken:
            return False
        source = choose(namespace_id)
        if not source:
            return True
        if source.status == Progress.RUNNING:
            _note_interruption(source)
        with locks.apart_if_suspect(source.interruptions) as may_run:
            if may_run:
                started = time.monotonic()
                _process(source)
                imported.note(source, time.monotonic() - started)
        return may_run


def _next_live(namespace_id: int) -> Source | None:
    return _in_order(namespace_id).filter(channel__in=order.LIVE_CHANNELS).first()


def _next_of_any_kind(namespace_id: int) -> Source | None:
    """Asked apart, each is the first of an index, and an import's thousands are not sorted."""
    imports = _in_order(namespace_id).filter(channel=Channel.IMPORT)
    return _next_live(namespace_id) or imports.first()


def _in_order(namespace_id: int) -> QuerySet[Source]:
    waiting = due().filter(namespace=namespace_id).order_by(order.SAID_AT, "created_at")
    return waiting.select_related("namespace__owner", "namespace__policy")


def _note_interruption(source: Source) -> None:
    """It uses up none of the tries for an LLM."""
    source.attempts = max(source.attempts - 1, 0)
    source.interruptions += 1
    _update(
        source, status=Progress.QUEUED, attempts=source.attempts, interruptions=source.interruptions
    )


def _process(source: Source) -> None:
    # `retain` takes no lock, so a turn can slip in while its chat is being forgotten.
    if order.is_forgotten(source):
        _update(source, status=Progress.FORGOTTEN, messages=[], error="")
    if not _update(source, status=Progress.RUNNING, attempts=F("attempts") + 1):
        return
    source.attempts += 1
    if source.interruptions >= MOST_INTERRUPTIONS:
        cause = "The worker was interrupted each time it tried this turn."
        _fail_unread(source, ExtractionError(cause, retry=False))
        return
    try:
        with naming_a_full_disk():
            _read(source)
    except (OperationalError, InterfaceError):
        raise  # The database is away. The sweep brings this turn back.
    except OutageError as error:
        _wait_out(source, error)
    except UnavailableError as error:
        _fail_unread(source, ExtractionError(str(error)))
    except Exception as error:
        logger.exception("Source %s could not be processed", source.pk)
        cause = f"MemoryHub hit a fault ({type(error).__name__}). The admin's log has more."
        _fail_unread(source, ExtractionError(cause))


def _read(source: Source) -> None:
    """Behind a turn that backs off, only what is asked for outright is done. The rest waits."""
    source.messages = withheld.blanked(source.messages)
    must_wait = order.clear_at(source) and not backlog.need_not_wait(source)
    if must_wait:
        findings = extraction.requests_of(source)
    else:
        findings = extraction.extract(source)
    unread = unsaying.unread_to_forget(source)
    unsaid = backlog.unsaid_by(source, unread)
    with transaction.atomic():
        if not _still_stands(source):
            return
        unsaying.unsay(unsaying.with_context(order.unfinished_before(source), unread), unsaid)
        if source.imported_by_id:
            hindsight.revise(source, findings)
        screening.screen(source, findings)
        results = applying.apply(source, findings)
        _update(source, results=results, listed_a_topic=source.listed_a_topic)
        if must_wait or findings.error:
            _keep_for_later(source, findings.error)
        else:
            _finish(source)


def _keep_for_later(source: Source, error: ExtractionError | None) -> None:
    """What it says on a "Never remember" topic doesn't wait with it."""
    messages = screening.messages_to_keep(source)
    if not messages:
        _finish(source)
        return
    _update(source, messages=messages)
    if error:
        _fail(source, error)
    else:
        _put_back(source, due_at=order.clear_at(source) or timezone.now())


def _finish(source: Source) -> None:
    _update(source, status=Progress.DONE, messages=[], error="")
    order.release_held_turns(source)


def _still_stands(source: Source) -> bool:
    """Locks the namespace. After an erasure, what was read may hold erased words."""
    erasures = source.namespace.erasures
    source.namespace.lock()
    if source.namespace.erasures != erasures:
        _put_back(source)
        return False
    # A topic may have been added while the LLM was reading.
    source.namespace.refresh_from_db(fields=["never_remember"])
    return _update(source, status=Progress.RUNNING)


def _put_back(source: Source, **changes: Any) -> None:
    """This does not count as an attempt."""
    _update(source, status=Progress.QUEUED, attempts=F("attempts") - 1, **changes)


def _wait_out(source: Source, error: OutageError) -> None:
    """It keeps one attempt, by which later turns know to wait for it."""
    now = timezone.now()
    if now - source.created_at > limits.LONGEST_OUTAGE:
        _fail_unread(source, ExtractionError(str(error)))
        return
    _update(
        source,
        status=Progress.QUEUED,
        attempts=max(source.attempts - 1, 1),
        interruptions=0,
        due_at=now + OUTAGE_PAUSE,
        error=str(error),
    )


def _fail_unread(source: Source, error: ExtractionError) -> None:
    """A turn that we could not read may be on any topic, so it isn't kept past its last try."""
    if source.namespace.never_remember and _is_last_try(source, error):
        _update(source, messages=[])
        error = ExtractionError(f"{error} {UNCHECKED}", retry=False)
    _fail(source, error)


def _is_last_try(source: Source, error: ExtractionError) -> bool:
    return not error.retry or source.attempts > len(settings.LLM_RETRY_DELAYS)


def _fail(source: Source, error: ExtractionError) -> None:
    _update(source, interruptions=0)
    if _is_last_try(source, error):
        _update(source, status=Progress.FAILED, error=str(error))
        order.release_held_turns(source)
        return
    wait = max(settings.LLM_RETRY_DELAYS[source.attempts - 1], error.wait)
    source.due_at = timezone.now() + timedelta(seconds=wait)
    _update(source, status=Progress.QUEUED, due_at=source.due_at, error=str(error))
    if source.channel == Channel.IMPORT:
        order.hold_imported_turns(source)


def _update(source: Source, **changes: Any) -> bool:
    """Does nothing to a source that has been finished or forgotten meanwhile."""
    return bool(Source.objects.filter(pk=source.pk, status__in=UNDER_WAY).update(**changes))
