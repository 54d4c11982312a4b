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
from memories.extraction.findings import ExtractionError, Findings, Retirement
from memories.models import (
    Channel,
    Decision,
    ForgottenChat,
    Outcome,
    Progress,
    Review,
    Source,
    Status,
)
from memories.store import gate, history, relations, sharing, wording
from memories.store.candidate import Result

logger = logging.getLogger(__name__)

# A turn that keeps killing its worker is given up on, beyond the retries for an LLM.
SPARE_ATTEMPTS = 3


def due() -> QuerySet[Source]:
    """With those that are running, since their worker may have died."""
    return Source.objects.filter(status__in=[Progress.QUEUED, Progress.RUNNING], due_at__lte=timezone.now())


def process_namespace(namespace_id: int) -> None:
    """One worker thread a person: their turns keep their order, and they can't crowd out anyone else."""
    with locks.if_free(f"process {namespace_id}") as taken:
        while taken and (source := _next_turn(namespace_id)):
            _process(source)


def _next_turn(namespace_id: int) -> Source | None:
    """A live turn comes before an import, even one that is under way."""
    waiting = due().filter(namespace=namespace_id).select_related("namespace__owner", "namespace__policy")
    return waiting.alias(imported=Q(channel=Channel.IMPORT)).order_by("imported", "at", "created_at").first()


def _process(source: Source) -> None:
    # `retain` takes no lock, so a turn can slip in while its chat is being forgotten.
    if ForgottenChat.objects.filter(namespace=source.namespace, chat_id=source.chat_id, at__gte=source.at).exists():
        _update(source, status=Progress.FORGOTTEN, messages=[], error="")
    if not _update(source, status=Progress.RUNNING, attempts=F("attempts") + 1):
        return
    source.attempts += 1
    if source.attempts > len(settings.LLM_RETRY_DELAYS) + SPARE_ATTEMPTS:
        _fail(source, ExtractionError("The worker was interrupted each time it tried this turn.", retry=False))
        return
    try:
        _commit(source, extraction.extract(source))
    except (OperationalError, InterfaceError):
        raise  # The database is away. The sweep brings this turn back.
    except UnavailableError as error:
        _fail(source, ExtractionError(str(error)))
    except Exception as error:
        logger.exception("Source %s could not be processed", source.pk)
        _fail(source, ExtractionError(f"MemoryHub hit a fault ({type(error).__name__}). The admin's log has more."))


@transaction.atomic
def _commit(source: Source, findings: Findings) -> None:
    namespace = source.namespace
    erasures = namespace.erasures
    namespace.lock()
    if namespace.erasures != erasures:
        _update(source, status=Progress.QUEUED, attempts=F("attempts") - 1)
        return
    if not _update(source, status=Progress.RUNNING):
        return
    caller = Caller(namespace.owner, service=namespace.owner.service if namespace.owner else None)
    results = [_retire(source, retirement) for retirement in findings.retirements]
    results += gate.admit(caller, namespace, findings.candidates, channel=Channel(source.channel), source=source)
    if namespace.always_share:
        results = [_share(caller, result) for result in results]
    results += [Result(Outcome.REJECTED, reason) for reason in findings.refusals]
    Decision.objects.bulk_create(
        Decision(namespace=namespace, source=source, outcome=Outcome.REJECTED, reason=reason)
        for reason in findings.refusals
    )
    # What an earlier attempt stored shows up again as a duplicate of itself.
    known = {result["id"] for result in source.results if result["id"]}
    earlier = [result for result in source.results if result["id"]]
    _update(source, results=earlier + [result.as_json() for result in results if str(result.id) not in known])
    if findings.error:
        _fail(source, findings.error)
    else:
        _update(source, status=Progress.DONE, messages=[], error="")


def _retire(source: Source, retirement: Retirement) -> Result:
    memory = source.namespace.memories.get(pk=retirement.memory_id)
    # An imported chat may be older than the memory that it seems to end.
    is_later = relations.last_said(memory) <= source.at
    if is_later and (retirement.asked or (retirement.sure and not memory.is_protected)):
        history.save(memory, "trashed", None, status=Status.TRASHED)
        result = Result(Outcome.RETIRED, "You said that it no longer holds, so it is in the trash.", memory)
    else:
        question = {"kind": Review.Kind.RETIRE, "memory": memory, "closed_at": None}
        note = wording.clean_text(retirement.quote)
        source.namespace.reviews.get_or_create(**question, defaults={"source": source, "note": note})
        result = Result(Outcome.PENDING, "It may no longer hold, which is for you to say.", memory)
    source.namespace.decisions.create(source=source, memory=memory, outcome=result.outcome, reason=result.reason)
    return result


def _share(caller: Caller, result: Result) -> Result:
    if result.memory and result.memory.status == Status.DRAFT and result.outcome == Outcome.PENDING:
        return sharing.suggest(caller, result.memory.pk)
    return result


def _fail(source: Source, error: ExtractionError) -> None:
    delays = settings.LLM_RETRY_DELAYS
    if error.retry and source.attempts <= len(delays):
        due_at = timezone.now() + timedelta(seconds=max(delays[source.attempts - 1], error.wait))
        _update(source, status=Progress.QUEUED, due_at=due_at, error=str(error))
    else:
        _update(source, status=Progress.FAILED, error=str(error))


def _update(source: Source, **changes: Any) -> bool:
    """Does nothing to a source that has been finished or forgotten meanwhile."""
    return bool(Source.objects.filter(pk=source.pk, status__in=[Progress.QUEUED, Progress.RUNNING]).update(**changes))
