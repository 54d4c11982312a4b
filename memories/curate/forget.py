"""Erases text for good: from memories, revisions, quotes, links, the decision log and queued work."""

from collections.abc import Callable, Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.access import Caller
from memories.curate import merge, waiting_rows
from memories.errors import ForbiddenError, NotFoundError
from memories.models import (
    UNFINISHED,
    AuditEntry,
    Decision,
    Evidence,
    ForgottenChat,
    Link,
    Memory,
    Namespace,
    Progress,
    Review,
    Source,
    Status,
)
from memories.store import history


@transaction.atomic
def forget(
    caller: Caller, *, memory_ids: Collection[UUID] = (), source_ids: Collection[str] = (), chat_id: str = ""
) -> None:
    """Erases memories, and those that came only from the given sources or chat.

    An id that is unknown, or someone else's, is no error: that keeps a repeat harmless, and tells nothing.
    """
    namespace = caller.personal
    begin_erasure(namespace)
    # An id that we never received may still be on its way.
    tombstones = (Source(namespace=namespace, external_id=id_, status=Progress.FORGOTTEN) for id_ in source_ids)
    Source.objects.bulk_create(tombstones, ignore_conflicts=True)
    wanted = Q(external_id__in=source_ids)
    if chat_id:
        ForgottenChat.objects.update_or_create(namespace=namespace, chat_id=chat_id, defaults={"at": timezone.now()})
        wanted |= Q(chat_id=chat_id)
    erase_sources(namespace.sources.filter(wanted))
    memories = list(caller.memories().filter(pk__in=memory_ids))
    if any(not caller.may_change(memory) and memory.status == Status.ACTIVE for memory in memories):
        raise ForbiddenError("Only moderators can erase an approved public memory.")
    for memory in memories:
        if memory.namespace != namespace:
            begin_erasure(memory.namespace)
        history.audit(memory, "forgotten", caller.person)
    waiting_rows.withdraw(namespace, memories, source_ids, chat_id)
    erase(Memory.objects.filter(pk__in=[memory.pk for memory in memories]))


@transaction.atomic
def wipe(caller: Caller, namespace: Namespace) -> None:
    """Erases a whole layer. Public memories that its owner suggested stay only if they were approved."""
    if namespace.is_public:
        caller.require_admin()
        AuditEntry.objects.create(actor=caller.person, action="wiped")
    elif not caller.is_admin and namespace != caller.personal:
        raise NotFoundError("There is no such namespace.")
    erase_namespace(namespace)


@transaction.atomic
def erase_namespace(namespace: Namespace) -> None:
    begin_erasure(namespace)
    waiting_rows.drop_all(namespace)
    if not namespace.is_public:
        _erase_unapproved(Memory.objects.filter(author=namespace.owner_id))
        Review.objects.filter(reporter=namespace.owner_id).delete()
        _bury(namespace.sources.all())
    namespace.memories.only("pk").delete()
    namespace.decisions.all().delete()
    namespace.scopes.filter(apart=False).delete()
    namespace.scopes.update(label="")


def begin_erasure(namespace: Namespace) -> None:
    """Locks the namespace, and makes jobs in flight start again without what they had read."""
    namespace.lock()
    Namespace.objects.filter(pk=namespace.pk).update(erasures=F("erasures") + 1)


def erase_sources(sources: QuerySet[Source]) -> None:
    """Erases the sources' words, and the memories that nothing else supports. Call `begin_erasure` first."""
    own = Evidence.objects.filter(memory=OuterRef("pk"), inherited=False)
    theirs = Evidence.objects.filter(source__in=sources, inherited=False)
    orphans = Memory.objects.filter(pk__in=theirs.values("memory")).exclude(Exists(own.exclude(source__in=sources)))
    _erase_unapproved(orphans)
    erase(orphans.filter(namespace__owner__isnull=False), with_parts=False)
    _drop_context(sources)
    _bury(sources)


def erase(memories: QuerySet[Memory], *, with_parts: bool = True) -> None:
    """Call `begin_erasure` first.

    A merged memory holds its parts' words, so it goes when any part does, and the other parts come back.
    """
    doomed = set(memories.values_list("pk", flat=True))
    if with_parts:
        doomed = _closure(doomed, _parts_of)
    doomed = _closure(doomed, _wholes_of)
    _drop_shared_quotes(doomed)
    sources = Source.objects.filter(pk__in=Evidence.objects.filter(memory__in=doomed).values("source"))
    _drop_context(sources)
    # A turn that failed half-way would bring the memory back on its retry.
    sources.filter(status__in=UNFINISHED).update(status=Progress.FORGOTTEN, messages=[], error="")
    Decision.objects.filter(source__in=sources).update(candidate={})
    survivors = list(Memory.objects.filter(merged_into__in=doomed).exclude(pk__in=doomed).select_related("namespace"))
    _erase_unapproved(Memory.objects.filter(suggested_from__in=doomed))
    Memory.objects.filter(pk__in=doomed).only("pk").delete()
    for part in survivors:
        part.merged_into = None
        merge.release(part, None)


def _closure(ids: set[UUID], step: Callable[[set[UUID]], QuerySet[Memory]]) -> set[UUID]:
    while more := set(step(ids).values_list("pk", flat=True)) - ids:
        ids = ids | more
    return ids


def _parts_of(ids: set[UUID]) -> QuerySet[Memory]:
    return Memory.objects.filter(merged_into__in=ids)


def _wholes_of(ids: set[UUID]) -> QuerySet[Memory]:
    """With those whose merge was undone: they lie in the trash, and still hold the parts' words."""
    undone = Link.objects.filter(kind=Link.Kind.REPLACES, target__in=ids, target__revisions__action="unmerged")
    former = undone.filter(origin__evidence__inherited=True).values_list("origin", flat=True)
    present = Memory.objects.filter(pk__in=ids).values_list("merged_into", flat=True)
    return Memory.objects.filter(pk__in=[*former, *present])


def _drop_shared_quotes(ids: set[UUID]) -> None:
    """One sentence can support several memories, and would keep the erased one's words beside the others."""
    own = Evidence.objects.filter(memory__in=ids, inherited=False, source__isnull=False).exclude(quote="")
    for source_id, quote in own.values_list("source", "quote"):
        for other in Evidence.objects.filter(source=source_id).exclude(memory__in=ids):
            if other.quote.casefold() in quote.casefold() or quote.casefold() in other.quote.casefold():
                Evidence.objects.filter(pk=other.pk).update(quote="")
        Review.objects.filter(source=source_id).update(note="")


def _erase_unapproved(memories: QuerySet[Memory]) -> None:
    unapproved = memories.filter(namespace__owner=None).exclude(revisions__status=Status.ACTIVE)
    if unapproved.exists():
        Namespace.objects.public().lock()
        unapproved.only("pk").delete()


def _drop_context(sources: QuerySet[Source]) -> None:
    """Later turns that still wait carry these turns' words as their context."""
    same_chat = sources.filter(namespace=OuterRef("namespace"), chat_id=OuterRef("chat_id"))
    for waiting in Source.objects.filter(Exists(same_chat), status__in=UNFINISHED):
        Source.objects.filter(pk=waiting.pk, status__in=UNFINISHED).update(messages=waiting.messages[-1:])


def _bury(sources: QuerySet[Source]) -> None:
    for model in (Evidence, Decision, Review):
        model.objects.filter(source__in=sources).delete()
    sources.update(status=Progress.FORGOTTEN, messages=[], results=[], error="")
