"""What forget and wipe do to text that waits in imports. The caller holds the namespace's lock."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.db.models.fields.json import KT

from memories.models import (
    Evidence,
    Import,
    ImportRow,
    Memory,
    Namespace,
    Outcome,
    Revision,
    Withdrawal,
)
from memories.retain import hindsight, unsaying
from memories.retain.clues import Clues
from memories.search import indexing

WITHDRAWN = hindsight.FORGOTTEN
ERASED = "It was erased after you sent the file."


def withdraw(
    namespace: Namespace, memories: Collection[Memory], source_ids: Collection[str], chat_id: str
) -> None:
    """Takes out the waiting rows that would bring back these memories, sources or chat."""
    wordings = Revision.objects.filter(memory__in=memories).values_list("content", flat=True)
    evidence = Evidence.objects.filter(memory__in=memories)
    chats = evidence.values_list("source__chat_id", flat=True)
    keys = {key for key in (*map(indexing.fingerprint, wordings), *chats, chat_id) if key}
    keys |= _keys_with_the_gist_of(set(wordings), namespace)
    _withdraw(namespace.imports.all(), keys, WITHDRAWN)
    # A file of memories is itself a source.
    files = namespace.sources.filter(external_id__in=source_ids, chat_id="")
    waiting = ImportRow.objects.filter(job__in=files.values("imported_by"), outcome="")
    waiting.update(**_emptied(WITHDRAWN))
    _withdraw_shared(memories)


def _keys_with_the_gist_of(wordings: set[str], namespace: Namespace) -> set[str]:
    """Another assistant notes "User keeps bees" where MemoryHub had "I keep bees"."""
    if not wordings:
        return set()
    gists = set(map(unsaying.gist, wordings))
    waiting = ImportRow.objects.filter(job__namespace=namespace, outcome="", is_chat=False)
    if not waiting.exists():
        return gists
    clues = Clues(wordings)
    rows = waiting.values_list("key", KT("data__content")).iterator()
    return gists | {
        key for key, text in rows if text and clues.fit(text) and unsaying.gist(text) in gists
    }


def withdraw_late(job: Import, rows: Collection[ImportRow]) -> None:
    """For rows that are about to be saved, and were still in the file when they were withdrawn."""
    reasons = dict(job.withdrawals.values_list("key", "reason"))
    if not reasons:
        return
    for row in rows:
        gist = unsaying.gist(row.data.get("content", ""))
        if reason := reasons.get(row.key) or reasons.get(gist):
            for name, value in _emptied(reason).items():
                setattr(row, name, value)


def _withdraw_shared(memories: Collection[Memory]) -> None:
    """Anyone's file may hold the words of a shared memory."""
    for layer in {memory.namespace for memory in memories if memory.namespace.is_shared}:
        revisions = Revision.objects.filter(memory__in=memories, memory__namespace=layer)
        keys = set(map(indexing.fingerprint, revisions.values_list("content", flat=True)))
        _withdraw(imports_into(layer), keys, ERASED)


def _withdraw(jobs: QuerySet[Import], keys: Collection[str], reason: str) -> None:
    ImportRow.objects.filter(job__in=jobs, outcome="", key__in=keys).update(**_emptied(reason))
    for job in jobs.filter(status=Import.Stage.READING):
        withdrawals = [Withdrawal(job=job, key=key, reason=reason) for key in keys]
        Withdrawal.objects.bulk_create(withdrawals, batch_size=1000, ignore_conflicts=True)


def _emptied(reason: str) -> dict[str, Any]:
    nothing = {"key": "", "data": {}, "turn_ids": [], "turn_times": [], "turn_models": []}
    return {"outcome": Outcome.REJECTED, "reason": reason, **nothing}


def drop_all(namespace: Namespace) -> None:
    namespace.imports.all().delete()
    if namespace.is_shared:
        imports_into(namespace).delete()


def imports_into(layer: Namespace) -> QuerySet[Import]:
    """An import belongs to whoever sent it, whichever layer it fills."""
    if layer.is_team:
        return layer.imports_into.all()
    return Import.objects.filter(layer=layer.layer)
