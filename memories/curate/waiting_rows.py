"""What forget and wipe do to text that waits in imports. The caller holds the namespace's lock."""

from collections.abc import Collection

from django.db.models import Q

from memories.models import Evidence, Import, ImportRow, Memory, Namespace, Outcome, Revision
from memories.search import indexing

WITHDRAWN = "You forgot it after you sent the file."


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


def drop_all(namespace: Namespace) -> None:
    namespace.imports.all().delete()
    if namespace.is_public:  # An import belongs to whoever sent it, whichever layer it fills.
        Import.objects.filter(layer=namespace.layer).delete()
