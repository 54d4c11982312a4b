"""What forget and wipe do to the text that still waits in imports. The caller holds the namespace's lock."""

from collections.abc import Collection

from django.db.models import Q

from memories.models import Evidence, Import, ImportRow, Memory, Namespace, Outcome, Revision
from memories.search import indexing


def withdraw(namespace: Namespace, memories: Collection[Memory], source_ids: Collection[str], chat_id: str) -> None:
    """Takes out the waiting rows that would bring back these memories, sources or chat."""
    wordings = Revision.objects.filter(memory__in=memories).values_list("content", flat=True)
    chats = Evidence.objects.filter(memory__in=memories).values_list("source__chat_id", flat=True)
    keys = filter(None, {*map(indexing.fingerprint, wordings), *chats, chat_id})
    # A file of memories is itself a source.
    whole_files = namespace.sources.filter(external_id__in=source_ids, chat_id="").values("imported_by")
    ImportRow.objects.filter(
        Q(key__in=list(keys)) | Q(job__in=whole_files), job__namespace=namespace, outcome=""
    ).update(outcome=Outcome.REJECTED, reason="You forgot it after you sent the file.", key="", data={})


def drop_all(namespace: Namespace) -> None:
    (Import.objects.filter(layer=namespace.layer) if namespace.is_public else namespace.imports.all()).delete()
