"""What forget and wipe do to text that waits in imports. The caller holds the namespace's lock."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from memories.models import Evidence, Import, ImportRow, Memory, Namespace, Outcome, Revision
from memories.search import indexing

WITHDRAWN = "You forgot it after you sent the file."
ERASED = "It was erased after you sent the file."


def withdraw(
    namespace: Namespace, memories: Collection[Memory], source_ids: Collection[str], chat_id: str
) -> None:
    """Takes out the waiting rows that would bring back these memories, sources or chat."""
    wordings = Revision.objects.filter(memory__in=memories).values_list("content", flat=True)
    evidence = Evidence.objects.filter(memory__in=memories)
    chats = evidence.values_list("source__chat_id", flat=True)
    keys = {*map(indexing.fingerprint, wordings), *chats, chat_id} - {"", None}
    # A file of memories is itself a source.
    files = namespace.sources.filter(external_id__in=source_ids, chat_id="")
    whole_files = files.values("imported_by")
    waiting = ImportRow.objects.filter(job__namespace=namespace, outcome="")
    withdrawn = waiting.filter(Q(key__in=keys) | Q(job__in=whole_files))
    withdrawn.update(outcome=Outcome.REJECTED, reason=WITHDRAWN, key="", data={})
    _withdraw_shared(memories)


def _withdraw_shared(memories: Collection[Memory]) -> None:
    """Anyone's file may hold the words of a shared memory."""
    for layer in {memory.namespace for memory in memories if memory.namespace.is_shared}:
        revisions = Revision.objects.filter(memory__in=memories, memory__namespace=layer)
        keys = set(map(indexing.fingerprint, revisions.values_list("content", flat=True)))
        waiting = ImportRow.objects.filter(job__in=imports_into(layer), outcome="", key__in=keys)
        waiting.update(outcome=Outcome.REJECTED, reason=ERASED, key="", data={})


def drop_all(namespace: Namespace) -> None:
    namespace.imports.all().delete()
    if namespace.is_shared:
        imports_into(namespace).delete()


def imports_into(layer: Namespace) -> QuerySet[Import]:
    """An import belongs to whoever sent it, whichever layer it fills."""
    if layer.is_team:
        return layer.imports_into.all()
    return Import.objects.filter(layer=layer.layer)
