"""Works through a person's retained turns. Every step is safe to repeat."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories import extraction, locks
from memories.access import Caller
from memories.errors import UnavailableError
from memories.extraction import explicit
from memories.extraction.findings import ExtractionError, Findings, Retirement
from memories.models import (
    ACCEPTED,
    LIVE,
    Channel,
    Decision,
    Memory,
    Outcome,
    Progress,
    Review,
    Source,
    Status,
)
from memories.retain import order, overruling
from memories.search import finding
from memories.store import compare, gate, lifecycle, moves, sharing, wording
from memories.store.candidate import Result

logger = logging.getLogger(__name__)

# A turn that keeps killing its worker is given up on, beyond the retries for an LLM.
SPARE_ATTEMPTS = 3
UNDER_WAY = (Progress.QUEUED, Progress.RUNNING)


def due() -> QuerySet[Source]:
    """With those that are running, since their worker may have died."""
    return Source.objects.filter(status__in=UNDER_WAY, due_at__lte=timezone.now())


def process_namespace(namespace_id: int) -> None:
    """One worker thread a person: their turns keep their order, and crowd out nobody else's."""
    with locks.if_free(f"process {namespace_id}") as taken:
        while taken and (source := _next_turn(namespace_id)):
            _process(source)


def _next_turn(namespace_id: int) -> Source | None:
    """A live turn comes before an import, even one that is under way."""
    waiting = due().filter(namespace=namespace_id).alias(imported=Q(channel=Channel.IMPORT))
    in_order = waiting.order_by("imported", order.SAID_AT, "created_at")
    return in_order.select_related("namespace__owner", "namespace__policy").first()


def _process(source: Source) -> None:
    # `retain` takes no lock, so a turn can slip in while its chat is being forgotten.
    if order.is_forgotten(source):
        _update(source, status=Progress.FORGOTTEN, messages=[], error="")
    if not _update(source, status=Progress.RUNNING, attempts=F("attempts") + 1):
        return
    source.attempts += 1
    if source.attempts > len(settings.LLM_RETRY_DELAYS) + SPARE_ATTEMPTS:
        cause = "The worker was interrupted each time it tried this turn."
        _fail(source, ExtractionError(cause, retry=False))
        return
    try:
        _read(source)
    except (OperationalError, InterfaceError):
        raise  # The database is away. The sweep brings this turn back.
    except UnavailableError as error:
        _fail(source, ExtractionError(str(error)))
    except Exception as error:
        logger.exception("Source %s could not be processed", source.pk)
        cause = f"MemoryHub hit a fault ({type(error).__name__}). The admin's log has more."
        _fail(source, ExtractionError(cause))


def _read(source: Source) -> None:
    """Behind a turn that backs off, only what is asked for outright is done. The rest waits."""
    must_wait = order.clear_at(source) and not explicit.only_asks_to_remember(source)
    if must_wait:
        findings = extraction.requests_of(source)
    else:
        findings = extraction.extract(source)
    unsaid = explicit.unsaid_by(source, order.unfinished_before(source))
    with transaction.atomic():
        if not _still_stands(source):
            return
        overruling.unsay(order.unfinished_before(source), unsaid)
        _commit(source, findings)
        if must_wait:
            _put_back(source, due_at=order.clear_at(source) or timezone.now())
        elif findings.error:
            _fail(source, findings.error)
        else:
            _update(source, status=Progress.DONE, messages=[], error="")
            order.release_held_turns(source)


def _still_stands(source: Source) -> bool:
    """Locks the namespace. After an erasure, what was read may hold erased words."""
    erasures = source.namespace.erasures
    source.namespace.lock()
    if source.namespace.erasures != erasures:
        _put_back(source)
        return False
    return _update(source, status=Progress.RUNNING)


def _commit(source: Source, findings: Findings) -> None:
    namespace = source.namespace
    caller = Caller(namespace.owner)
    if namespace.owner:
        caller.service = namespace.owner.service
    overruling.drop_overruled(source, findings)
    results = [_retire(source, retirement) for retirement in findings.retirements]
    results += gate.admit(
        caller, namespace, findings.candidates, channel=Channel(source.channel), source=source
    )
    if namespace.always_share:
        results = [_share(caller, result) for result in results]
    results += [Result(Outcome.REJECTED, reason) for reason in findings.refusals]
    Decision.objects.bulk_create(
        Decision(namespace=namespace, source=source, outcome=Outcome.REJECTED, reason=reason)
        for reason in findings.refusals
    )
    # What an earlier attempt stored shows up again as a duplicate of itself.
    earlier = [result for result in source.results if result["id"]]
    known = {result["id"] for result in earlier}
    fresh = [result.as_json() for result in results if str(result.id) not in known]
    _update(source, results=earlier + fresh)


def _retire(source: Source, retirement: Retirement) -> Result:
    memory = source.namespace.memories.get(pk=retirement.memory_id)
    if memory.status not in LIVE:
        return Result(Outcome.SKIPPED, "It had already been put away.")
    # An imported chat may be older than the memory that it seems to end.
    is_later = memory.last_said_at <= source.said_at
    if retirement.asked and not is_later and source.attempts > 1:
        return Result(Outcome.SKIPPED, "You have said it again since.")
    is_clear = retirement.asked or (retirement.sure and not memory.is_protected)
    if is_later and is_clear:
        lifecycle.move([memory], moves.TRASH, None, held_until=source.said_at)
        reason = "You said that it no longer holds, so it is in the trash."
        result = Result(Outcome.RETIRED, reason, memory)
    else:
        source.namespace.reviews.get_or_create(
            kind=Review.Kind.RETIRE,
            memory=memory,
            closed_at=None,
            defaults={"source": source, "note": wording.clean_text(retirement.quote)},
        )
        result = Result(Outcome.PENDING, "It may no longer hold, which is for you to say.", memory)
    source.namespace.decisions.create(
        source=source, memory=memory, outcome=result.outcome, reason=result.reason
    )
    return result


def _share(caller: Caller, result: Result) -> Result:
    draft = result.memory
    if not draft or draft.status != Status.DRAFT or result.outcome != Outcome.PENDING:
        return result
    # "Without asking" is about general knowledge, not about what its owner has fenced in.
    if any(memory.scope or memory.local_only for memory in (draft, *_much_like(draft))):
        return result
    return sharing.suggest(caller, draft.pk)


def _much_like(draft: Memory) -> list[Memory]:
    nearest = finding.nearest(finding.Reach(draft.namespace, ACCEPTED), draft.embedding, 3)
    return [memory for memory, similarity in nearest if similarity >= compare.CLOSE_SIMILARITY]


def _put_back(source: Source, **changes: Any) -> None:
    """This does not count as an attempt."""
    _update(source, status=Progress.QUEUED, attempts=F("attempts") - 1, **changes)


def _fail(source: Source, error: ExtractionError) -> None:
    delays = settings.LLM_RETRY_DELAYS
    if not error.retry or source.attempts > len(delays):
        _update(source, status=Progress.FAILED, error=str(error))
        order.release_held_turns(source)
        return
    wait = max(delays[source.attempts - 1], error.wait)
    source.due_at = timezone.now() + timedelta(seconds=wait)
    _update(source, status=Progress.QUEUED, due_at=source.due_at, error=str(error))
    if source.channel == Channel.IMPORT:
        order.hold_imported_turns(source)


def _update(source: Source, **changes: Any) -> bool:
    """Does nothing to a source that has been finished or forgotten meanwhile."""
    return bool(Source.objects.filter(pk=source.pk, status__in=UNDER_WAY).update(**changes))
