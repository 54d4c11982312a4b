"""What a person can ask to have erased: memories, turns, a chat, or a whole layer."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.access import Caller, Right
from memories.curate import authorship, erasure, fates, waiting_chats, waiting_rows
from memories.errors import ForbiddenError
from memories.models import (
    Endpoint,
    ErasedSuggestion,
    Evidence,
    ForgottenChat,
    Memory,
    Namespace,
    Progress,
    Review,
    Revision,
    Seconding,
    Source,
    Status,
)
from memories.retain import topic_list, unsaying
from memories.store import history

# What a wipe leaves unless it is asked to remove that too.
EXTRAS = ("llm", "keys", "scopes", "topics")


@transaction.atomic
def forget(
    caller: Caller,
    *,
    memory_ids: Collection[UUID] = (),
    source_ids: Collection[str] = (),
    chat_id: str = "",
) -> None:
    """Erases memories, and those that came only from the given sources or chat.

    An id that is unknown, or someone else's, is no error: a repeat is harmless, and tells nothing.
    """
    namespace = caller.personal
    erasure.begin_erasure(namespace)
    _forget_turns(namespace, source_ids, chat_id)
    memories = list(caller.memories().filter(pk__in=memory_ids))
    others = {memory.namespace for memory in memories} - {namespace}
    for other in sorted(others, key=lambda other: other.pk):
        erasure.begin_erasure(other)
    for memory in memories:
        if memory.status == Status.ACTIVE and not caller.may_change(memory):
            raise ForbiddenError(f"Only moderators can erase an approved {memory.layer} memory.")
    authorship.check_erasing(caller, memories)
    history.audit_all(memories, "forgotten", caller.person)
    waiting_rows.withdraw(namespace, memories, source_ids, chat_id)
    erased_words = _words_of(memories)
    named = Memory.objects.filter(pk__in=[memory.pk for memory in memories])
    passed_on = erasure.take_back(named.filter(author=caller.person))
    doomed = named.exclude(pk__in=passed_on)
    fates.note_erasure(doomed, ErasedSuggestion.Cause.ERASED, caller.person)
    erasure.erase(doomed)
    unsaying.unsay_words(namespace, erased_words)
    waiting_chats.unsay(namespace, erased_words)
    waiting_chats.unsay_turns(namespace, source_ids)
    Seconding.objects.filter(author=caller.person, memory__in=memory_ids).delete()


def _words_of(memories: Collection[Memory]) -> list[str]:
    wordings = Revision.objects.filter(memory__in=memories).values_list("content", flat=True)
    quotes = Evidence.objects.filter(memory__in=memories).values_list("quote", flat=True)
    return [*wordings, *quotes]


def _forget_turns(namespace: Namespace, source_ids: Collection[str], chat_id: str) -> None:
    # An id that we never received may still be on its way.
    tombstones = [
        Source(namespace=namespace, external_id=source_id, status=Progress.FORGOTTEN)
        for source_id in source_ids
    ]
    Source.objects.bulk_create(tombstones, ignore_conflicts=True)
    wanted = Q(external_id__in=source_ids)
    if chat_id:
        ForgottenChat.objects.update_or_create(
            namespace=namespace, chat_id=chat_id, defaults={"at": timezone.now()}
        )
        wanted |= Q(chat_id=chat_id)
        namespace.briefings.filter(chat_id=chat_id).delete()
    erasure.erase_sources(namespace.sources.filter(wanted))


@transaction.atomic
def wipe(caller: Caller, namespace: Namespace, also: Collection[str] = ()) -> None:
    """Erases a whole layer. Of what its owner suggested, only what was approved stays.

    `also` names those of EXTRAS that go with a personal one.
    """
    caller.require(Right.WIPE, namespace)
    if namespace.is_shared:
        history.audit_layer(namespace, "wiped", caller.person)
        namespace.lock()
        fates.note_erasure(namespace.memories.all(), ErasedSuggestion.Cause.WIPED, caller.person)
    erase_namespace(namespace)
    for name, rows in extras_of(namespace).items():
        if name in also:
            rows.delete()
    if "topics" in also:
        topic_list.replace(namespace, [])


def extras_of(namespace: Namespace) -> dict[str, QuerySet[Any]]:
    """The rows of those of EXTRAS that have their own."""
    if not (namespace.is_personal and namespace.owner):
        return {}
    return {
        "llm": Endpoint.objects.filter(namespace=namespace).exclude(url="", model=""),
        "keys": namespace.owner.keys.all(),
        "scopes": namespace.scopes.filter(apart=True),
    }


@transaction.atomic
def erase_namespace(namespace: Namespace) -> None:
    erasure.begin_erasure(namespace)
    waiting_rows.drop_all(namespace)
    if namespace.is_personal:
        Seconding.objects.filter(author=namespace.owner_id).delete()
        erasure.take_back(Memory.objects.filter(author=namespace.owner_id))
        ErasedSuggestion.objects.filter(author=namespace.owner_id).delete()
        Review.objects.filter(reporter=namespace.owner_id).delete()
    erasure.bury(namespace.sources.all())
    erasure.delete(namespace.memories.all())
    namespace.documents.all().delete()
    namespace.decisions.all().delete()
    namespace.briefings.all().delete()
    namespace.scopes.filter(apart=False).delete()
    namespace.scopes.update(label="")
